"""The API. `root.py` lists the routers, each of which only translates HTTP to a domain function."""
