#!/usr/bin/env python
"""The same entry point as the installed `diptych` command."""

from collector.management.entry import main

if __name__ == "__main__":
    main()
