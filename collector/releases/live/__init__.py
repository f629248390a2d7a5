"""The annotations as they stand now, for notebooks. Reading them changes nothing in the database."""
