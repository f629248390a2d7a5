"""Periodic work. Each entry asks for a job only when there is something to do."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from collector.balance import freshness
from collector.collecting.leases import overdue_leases
from collector.core import jobs, write_ahead_log
from collector.core.jobs import Kind
from collector.crowd.flags.relevance import unscored
from collector.crowd.flags.screening import unscreened
from collector.crowd.recruiting import due_studies
from collector.crowd.syncing import due_for_sync
from collector.models import Job, Runner
from collector.reporting.stored import studies_to_check

# Kind, the least seconds between two requests, and whether there is work.
PERIODIC: list[tuple[Kind, float, Callable[[], bool]]] = [
    (Kind.STATISTICS, 1, freshness.dataset_has_changed),
    (Kind.FOLLOW_ANSWERS, 6, lambda: freshness.figures_are_behind() and not freshness.dataset_has_changed()),
    (Kind.EXPIRE_LEASES, 5, lambda: overdue_leases().exists()),
    (Kind.SCREEN, 10, lambda: unscreened().exists()),
    (Kind.SCREEN_RELEVANCE, 60, lambda: unscored().exists()),
    (Kind.SYNC_PROLIFIC, 10, lambda: bool(due_for_sync())),
    (Kind.FOLLOW_RECRUITING, 2, lambda: bool(due_studies())),
    (Kind.COMPARE_CAPTIONS, 600, lambda: bool(studies_to_check())),
    (Kind.EMPTY_LOG, 5, write_ahead_log.needs_emptying),
    (Kind.TIDY, 300, lambda: True),
]
# No periodic job takes more than a fifth of the time, however large the data.
REST = 4
AFTER_FAILURE = timedelta(seconds=10)

_last_looked: dict[Kind, float] = {}


def request_due_jobs() -> None:
    now = timezone.now()
    if not Runner.objects.filter(lane=Job.Lane.QUICK, seen_at__gt=now - jobs.HEARTBEAT).exists():
        jobs.mark_alive(Job.Lane.QUICK)
        jobs.revive_dead()
    for kind, seconds, has_work in PERIODIC:
        if time.monotonic() - _last_looked.get(kind, -seconds) < min(seconds, 1):
            continue
        _last_looked[kind] = time.monotonic()
        if _has_rested(kind, timedelta(seconds=seconds)) and has_work():
            jobs.request(kind)


def _has_rested(kind: Kind, least: timedelta) -> bool:
    # A job with arguments is one that somebody asked for, and postpones nothing.
    now, last = timezone.now(), Job.objects.filter(kind=kind, arguments={}).defer("result").order_by("pk").last()
    if last is None:
        return True
    if last.finished_at is None or last.state not in (Job.State.DONE, Job.State.FAILED):
        return False
    if last.state == Job.State.FAILED:
        least = max(least, AFTER_FAILURE)
    took = last.finished_at - (last.started_at or last.finished_at)
    return now - last.created_at >= least and now - last.finished_at >= REST * took
