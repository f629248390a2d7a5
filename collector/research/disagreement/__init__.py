"""Telling disagreement from noise."""
