"""Knows a painting's own answers in an export that calls it by a name that it has since lost."""

from itertools import batched
from typing import NamedTuple

import polars as pl

from collector.annotations.erased_texts import erased_among
from collector.models import Annotation, FormerName


class Reading(NamedTuple):
    """A row, taken as speaking of a painting that once had its name."""

    row: int
    painting: int
    emotion: int
    text: str
    present_key: str


def with_present_names(rows: pl.DataFrame) -> pl.DataFrame:
    """Renames only the rows whose text the painting holds, or has had erased. The rest belong to the name."""
    former = pl.DataFrame(
        list(FormerName.objects.values_list("key", "painting", "painting__key")),
        {"former": pl.String, "id": pl.Int32, "present": pl.String},
        orient="row",
    )
    if former.is_empty():
        return rows
    for column, role in (("key", "painting"), ("anchor_key", "anchor")):
        suspects = rows.with_row_index("row").join(former, left_on=column, right_on="former")
        suspects = suspects.filter(pl.col("utterance") != "").select("row", "id", "emotion", "utterance", "present")
        renamed = {each.row: each.present_key for each in _known([Reading(*row) for row in suspects.rows()], role)}
        new_key = pl.int_range(pl.len()).replace_strict(renamed, default=None, return_dtype=pl.String)
        rows = rows.with_columns(pl.coalesce(new_key, column).alias(column))
    return rows


def _known(readings: list[Reading], role: str) -> list[Reading]:
    held: set[tuple[int, int, str]] = set()
    for ids in batched({each.painting for each in readings}, 500):
        held.update(Annotation.objects.filter(**{f"{role}__in": ids}).values_list(role, "emotion", "utterance"))
    numbered = [(number, each.painting, each.emotion, each.text) for number, each in enumerate(readings)]
    erased = set(erased_among(numbered)) if role == "painting" else set()
    return [readings[number] for number, *answer in numbered if tuple(answer) in held or number in erased]
