"""Job rows: asking for background work, claiming it, and recording how it went."""

import hashlib
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.core.errors import InputError
from collector.core.job_kinds import ROUTINE, Kind
from collector.core.progress import Progress
from collector.models import Job, Runner

log = logging.getLogger("diptych.jobs")

HEARTBEAT = timedelta(seconds=3)
PRESUMED_DEAD = timedelta(seconds=30)
MAX_ATTEMPTS = 4


def request(kind: Kind, /, **arguments: Any) -> None:
    """Ask for work in the caller's transaction. An equal request that has not started absorbs it."""
    merge_key = _merge_key(kind, arguments)
    with writing(Affects.NOTHING):
        Job.objects.bulk_create(
            [Job(kind=kind, lane=kind.lane, arguments=arguments, merge_key=merge_key)], ignore_conflicts=True
        )


def request_job(kind: Kind, /, **arguments: Any) -> Job:
    """As `request`, for a caller who will follow the work. Return the new job, or the one that absorbed it."""
    with writing(Affects.NOTHING):
        while True:  # a runner can claim the equal job between these two statements
            request(kind, **arguments)
            if job := Job.objects.filter(merge_key=_merge_key(kind, arguments)).first():
                return job


def _merge_key(kind: Kind, arguments: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps([kind, arguments], sort_keys=True).encode()).hexdigest()


def unfinished(kind: Kind) -> QuerySet[Job]:
    return Job.objects.filter(kind=kind, state__in=[Job.State.QUEUED, Job.State.RUNNING])


def worth_listing() -> QuerySet[Job]:
    """Every job but the routine ones that went well, newest first."""
    return Job.objects.exclude(kind__in=ROUTINE, state=Job.State.DONE).order_by("-pk")


def run(job_id: int, work: Callable[..., Any], *, on_runner: bool = True) -> None:
    """Call `work(progress=..., **arguments)` for the job, unless another process has claimed it."""
    if job := _claim(job_id, on_runner):
        _perform(job, work, on_runner)


def run_alongside(job_id: int, work: Callable[..., Any]) -> None:
    """As `run`, but returns once the job is claimed."""

    def perform(job: Job) -> None:
        try:
            _perform(job, work, on_runner=False)  # it says nothing of whether the lane's other jobs are served
        finally:
            connection.close()

    if job := _claim(job_id, on_runner=True):
        threading.Thread(target=perform, args=[job], daemon=True).start()


def _claim(job_id: int, on_runner: bool) -> Job | None:
    with writing(Affects.NOTHING):
        now = timezone.now()
        claimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING, merge_key="", attempts=F("attempts") + 1, started_at=now, heartbeat_at=now
        )
        if not claimed:
            return None
        job = Job.objects.get(pk=job_id)
        if on_runner:  # a run of short jobs has no heartbeat
            mark_alive(job.lane)
    return job


def _perform(job: Job, work: Callable[..., Any], on_runner: bool) -> None:
    # A run that was presumed dead must not write over the one that replaced it.
    mine = Job.objects.filter(pk=job.pk, attempts=job.attempts, state=Job.State.RUNNING)
    outcome: dict[str, Any]
    started = time.monotonic()
    try:
        with _heartbeat(mine, job.lane if on_runner else "") as progress:
            outcome = {
                "state": Job.State.DONE,
                "result": work(progress=progress, **job.arguments),
                "error": "",
            }
    except InputError as error:
        outcome = {"state": Job.State.FAILED, "error": str(error), "result": error.details}
    except Exception as error:
        log.exception("%s failed", job)
        outcome = {"state": Job.State.FAILED, "error": f"{type(error).__name__}: {error}"}
        if isinstance(error, OperationalError | InterfaceError) and job.attempts < MAX_ATTEMPTS:
            connection.close()
            outcome |= {"state": Job.State.QUEUED, "dispatched_at": None}
    with writing(Affects.NOTHING):
        mine.update(finished_at=timezone.now(), **outcome)
        if on_runner:
            mark_alive(job.lane)
    fields = {"job": job.pk, "kind": job.kind, "seconds": round(time.monotonic() - started, 3)}
    log.info("job %s", outcome["state"], extra={"fields": fields})


@contextmanager
def _heartbeat(job: QuerySet[Job], lane: str) -> Iterator[Progress]:
    latest: dict[str, Any] = {}
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT.total_seconds()):
            try:
                with writing(Affects.NOTHING):
                    job.update(heartbeat_at=timezone.now(), **latest)
                    if lane:
                        mark_alive(lane)
            except DatabaseError, InterfaceError:
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield lambda step, done, total: latest.update(step=step, done=done, total=total)
    finally:
        stop.set()
        thread.join()


def revive_dead() -> None:
    """Queue again the jobs whose process died, and give up on one that keeps killing it."""
    dead = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lt=timezone.now() - PRESUMED_DEAD)
    if dead.exists():
        with writing(Affects.NOTHING):
            dead.filter(attempts__gte=MAX_ATTEMPTS).update(
                state=Job.State.FAILED,
                finished_at=timezone.now(),
                error=f"Its process died {MAX_ATTEMPTS} times. The machine may be short of memory.",
            )
            dead.update(state=Job.State.QUEUED, dispatched_at=None)


def retry(job_id: int) -> int:
    # Attempts keep counting, because they tell one run from another.
    with writing(Affects.NOTHING):
        return Job.objects.filter(pk=job_id, state=Job.State.FAILED).update(
            state=Job.State.QUEUED, dispatched_at=None, finished_at=None, error="", result=None
        )


def mark_alive(lane: str) -> None:
    with writing(Affects.NOTHING):
        Runner.objects.bulk_create(
            [Runner(lane, timezone.now())],
            update_conflicts=True,
            update_fields=["seen_at"],
            unique_fields=["lane"],
        )


def silent_lanes() -> list[str]:
    alive = Runner.objects.filter(seen_at__gte=timezone.now() - PRESUMED_DEAD).values_list("lane", flat=True)
    if not settings.REDIS_URL and Job.Lane.QUICK in alive:
        return []  # the embedded runner starts its heavy process when there is work for it
    return sorted(set(Job.Lane.values) - set(alive))


def forget_routine_jobs() -> None:
    """Delete old rows of routine jobs.

    Routine jobs finish every few seconds; their rows are worth keeping only for a while.
    """
    with writing(Affects.NOTHING):
        Job.objects.filter(
            kind__in=ROUTINE,
            state=Job.State.DONE,
            finished_at__lt=timezone.now() - timedelta(minutes=10),
        ).delete()
