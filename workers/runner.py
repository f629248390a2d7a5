"""The embedded job runner, for an installation with no Redis. It calls the same Celery tasks, with apply()."""

import logging
import subprocess
import sys
import time

import django

from collector.core.isolation import exit_with_parent
from collector.core.priority import give_way

log = logging.getLogger("diptych.runner")

POLL_SECONDS = 0.2
# The heavy process keeps its models warm between jobs, and gives their memory back when nobody needs them.
HEAVY_IDLE_SECONDS = 900


def run_next(lane: str) -> bool:
    from collector.models import Job
    from workers.tasks import run_job

    job_id = Job.objects.filter(state=Job.State.QUEUED, lane=lane).order_by("pk").values_list("pk", flat=True).first()
    if job_id:
        run_job.apply([job_id], throw=True)
    return bool(job_id)


def serve_heavy_lane() -> None:
    give_way("heavy")
    busy_at = time.monotonic()
    while time.monotonic() - busy_at < HEAVY_IDLE_SECONDS:
        if run_next("heavy"):
            busy_at = time.monotonic()
        else:
            time.sleep(POLL_SECONDS)


def serve_quick_lane() -> None:
    from django.db import connection

    from collector.models import Job
    from workers.schedule import request_due_jobs

    give_way("quick")
    heavy: subprocess.Popen[bytes] | None = None
    while True:
        try:
            request_due_jobs()
            wanted = Job.objects.filter(state=Job.State.QUEUED, lane=Job.Lane.HEAVY)
            if (heavy is None or heavy.poll() is not None) and wanted.exists():
                heavy = subprocess.Popen([sys.executable, "-m", "workers.runner", "heavy"], stdin=subprocess.PIPE)
            if not run_next("quick"):
                time.sleep(POLL_SECONDS)
        except Exception:
            log.exception("The job runner will try again")
            connection.close()
            time.sleep(2)


if __name__ == "__main__":
    exit_with_parent()
    django.setup()
    serve_heavy_lane() if sys.argv[1:] == ["heavy"] else serve_quick_lane()
