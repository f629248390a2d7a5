"""Runs job rows, through Celery or the embedded runner."""
