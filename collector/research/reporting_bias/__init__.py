"""Estimates how often people mention the things that a picture shows."""
