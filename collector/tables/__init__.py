"""Reads a table file of any supported format into text columns."""
