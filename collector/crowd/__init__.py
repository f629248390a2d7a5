"""Recruiters, visits, screening, review and pay."""
