"""Moves large tables between the database and polars, by the fastest way that each database has."""

import gc
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

import polars as pl
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from collector.core.database import bulk_step, execute_many, on_postgres

Schema = Mapping[str, Any]
ROWS_PER_READ = 20_000
ROWS_PER_COPY = 50_000


def read_frame(rows: QuerySet[Any, Any], **columns: Any) -> pl.DataFrame:
    """Read a queryset into a frame, several times as fast as iterating over it.

    Each keyword is a column: `name=type` for the field of that name, or `name=(field or expression, type)`.
    """
    given = {name: column if isinstance(column, tuple) else (name, column) for name, column in columns.items()}
    schema = {name: kind for name, (_, kind) in given.items()}
    try:
        sql, parameters = rows.values_list(*(source for source, _ in given.values())).query.sql_with_params()
    except EmptyResultSet:
        return pl.DataFrame(schema=schema)
    wire = {name: pl.Int8 if kind == pl.Boolean else kind for name, kind in schema.items()}
    if on_postgres():
        flags = [name for name, kind in schema.items() if kind == pl.Boolean]
        blobs = [name for name, kind in schema.items() if kind == pl.Binary]
        frame = _copy_out(sql, parameters, wire | dict.fromkeys(flags + blobs, pl.String))
        return frame.with_columns(pl.col(flags) == "t", pl.col(blobs).str.slice(2).str.decode("hex"))
    with without_collections():
        parts = [pl.DataFrame(schema=wire), *_fetch(sql, parameters, wire)]
    return pl.concat(parts, rechunk=False).cast(pl.Schema(schema))


@contextmanager
def without_collections() -> Iterator[None]:
    """Pause the garbage collector.

    Rows hold no cycles, and looking for some among millions of them takes a third of the time.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _fetch(sql: str, parameters: Sequence[Any], schema: Schema) -> Iterator[pl.DataFrame]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        while rows := cursor.fetchmany(ROWS_PER_READ):
            columns = zip(schema.items(), zip(*rows, strict=True), strict=True)
            yield pl.DataFrame([pl.Series(name, values, kind) for (name, kind), values in columns])


def _copy_out(sql: str, parameters: Sequence[Any], schema: Schema) -> pl.DataFrame:
    with connection.cursor() as cursor, connection.wrap_database_errors, TemporaryFile() as spool:
        cursor.copy_expert(cursor.mogrify(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)", parameters), spool)
        spool.seek(0)
        return pl.read_csv(spool, new_columns=list(schema), schema_overrides=list(schema.values()))


def insert_frame(table: str, frame: pl.DataFrame) -> None:
    """Append the rows in short transactions. Column names are the table's."""
    target = f"{table} ({', '.join(frame.columns)})"
    if not on_postgres():
        execute_many(f"INSERT INTO {target} VALUES {{rows}}", frame.iter_rows(), per_step=10_000)
        return
    for part in frame.iter_slices(ROWS_PER_COPY):
        data = io.BytesIO()
        part.write_csv(data, include_header=False, quote_style="non_numeric")
        data.seek(0)
        with bulk_step(), connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", data)
