"""Keeps an import's first rows, so that a page can show them while the user maps the columns.

They are kept as an upload, for a day, and never in the database: a survey's export holds e-mail addresses.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.errors import InputError
from collector.imports import uploads
from collector.models import Job
from collector.pictures.sources.base import MappedTable
from collector.tables.first_rows import FirstRows, first_rows
from collector.tables.proposals import Test, propose

ROWS_SHOWN, CHARACTERS_SHOWN = 5, 120


def describe_table(mapped: MappedTable, tests: Mapping[str, Test] = {}) -> dict[str, Any]:
    """Return the `table` of a job's result, or nothing for a file that is no table."""
    with suppress(InputError):
        table = first_rows(mapped.path, mapped.layout, encoding=mapped.encoding)
        rows = [[cell[:CHARACTERS_SHOWN] for cell in row] for row in table.rows[:ROWS_SHOWN]]
        described = {
            "columns": [column for column in mapped.layout.columns if not column.startswith("{")],
            "likely": propose(table, mapped.layout, tests),
            "picture_columns": list(mapped.picture_columns),
            # With the header, which is somebody's row if the file has none.
            "first_rows": uploads.keep(ContentFile(json.dumps([table.header, rows]).encode(), "first-rows.json")),
        }
        return {"table": described}
    return {}


def first_rows_of(job: Job) -> FirstRows | None:
    """Return the rows that were kept with the job's result, unless they have expired."""
    with suppress(FileNotFoundError, KeyError), default_storage.open((job.result or {})["table"]["first_rows"]) as file:
        return FirstRows(*json.load(file))
    return None
