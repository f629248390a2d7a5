"""Recruiters, visits, flags, review and pay."""
