"""Reads and writes paintings' metadata in bulk: their own fields, and the details from any other column."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from collector.core.database import execute_many
from collector.models import Detail
from collector.pictures.names import PICTURE_SUFFIXES
from collector.tables.layout import Layout

OWN_COLUMNS = ("title", "artist", "rights")  # the metadata that a painting has fields for
SHEET_LAYOUT = Layout(
    columns={
        "file_name": ["file_name", "file", "image_file", "image_name", "image", "path", "painting"],
        "title": ["title"],
        "artist": ["artist", "creator", "painter"],
        "style": ["style", "art_style"],
        "rights": ["rights", "licence", "license"],
        "hidden": ["hidden", "hide"],
    },
    required=["file_name"],
    is_row=lambda cells: cells["file_name"].strip().lower().endswith(PICTURE_SUFFIXES),
    keeps_extras=True,
)


def detail_columns() -> list[str]:
    return sorted(Detail.objects.values_list("column", flat=True).distinct(), key=str.casefold)


def details_of(painting_ids: Iterable[int]) -> dict[int, dict[str, str]]:
    details: dict[int, dict[str, str]] = defaultdict(dict)
    rows = Detail.objects.filter(painting__among=list(painting_ids)).order_by("pk")
    for pk, column, value in rows.values_list("painting", "column", "value"):
        details[pk][column] = value
    return details


def write_metadata(values: Mapping[int, Mapping[str, Any]]) -> None:
    """Set the given `title`, `artist`, `rights` and `details` of each painting. A detail that is None is removed."""
    # Both statements are SQL because bulk_update and bulk_create spend most of a large import building expressions.
    execute_many(
        """UPDATE collector_painting SET title = COALESCE(given.column2, title),
            artist = COALESCE(given.column3, artist), rights = COALESCE(given.column4, rights)
        FROM (VALUES {rows}) AS given WHERE id = given.column1""",
        ((pk, *map(each.get, OWN_COLUMNS)) for pk, each in values.items() if each.keys() & set(OWN_COLUMNS)),
    )
    written, removed = [], defaultdict(list)
    for pk, each in values.items():
        for column, value in each.get("details", {}).items():
            if value is None:
                removed[column].append(pk)
            else:
                written.append((pk, column, value))
    execute_many(
        """INSERT INTO collector_detail (painting_id, "column", value) VALUES {rows}
        ON CONFLICT (painting_id, "column") DO UPDATE SET value = excluded.value""",
        written,
    )
    for column, ids in removed.items():
        Detail.objects.filter(column=column, painting__among=ids).delete()
