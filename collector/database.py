"""Transactions, plain SQL and locks that behave alike on SQLite and PostgreSQL."""

import fcntl
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection, transaction

from collector import home

T = TypeVar("T")


def on_postgres() -> bool:
    return connection.vendor == "postgresql"


@contextmanager
def writing() -> Iterator[None]:
    """A write transaction.

    SQLite's own wait for the write lock polls with growing sleeps, which starves writers in a crowd.
    Queueing on a file lock first wakes the next one at once.
    """
    if on_postgres() or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    with (settings.HOME / "locks" / "write.lock").open("w") as queue:
        fcntl.flock(queue, fcntl.LOCK_EX)
        with transaction.atomic():
            yield


@contextmanager
def bulk_step() -> Iterator[None]:
    """One short transaction of a long write, after which waiting answers get their turn."""
    with writing():
        yield
    if not on_postgres():
        time.sleep(0.002)


@contextmanager
def snapshot() -> Iterator[None]:
    """Read one consistent state without blocking writers."""
    if connection.in_atomic_block:
        yield
        return
    if on_postgres():
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    # atomic() would begin an immediate transaction, which takes the write lock.
    connection.ensure_connection()
    backend: Any = connection
    mode, backend.transaction_mode = backend.transaction_mode, "DEFERRED"
    try:
        with transaction.atomic():
            yield
    finally:
        backend.transaction_mode = mode


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Wait until no other process of this installation does the named work."""
    if not on_postgres():
        with home.lock(settings.HOME, name):
            yield
        return
    key = zlib.crc32(name.encode())
    execute("SELECT pg_advisory_lock(%(key)s)", key=key)
    try:
        yield
    finally:
        execute("SELECT pg_advisory_unlock(%(key)s)", key=key)


def execute(sql: str, /, **values: Any) -> list[tuple[Any, ...]]:
    """Run a statement with `%(name)s` placeholders, and return its rows, if any."""
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = connection.ops.adapt_datetimefield_value(value)
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []


def execute_many(sql: str, rows: Iterable[Sequence[Any]], *, per_step: int = 2000) -> None:
    """Run a statement, whose `{rows}` stands for a VALUES list, over many rows in short transactions."""
    for batch in batched(rows, per_step):
        with bulk_step(), connection.cursor() as cursor:
            if on_postgres():
                from psycopg2.extras import execute_values

                with connection.wrap_database_errors:
                    execute_values(cursor.cursor, sql.format(rows="%s"), batch, page_size=per_step)
            else:
                cursor.executemany(sql.format(rows=f"({', '.join(['%s'] * len(batch[0]))})"), batch)


def id_list(ids: Iterable[int]) -> str:
    """Integers for an IN clause, which has no limit on its length as placeholders do."""
    return ",".join(str(int(value)) for value in ids) or "NULL"


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
