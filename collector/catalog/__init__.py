"""Reading paintings and annotation files."""
