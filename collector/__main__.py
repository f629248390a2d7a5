"""Lets one Diptych process start another with `python -m collector`."""

from collector.management.entry import main

if __name__ == "__main__":
    main()
