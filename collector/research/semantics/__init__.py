"""Scores the emotions that the explanations' words express."""

DEFAULT_MODEL = "SamLowe/roberta-base-go_emotions"
