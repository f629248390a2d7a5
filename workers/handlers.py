"""Which function does each kind of job. They are imported when used, so that only some processes load torch."""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

from collector import jobs
from collector.collecting.leases import expire_leases
from collector.crowd.admission import forget_addresses
from collector.jobs import Kind
from collector.progress import Progress

HANDLERS: dict[str, str] = {
    Kind.STATISTICS: "collector.balance.statistics.refresh_statistics",
    Kind.EXPIRE_LEASES: "workers.handlers.expire",
    Kind.SCREEN: "collector.crowd.screening.screen",
    Kind.SCREEN_RELEVANCE: "collector.crowd.relevance.score_relevance",
    Kind.SYNC_PROLIFIC: "collector.crowd.syncing.sync_studies",
    Kind.TIDY: "workers.handlers.tidy",
}


def handler(kind: str) -> Callable[..., Any]:
    return lambda **arguments: import_string(HANDLERS[kind])(**arguments)


def expire(*, progress: Progress) -> int:
    return expire_leases()


def tidy(*, progress: Progress) -> None:
    from django.contrib.sessions.backends.db import SessionStore

    jobs.forget_routine_jobs()
    forget_addresses()
    SessionStore.clear_expired()
