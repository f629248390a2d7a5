"""Captioners, by which a release is put to the test."""
