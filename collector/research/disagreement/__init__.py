"""Measures how much people agree, and tells consistent dissent from noise."""
