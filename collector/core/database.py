"""Transactions, plain SQL and locks that behave alike on SQLite and PostgreSQL."""

import json
import re
import secrets
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from enum import StrEnum, auto
from functools import cache
from itertools import batched, chain, groupby
from typing import Any
from weakref import WeakKeyDictionary

from django.conf import settings
from django.db import connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import BigIntegerField, Func, Model, QuerySet

from collector.core import home

_prepared: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()  # for each connection


class Affects(StrEnum):
    """Which stored figures a write makes out of date. The first two name a revision."""

    DATASET = auto()
    VISITS = auto()  # only how many people came, and what they cost
    # Bookkeeping, and plain answers: they would all queue on a revision, so figures follow them by their time.
    NOTHING = auto()


_affected: ContextVar[set[Affects] | None] = ContextVar("affected", default=None)


@cache
def on_postgres() -> bool:
    return connection.vendor == "postgresql"


@contextmanager
def writing(affects: Affects = Affects.DATASET) -> Iterator[None]:
    """A write transaction. It moves the revision, so no caller has to ask for new figures."""
    with _transaction():
        if (outer := _affected.get()) is not None:
            yield
            outer.add(affects)
            return
        affected = {affects}
        token = _affected.set(affected)
        try:
            yield
        finally:
            _affected.reset(token)
        # Last, so that the row's lock is short and cannot be part of a deadlock.
        for name in sorted(affected - {Affects.NOTHING}):
            execute(
                """INSERT INTO collector_revision (name, stamp) VALUES (%(name)s, %(stamp)s)
                ON CONFLICT (name) DO UPDATE SET stamp = %(stamp)s""",
                name=str(name),
                stamp=secrets.token_hex(8),
            )


@contextmanager
def _transaction() -> Iterator[None]:
    """Begin a transaction, taking turns fairly.

    SQLite's own wait for the write lock polls with growing sleeps, which starves writers in a crowd.

    Queueing on a file lock first wakes the next one at once.
    """
    if on_postgres() or connection.in_atomic_block:
        with transaction.atomic():
            yield
        return
    with home.lock(settings.HOME, "write"), transaction.atomic():
        yield


@contextmanager
def bulk_step(affects: Affects = Affects.DATASET) -> Iterator[None]:
    """One short transaction of a long write, after which waiting answers get their turn."""
    with writing(affects):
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
    return _run(connections["default"], sql, values)


def _run(database: BaseDatabaseWrapper, sql: str, values: dict[str, Any]) -> list[tuple[Any, ...]]:
    for name, value in values.items():
        if isinstance(value, datetime):
            values[name] = database.ops.adapt_datetimefield_value(value)
    with database.cursor() as cursor, database.wrap_database_errors:
        cursor.execute(sql, values or None)
        return cursor.cursor.fetchall() if cursor.cursor.description else []


def prepared(sql: str, /, **values: Any) -> list[tuple[Any, ...]]:
    """Run a statement of the task cycle. Without PREPARE, planning them made a task 47% slower on PostgreSQL.

    A list stands for a set of ids: write `column {among(name)}` in the statement.
    """
    database = connections["default"]
    if not on_postgres():
        as_json = {name: json.dumps(value) for name, value in values.items() if isinstance(value, list)}
        return _run(database, sql, values | as_json)
    database.close_if_health_check_failed()  # now, since a new connection has prepared nothing
    database.ensure_connection()
    known = _prepared.setdefault(database.connection, {})
    if sql not in known:
        names, label = list(dict.fromkeys(re.findall(r"%\((\w+)\)s", sql))), f"statement{len(known)}"
        execute(f"PREPARE {label} AS {sql % {name: f'${number}' for number, name in enumerate(names, 1)}}")
        known[sql] = f"EXECUTE {label}({', '.join(f'%({name})s' for name in names)})"
    return _run(database, known[sql], values)


def among(name: str) -> str:
    return f"= ANY(%({name})s)" if on_postgres() else f"IN (SELECT value FROM json_each(%({name})s))"


class SecondsSinceEpoch(Func):
    """A timestamp as a whole number, which is much cheaper to fetch than a datetime."""

    template = "(CAST(ROUND((julianday(%(expressions)s) - 2440587.5) * 86400000) AS integer) / 1000)"
    output_field = BigIntegerField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="CAST(FLOOR(DATE_PART('epoch', %(expressions)s)) AS bigint)")


def execute_many(
    sql: str, rows: Iterable[Sequence[Any]], *, per_step: int = 5000, affects: Affects = Affects.DATASET
) -> None:
    """Run a statement, whose `{rows}` stands for a VALUES list, over many rows in short transactions."""
    for batch in batched(rows, per_step):
        row = f"({', '.join(['%s'] * len(batch[0]))})"
        with bulk_step(affects), connection.cursor() as cursor:
            # Many rows a statement: SQLite updates its id counter once for each, and allows 32,766 values.
            for size, parts in groupby(batched(batch, min(500, 30_000 // len(batch[0]))), len):
                values = [list(chain.from_iterable(part)) for part in parts]
                cursor.executemany(sql.format(rows=", ".join([row] * size)), values)


def insert_from(model: type[Model], columns: Sequence[str], rows: QuerySet[Any, Any]) -> None:
    """Append a queryset's rows to a table, without their leaving the database."""
    sql, parameters = rows.values_list(*columns).query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) {sql}", parameters)


def note_growth(*tables: str) -> None:
    """Tell PostgreSQL of a bulk load. Until autovacuum comes by, it would plan for the tables as they were."""
    if on_postgres():
        execute(f"ANALYZE {', '.join(tables)}")
