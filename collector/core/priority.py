"""Lowers the CPU priority of job processes, so that participants' requests come first on a busy machine."""

import os
import sys
from contextlib import suppress
from pathlib import Path

NICENESS = {"quick": 5, "heavy": 19}


def give_way(lane: str) -> None:
    """Lowers this process's priority for good."""
    niceness = max(NICENESS[lane], os.nice(0))
    # Linux keeps a priority for each thread, and numpy starts some as it is imported.
    threads = [int(path.name) for path in Path("/proc/self/task").iterdir()] if sys.platform == "linux" else [0]
    for thread in threads:
        with suppress(OSError):  # the thread has ended, or a sandbox refuses
            os.setpriority(os.PRIO_PROCESS, thread, niceness)
            if lane == "heavy" and sys.platform == "linux":
                # Linux takes a core with a merely nice job for busy, and leaves requests queueing on the others.
                os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
