"""Imports pictures and their metadata, undoes an import, and reports on one."""
