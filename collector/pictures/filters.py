"""Limits a study to some styles, a tag, or values of metadata columns."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, Q, QuerySet

from collector.core.errors import InputError
from collector.models import Detail, Painting, Study
from collector.pictures.metadata import OWN_COLUMNS, detail_columns
from collector.pictures.tags import tagged
from collector.tables.extras import clean_heading, clean_text

COLUMNS_LISTED, VALUES_LISTED = 60, 5


def metadata_columns() -> list[str]:
    """List the columns that have a value for some painting."""
    own = [column for column in OWN_COLUMNS if Painting.objects.exclude(**{column: ""}).exists()]
    return [*own, *detail_columns()]


def find_column(name: str, columns: Iterable[str]) -> str:
    """Return the column that has this name in any case, or the name itself if none has."""
    wanted = clean_heading(name).casefold()
    return next((column for column in columns if column.casefold() == wanted), clean_text(name))


def having(column: str, values: list[str]) -> Q:
    """Return the condition that a painting's metadata column holds exactly one of these values."""
    values = [clean_text(value) for value in values]
    if column in OWN_COLUMNS:
        # Older imports stored these fields as the file spelled them.
        return Q(**{f"{column}__in": [*values, *(unicodedata.normalize("NFD", value) for value in values)]})
    return Q(pk__in=Detail.objects.filter(column=column, value__in=values).values("painting"))


def conditions_of(study: Study) -> dict[str, list[str]]:
    """Return the study's `where` with its columns and values spelled as they are stored."""
    columns = [*OWN_COLUMNS, *detail_columns()] if study.where else []
    conditions: dict[str, list[str]] = {}
    for name, values in study.where.items():
        conditions.setdefault(find_column(name, columns), []).extend(map(clean_text, values))
    return conditions


def within(study: Study) -> QuerySet[Painting]:
    """Return the paintings with a picture that pass all of the study's filters."""
    paintings = Painting.objects.exclude(digest="")
    if study.styles:
        paintings = paintings.filter(art_style__in=study.styles)
    if study.tag_id:
        paintings = paintings.filter(pk__in=tagged(study.tag_id))
    return paintings.filter(*(having(column, values) for column, values in conditions_of(study).items()))


def check_filters(study: Study) -> None:
    """Refuse a filter that matches nothing, which is most likely a slip."""
    pictured = Painting.objects.exclude(digest="")
    if unknown := [style for style in sorted(study.styles) if not pictured.filter(art_style=style).exists()]:
        raise InputError(f"No painting has the style {', '.join(unknown)}.")
    columns = metadata_columns() if study.where else []
    for column, values in conditions_of(study).items():
        if column not in columns:
            listed = _listed(columns, COLUMNS_LISTED) or "none. Import a metadata sheet with the pictures"
            raise InputError(
                f"No metadata column is called {column}. The columns: {listed}.",
                by_command="" if columns else "Name it with import_paintings --metadata.",
            )
        if unknown := [value for value in values if not pictured.filter(having(column, [value])).exists()]:
            raise InputError(
                f"No painting has the {column} {_listed(_quoted(unknown), VALUES_LISTED)}. A value must match "
                f"exactly. The commonest: {_listed(_quoted(_commonest(column)), VALUES_LISTED)}."
            )
    if not within(study).exists():
        if study.where:
            raise InputError("No painting passes all of the study's filters: its styles, its tag and its metadata.")
        raise InputError(f"No painting of these styles has the tag {study.tag}.")


def _commonest(column: str) -> list[str]:
    rows: QuerySet[Any] = Detail.objects.filter(column=column)
    field = "value"
    if column in OWN_COLUMNS:
        rows, field = Painting.objects.exclude(**{column: ""}), column
    counted = rows.values_list(field).annotate(count=Count("pk")).order_by("-count", field)
    return [value for value, _ in counted[: VALUES_LISTED + 1]]


def _quoted(values: Iterable[str]) -> list[str]:
    return [f'"{value[:60]}"' for value in values]


def _listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (" and more" if len(names) > most else "")
