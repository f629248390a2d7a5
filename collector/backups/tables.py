"""Writes every table to Parquet and loads it back, using the models as of the backup's migrations."""

import io
import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from itertools import batched
from typing import Any
from zipfile import ZipFile

import polars as pl
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from collector.core.database import Affects, execute_many
from collector.core.errors import InputError
from collector.core.progress import Progress

ROWS_PER_PART = 20_000
# Types that the databases keep differently travel as text: how to write one, and how to read it.
AS_TEXT: dict[str, tuple[Callable[[Any], str], Callable[[str], Any]]] = {
    "DateTimeField": (datetime.isoformat, datetime.fromisoformat),
    "DecimalField": (str, Decimal),
    "JSONField": (json.dumps, json.loads),
    "BinaryField": (lambda data: data.hex(), bytes.fromhex),
}
Migrations = list[tuple[str, str]]


def _models(migrations: Migrations) -> list[type[Model]]:
    state = MigrationExecutor(connection).loader.project_state(migrations)
    return list(state.apps.get_models(include_auto_created=True))


def dump_tables(archive: ZipFile, progress: Progress) -> dict[str, Any]:
    """Write every table into the archive. Call inside a snapshot. Returns what `load_tables` needs to know."""
    migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
    models, counts = _models(migrations), {}
    for done, model in enumerate(models, 1):
        table, fields = model._meta.db_table, model._meta.concrete_fields
        rows = model._base_manager.values_list(*(field.attname for field in fields)).iterator(ROWS_PER_PART)
        counts[table] = 0
        for part in batched(rows, ROWS_PER_PART):
            columns: dict[str, Any] = dict(
                zip((field.attname for field in fields), zip(*part, strict=True), strict=True)
            )
            for field in fields:
                if codec := AS_TEXT.get(field.get_internal_type()):
                    columns[field.attname] = [
                        None if value is None else codec[0](value) for value in columns[field.attname]
                    ]
            data = io.BytesIO()
            pl.DataFrame(columns).write_parquet(data, compression_level=1)
            archive.writestr(f"{table}/{counts[table]}.parquet", data.getvalue())
            counts[table] += len(part)
        progress("Saving tables", done, len(models))
    return {"migrations": migrations, "rows": counts}


def load_tables(archive: ZipFile, contents: dict[str, Any], progress: Progress) -> None:
    """Takes the database to the backup's schema and replaces every row, or none. Migrate afterwards."""
    migrations = [(app, name) for app, name in contents["migrations"]]
    executor = MigrationExecutor(connection)
    if not executor.loader.graph.nodes.keys() >= set(migrations):
        raise InputError("This backup was made by a newer Diptych. Upgrade first.")
    executor.migrate(migrations)
    models = _models(migrations)
    with transaction.atomic():
        tables = [model._meta.db_table for model in models]
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))
        for done, model in enumerate(models, 1):
            table = model._meta.db_table
            for name in archive.namelist():
                if name.startswith(f"{table}/"):
                    _insert(model, pl.read_parquet(archive.read(name)))
            if model._base_manager.count() != contents["rows"][table]:
                raise InputError(f"The backup is incomplete: rows of {table} are missing.")
            progress("Loading tables", done, len(models))
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), models):
                cursor.execute(statement)


def _insert(model: type[Model], part: pl.DataFrame) -> None:
    fields, columns = model._meta.concrete_fields, []
    for field in fields:
        values = part[field.attname].to_list()
        if codec := AS_TEXT.get(field.get_internal_type()):
            values = [
                None if value is None else field.get_db_prep_save(codec[1](value), connection) for value in values
            ]
        columns.append(values)
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    statement = f"INSERT INTO {model._meta.db_table} ({names}) VALUES {{rows}}"
    execute_many(statement, zip(*columns, strict=True), affects=Affects.NOTHING)  # the backup has its own revision
