"""On a busy machine, participants come before jobs."""

import os
import sys

NICENESS = {"quick": 5, "heavy": 19}


def give_way(lane: str) -> None:
    """Lowers this process's priority for good. Call before it starts the threads that do the work."""
    os.nice(max(0, NICENESS[lane] - os.nice(0)))
    if lane == "heavy" and sys.platform == "linux":
        # Linux takes a core with a merely nice job for busy, and leaves requests queueing on the others.
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
