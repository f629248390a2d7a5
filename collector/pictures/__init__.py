"""Paintings' names, stored pictures, tags and visibility."""
