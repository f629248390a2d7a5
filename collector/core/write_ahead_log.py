"""Clears deleted text out of SQLite's write-ahead log, which keeps old pages for as long as the server runs."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import connection

from collector.core import home
from collector.core.database import on_postgres
from collector.core.progress import Progress, silent

PATIENCE_SECONDS = 0.25  # answers cannot be saved meanwhile


def _marker() -> Path:
    return settings.HOME / "log-holds-erased-text"


def request_emptying() -> None:
    """Ask for the log to be emptied. Call in the transaction that deletes the text."""
    if not on_postgres():
        _marker().touch()


def needs_emptying() -> bool:
    return _marker().exists()


def empty(*, progress: Progress = silent) -> None:
    """Empty the log, if that was asked for.

    A long read, such as a backup's, prevents it. The request then stands, and the schedule tries again.
    """
    if not needs_emptying() or connection.in_atomic_block:
        return
    database = connection.settings_dict["NAME"]
    with home.lock(settings.HOME, "write"), closing(sqlite3.connect(database, timeout=PATIENCE_SECONDS)) as own:
        own.execute("PRAGMA fullfsync=ON")
        busy, *_ = own.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not busy:
            _marker().unlink(missing_ok=True)
