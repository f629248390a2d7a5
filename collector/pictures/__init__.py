"""Paintings' names, stored pictures, metadata, tags and visibility."""
