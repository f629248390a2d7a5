"""Importing a collection of pictures, undoing an import, and reporting on one."""
