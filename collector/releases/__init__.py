"""Snapshots of the dataset and their files."""
