"""The Celery tasks. Each takes an id, a lane or nothing, and delegates."""

from datetime import timedelta

from django.db import close_old_connections
from django.db.models import Q
from django.utils import timezone

from collector.core import jobs
from collector.core.job_kinds import RUNS_ALONGSIDE, Kind
from collector.models import Job
from workers.app import app
from workers.schedule import request_due_jobs

# A message that Redis lost, or that nobody took in time, is sent again. The claim makes a repeat harmless.
RESEND_AFTER = timedelta(seconds=15)


@app.task(name="diptych.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    for kind in map(Kind, Job.objects.filter(pk=job_id).values_list("kind", flat=True)):
        run = jobs.run_alongside if kind.manner == RUNS_ALONGSIDE else jobs.run
        run(job_id, kind.perform)


@app.task(name="diptych.report_alive")
def report_alive(lane: str) -> None:
    close_old_connections()
    jobs.mark_alive(lane)


@app.task(name="diptych.tick")
def tick() -> None:
    close_old_connections()
    request_due_jobs()
    now = timezone.now()
    unsent = Q(dispatched_at=None) | Q(dispatched_at__lt=now - RESEND_AFTER)
    waiting = Job.objects.filter(unsent, state=Job.State.QUEUED)
    for job_id, lane in list(waiting.order_by("pk").values_list("pk", "lane")):
        if waiting.filter(pk=job_id).update(dispatched_at=now):
            run_job.apply_async([job_id], queue=lane, expires=RESEND_AFTER.total_seconds())
