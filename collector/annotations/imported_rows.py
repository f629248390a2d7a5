"""Keeps the stored rows' `dropped` marks, the tallies and each import's counts in line with `repeats`."""

from collections.abc import Collection
from dataclasses import replace
from itertools import batched

import polars as pl
from django.db.models import IntegerField
from django.db.models.functions import Coalesce

from collector.annotations import tallies
from collector.annotations.repeats import COLLECTED, mark_repeats, wrongly_marked
from collector.annotations.signatures import without_signatures
from collector.annotations.votes import Tallies, load_tallies
from collector.core.database import bulk_step
from collector.core.frames import read_frame
from collector.models import Annotation, Source

SCHEMA = {
    "id": pl.Int32,
    "source": pl.Int32,
    "painting": pl.Int32,
    "emotion": pl.Int8,
    "contrastive": pl.Boolean,
    "anchor": pl.Int32,
    "language": pl.String,
    "utterance": pl.String,
    "dropped": pl.Boolean,
    "rater": pl.String,
    "breadth": pl.Int32,  # how many other columns its import kept
}
MOST_READ_BY_INDEX = 20_000  # for more paintings, reading the whole table is quicker
PAINTINGS_PER_STEP = 1000
MORE = pl.when("dropped").then(1).otherwise(-1)  # a changed row enters the dataset, or leaves it


def stored_rows(painting_ids: Collection[int]) -> pl.DataFrame:
    """Read these paintings' rows. Excluded answers come too, so that an old export does not bring them back."""
    stored = tallies.stored()
    if len(painting_ids) <= MOST_READ_BY_INDEX:
        stored = stored.filter(painting__among=painting_ids)
    source = Coalesce("source", COLLECTED, output_field=IntegerField())
    columns = SCHEMA | {"source": (source, SCHEMA["source"])}
    del columns["breadth"]
    rows = read_frame(stored, **columns).filter(pl.col("painting").is_in(list(painting_ids))).sort("id")
    rows = rows.with_columns(without_signatures(rows["utterance"]))  # as an export has them
    breadths = {pk: len(kept) for pk, kept in Source.objects.values_list("pk", "kept_columns")}
    return rows.with_columns(breadth=pl.col("source").replace_strict(breadths, default=0, return_dtype=pl.Int32))


def changes_for(painting_ids: Collection[int], *, without: Source | None = None) -> pl.DataFrame:
    """The imported rows whose mark is wrong, or would be without one source. `dropped` is the present mark."""
    rows = stored_rows(painting_ids)
    leaving = pl.col("source") == (without.pk if without else -1)
    changes = wrongly_marked(mark_repeats(rows.filter(~leaving)))
    return pl.concat([changes.select(rows.columns), rows.filter(leaving, ~pl.col("dropped"))])


def tallies_around(changes: pl.DataFrame) -> tuple[Tallies, Tallies]:
    """The tallies as they are now, and as they would be after these changes."""
    before = load_tallies()
    moved = changes.with_columns(count=MORE).select(before.rows.columns).cast(before.rows.schema)
    return before, replace(before, rows=pl.concat([before.rows, moved]))


def apply_changes(changes: pl.DataFrame) -> None:
    """Flip these rows' marks. A painting's change together, so that no reader sees an answer twice or not at all."""
    changes = changes.with_columns(step=(pl.col("painting").rank("dense") - 1) // PAINTINGS_PER_STEP)
    for _, part in changes.group_by("step"):
        with bulk_step():
            for (was_dropped,), rows in part.group_by("dropped"):
                Annotation.objects.filter(pk__among=rows["id"]).update(dropped=not was_dropped)
            tallies.shift_sources(part.group_by("source", "contrastive", "emotion").agg(MORE.sum()).rows())
            tallies.recount(part["painting"].unique())  # last in the order of locks


def delete_rows(source: Source) -> None:
    for batch in batched(list(Annotation.objects.filter(source=source).values_list("pk", flat=True)), 2000):
        with bulk_step():
            Annotation.objects.filter(pk__among=batch).only("pk").delete()
