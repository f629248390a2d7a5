"""The periodic job that deletes what is kept only for a while."""

from django.contrib.sessions.backends.db import SessionStore

from collector.core import jobs, receipts
from collector.core.progress import Progress
from collector.crowd.admission import forget_addresses
from collector.imports.requests import forget_old_uploads
from collector.releases.live.state import forget_outdated


def tidy(*, progress: Progress) -> None:
    jobs.forget_routine_jobs()
    forget_addresses()
    receipts.forget_old()
    forget_old_uploads()
    forget_outdated()
    SessionStore.clear_expired()
