"""Spares the processes of a test's site most of their looking for garbage."""

import atexit
import gc
import sys

gc.set_threshold(50_000)  # as the `diptych` command does


@atexit.register
def skip_the_last_collection():
    if "torch" not in sys.modules:  # which would complain of leaks
        gc.freeze()
