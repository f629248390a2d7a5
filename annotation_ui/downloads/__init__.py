"""The pages and the API that researchers use."""
