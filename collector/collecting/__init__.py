"""Studies, assignments and answers."""
