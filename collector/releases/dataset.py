"""The dataset as frames. Each is read when first used, so use them inside one snapshot."""

from functools import cached_property

import polars as pl

from collector.catalog.tallies import IN_DATASET
from collector.emotions import LABELS
from collector.frames import read_frame
from collector.models import Study

EMOTION = pl.Enum(LABELS)


class Dataset:
    def __init__(self, *, collected_only: bool = False) -> None:
        self.collected_only = collected_only

    @cached_property
    def paintings(self) -> pl.DataFrame:
        return read_frame(
            """SELECT id, art_style, name, key, digest, width, height, COALESCE(twin_group, id), title, artist, rights,
            hidden FROM collector_painting ORDER BY id""",
            {
                "painting_id": pl.Int32, "art_style": pl.String, "painting": pl.String, "key": pl.String,
                "digest": pl.String, "width": pl.Int32, "height": pl.Int32, "duplicate_group": pl.Int32,
                "title": pl.String, "artist": pl.String, "rights": pl.String, "hidden": pl.Boolean,
            },
        )  # fmt: skip

    @cached_property
    def annotations(self) -> pl.DataFrame:
        """In the order of their arrival."""
        rows = read_frame(
            f"""SELECT id, painting_id, emotion, contrastive, anchor_id, source_id, assignment_id, language, utterance
            FROM collector_annotation a WHERE {IN_DATASET} {"AND source_id IS NULL" if self.collected_only else ""}
            ORDER BY id""",
            {
                "id": pl.Int32, "painting_id": pl.Int32, "emotion": pl.UInt8, "contrastive": pl.Boolean,
                "anchor_id": pl.Int32, "source_id": pl.Int32, "assignment_id": pl.Int32, "language": pl.String,
                "utterance": pl.String,
            },
        )  # fmt: skip
        return rows.with_columns(emotion=pl.lit(pl.Series(LABELS, dtype=EMOTION)).gather("emotion"))

    def answers(self, *statuses: str) -> pl.DataFrame:
        """Assignments that ended in one of these ways and are in the dataset."""
        rows = read_frame(
            f"""SELECT s.id, s.study_id, person.pseudonym, s.status, n.painting_id, n.sign, n.votes, s.choice_id,
                s.position, s.rank, s.seconds, s.language, s.device, NOT s.holds_place, s.review, s.candidates, s.ranks
            FROM collector_assignment s JOIN collector_anchor n ON n.id = s.anchor_id
            JOIN collector_participant person ON person.id = s.participant_id
            WHERE s.status IN ({", ".join(f"'{status}'" for status in statuses)}) AND NOT s.dropped ORDER BY s.id""",
            {
                "assignment_id": pl.Int32, "study": pl.Int32, "participant": pl.String, "status": pl.String,
                "anchor_id": pl.Int32, "anchor_sign": pl.Int8, "anchor_votes": pl.String, "choice_id": pl.Int32,
                "choice_position": pl.Int16, "choice_rank": pl.Int16, "seconds": pl.Float64, "language": pl.String,
                "device": pl.String, "surplus": pl.Boolean, "review": pl.String, "candidates": pl.Binary,
                "candidate_ranks": pl.Binary,
            },
        )  # fmt: skip
        slugs = dict(Study.objects.values_list("pk", "slug"))
        return rows.with_columns(pl.col("study").replace_strict(slugs, return_dtype=pl.String).cast(pl.String))

    def named(self, rows: pl.DataFrame, **prefixes: str) -> pl.DataFrame:
        """For each id column, add the painting's style and name under a prefix."""
        for column, prefix in prefixes.items():
            names = self.paintings.select(
                pl.col("painting_id").alias(column), pl.col("art_style", "painting").name.prefix(prefix)
            )
            rows = rows.join(names, on=column, how="left", maintain_order="left")
        return rows
