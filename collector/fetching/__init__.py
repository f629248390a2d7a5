"""Downloads files from other hosts, politely and within limits."""
