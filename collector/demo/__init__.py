"""Generated paintings and annotations."""
