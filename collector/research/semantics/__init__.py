"""The emotions in the explanations' own words."""

DEFAULT_MODEL = "SamLowe/roberta-base-go_emotions"
