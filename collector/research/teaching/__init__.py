"""Teaching the collection by example."""
