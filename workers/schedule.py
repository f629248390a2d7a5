"""Periodic work. Each entry asks for a job only when there is something to do."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from collector import jobs
from collector.balance import freshness
from collector.collecting.leases import overdue_leases
from collector.crowd.relevance import unscored
from collector.crowd.screening import unscreened
from collector.crowd.syncing import studies_to_sync
from collector.jobs import Kind
from collector.models import Job, Runner


def _figures_are_behind() -> bool:
    computed = freshness.computed_at()
    return computed is None or freshness.answered_since(computed).exists()


# Kind, the least seconds between two requests, and whether there is work.
PERIODIC: list[tuple[Kind, float, Callable[[], bool]]] = [
    (Kind.STATISTICS, 6, _figures_are_behind),
    (Kind.EXPIRE_LEASES, 5, lambda: overdue_leases().exists()),
    (Kind.SCREEN, 5, lambda: unscreened().exists()),
    (Kind.SCREEN_RELEVANCE, 60, lambda: unscored().exists()),
    (Kind.SYNC_PROLIFIC, 300, lambda: studies_to_sync().exists()),
    (Kind.FORECAST, 20, freshness.forecasts_are_behind),
    (Kind.TIDY, 300, lambda: True),
]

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
        recent = Job.objects.filter(kind=kind, created_at__gt=now - timedelta(seconds=seconds))
        if not recent.exists() and not jobs.unfinished(kind).exists() and has_work():
            jobs.request(kind)
