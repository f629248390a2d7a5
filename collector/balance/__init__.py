"""Statistics, anchor priority and simulation."""
