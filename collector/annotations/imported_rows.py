"""Keeps the stored rows' `dropped` marks, the tallies and each import's counts in line with `repeats`."""

from collections.abc import Collection

import numpy as np
import polars as pl

from collector.annotations import tallies
from collector.annotations.repeats import COLLECTED, mark_repeats, wrongly_marked
from collector.annotations.votes import load_votes
from collector.core.database import batched, bulk_step, execute, id_list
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
}
MOST_READ_BY_INDEX = 20_000  # for more paintings, reading the whole table is quicker
PAINTINGS_PER_STEP = 1000
MORE = pl.when("dropped").then(1).otherwise(-1)  # a changed row enters the dataset, or leaves it


def stored_rows(painting_ids: Collection[int]) -> pl.DataFrame:
    """With excluded answers, so that importing an old export does not bring them back."""
    few = len(painting_ids) <= MOST_READ_BY_INDEX
    rows = read_frame(
        f"""SELECT id, COALESCE(source_id, {COLLECTED}), painting_id, emotion, contrastive, anchor_id, language,
            utterance, dropped
        FROM collector_annotation a
        WHERE {tallies.PUBLISHED} AND {f"painting_id IN ({id_list(painting_ids)})" if few else "TRUE"}""",
        SCHEMA,
    )
    return rows.filter(pl.col("painting").is_in(list(painting_ids))).sort("id")


def changes_for(painting_ids: Collection[int], *, without: Source | None = None) -> pl.DataFrame:
    """The imported rows whose mark is wrong, or would be without one source. `dropped` is the present mark."""
    rows = stored_rows(painting_ids)
    leaving = pl.col("source") == (without.pk if without else -1)
    changes = wrongly_marked(mark_repeats(rows.filter(~leaving)))
    return pl.concat([changes.select(rows.columns), rows.filter(leaving, ~pl.col("dropped"))])


def first_impressions_around(changes: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Every painting's counts now, and after these changes."""
    before, rows = load_votes().first, changes.filter(~pl.col("contrastive"))
    after = before.copy()
    np.add.at(
        after, (rows["painting"].to_numpy(), rows["emotion"].to_numpy()), rows.select(MORE).to_series().to_numpy()
    )
    return before, after


def apply_changes(changes: pl.DataFrame) -> None:
    """A painting's marks change together, so that no reader sees an answer twice or not at all."""
    changes = changes.with_columns(step=(pl.col("painting").rank("dense") - 1) // PAINTINGS_PER_STEP)
    for _, part in changes.group_by("step"):
        with bulk_step():
            for (was_dropped,), rows in part.group_by("dropped"):
                mark = "FALSE" if was_dropped else "TRUE"
                execute(f"UPDATE collector_annotation SET dropped = {mark} WHERE id IN ({id_list(rows['id'])})")
            tallies.shift_sources(part.group_by("source", "contrastive", "emotion").agg(MORE.sum()).rows())
            tallies.recount(part["painting"].unique())  # last in the order of locks


def delete_rows(source: Source) -> None:
    for batch in batched(list(Annotation.objects.filter(source=source).values_list("pk", flat=True)), 2000):
        with bulk_step():
            execute(f"DELETE FROM collector_annotation WHERE id IN ({id_list(batch)})")
