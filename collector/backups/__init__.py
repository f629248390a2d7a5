"""Backups that any later version can restore, on either database."""
