"""Language codes, the strings of the participant's pages, and their translations."""
