"""Plumbing that every other package uses: the database, files, jobs and logs."""
