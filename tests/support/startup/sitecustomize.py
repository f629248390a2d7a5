"""Lets the workers of a test's site look for garbage as seldom as the `diptych` command does."""

import gc

gc.set_threshold(50_000)
