"""Importing annotations, matching their names, and counting their votes."""
