"""The dataset as frames. Each is read when first used, so use them inside one snapshot."""

from functools import cached_property

import polars as pl

from collector.annotations.tallies import IN_DATASET, PUBLISHED
from collector.core.database import execute
from collector.core.frames import read_frame
from collector.emotions import LABELS
from collector.models import Assignment, Join, Study
from collector.releases.splits import assign_splits, named_sets

IDS_PER_READ = 30_000
EMOTION = pl.Enum(LABELS)
NO_IMAGE = (Assignment.Status.NO_IMAGE.value, Assignment.Status.NOT_FELT.value)
VERSION = pl.when("contrastive").then(pl.lit("new")).otherwise(pl.lit("old")).alias("version")


class Dataset:
    def __init__(self, *, collected_only: bool = False) -> None:
        self.collected_only = collected_only
        self._included = f"{IN_DATASET} {'AND source_id IS NULL' if collected_only else ''}"

    @cached_property
    def names(self) -> pl.DataFrame:
        """Row i is the painting with id i, or empty."""
        names = read_frame(
            "SELECT id, art_style, name FROM collector_painting",
            {"painting_id": pl.Int32, "art_style": pl.String, "painting": pl.String},
        )
        ids = pl.select(painting_id=pl.int_range(pl.lit(names["painting_id"]).max().fill_null(0) + 1, dtype=pl.Int32))
        return ids.join(names, on="painting_id", how="left", maintain_order="left").rechunk()

    @cached_property
    def annotations(self) -> pl.DataFrame:
        """In the order of their arrival."""
        [(last_id,)] = execute("SELECT COALESCE(MAX(id), 0) FROM collector_annotation")
        rows = pl.concat(map(self._annotations_from, range(0, last_id + 1, IDS_PER_READ)), rechunk=False)
        version = pl.col("painting_id").cast(pl.Int64) * 2 + pl.col("contrastive")
        return rows.with_columns(repetition=pl.len().over(version, pl.col("language").cast(pl.Categorical)))

    def _annotations_from(self, first_id: int) -> pl.DataFrame:
        # Fetching costs by the value, so four small numbers travel as one, and English as nothing.
        rows = read_frame(
            f"""SELECT (CAST(painting_id AS bigint) << 33) + (CAST(COALESCE(anchor_id, 0) AS bigint) << 5)
                + (emotion << 1) + CAST(contrastive AS integer), NULLIF(language, 'en'), utterance
            FROM collector_annotation a
            WHERE id >= {first_id} AND id < {first_id + IDS_PER_READ} AND {self._included} ORDER BY id""",
            {"packed": pl.Int64, "language": pl.String, "utterance": pl.String},
        )
        packed = pl.col("packed")
        return rows.select(
            painting_id=(packed // 2**33).cast(pl.Int32),
            emotion=pl.lit(pl.Series(LABELS, dtype=EMOTION)).gather(packed // 2 % 16),
            contrastive=packed % 2 == 1,
            anchor_id=(packed // 32 % 2**28).cast(pl.Int32).replace(0, None),
            language=pl.col("language").fill_null("en"),
            utterance="utterance",
        )

    @cached_property
    def origins(self) -> pl.DataFrame:
        """Where each of the annotations came from, row for row."""
        return read_frame(
            f"SELECT source_id, assignment_id FROM collector_annotation a WHERE {self._included} ORDER BY id",
            {"source_id": pl.Int32, "assignment_id": pl.Int32},
        )

    @cached_property
    def answers(self) -> pl.DataFrame:
        return self.answers_ending(*Assignment.ANSWERS)

    def answers_ending(self, *statuses: str) -> pl.DataFrame:
        rows = read_frame(
            f"""SELECT s.id, s.visit_id, s.study_id, person.pseudonym, s.status, n.painting_id, n.sign, n.votes,
                s.choice_id, s.position, s.rank, s.seconds, s.language, s.device, NOT s.holds_place, s.review,
                s.candidates, s.ranks
            FROM collector_assignment s JOIN collector_anchor n ON n.id = s.anchor_id
            JOIN collector_participant person ON person.id = s.participant_id
            WHERE s.status IN ({", ".join(f"'{status}'" for status in statuses)}) AND NOT s.dropped ORDER BY s.id""",
            {
                "assignment_id": pl.Int32, "visit_id": pl.Int32, "study": pl.Int32, "participant": pl.String,
                "status": pl.String, "anchor_id": pl.Int32, "anchor_sign": pl.Int8, "anchor_votes": pl.String,
                "choice_id": pl.Int32, "choice_position": pl.Int16, "choice_rank": pl.Int16, "seconds": pl.Float64,
                "language": pl.String, "device": pl.String, "surplus": pl.Boolean, "review": pl.String,
                "candidates": pl.Binary, "candidate_ranks": pl.Binary,
            },
        )  # fmt: skip
        slugs = dict(Study.objects.values_list("pk", "slug"))
        return rows.with_columns(pl.col("study").replace_strict(slugs, return_dtype=pl.String).cast(pl.String))

    @cached_property
    def paintings(self) -> pl.DataFrame:
        """Every painting, with its split. Splits come from all the data, whatever a release leaves out."""
        paintings = read_frame(
            """SELECT id, art_style, name, key, digest, width, height, COALESCE(twin_group, id), title, artist, rights,
            hidden, NULLIF(split, '') FROM collector_painting""",
            {
                "painting_id": pl.Int32, "art_style": pl.String, "painting": pl.String, "key": pl.String,
                "digest": pl.String, "width": pl.Int32, "height": pl.Int32, "twins": pl.Int32, "title": pl.String,
                "artist": pl.String, "rights": pl.String, "hidden": pl.Boolean, "own_split": pl.String,
            },
        )  # fmt: skip
        # A row that repeats an earlier file's still brings its split.
        counts = read_frame(
            f"""SELECT painting_id, language, split, COUNT(*) FILTER (WHERE NOT contrastive AND NOT dropped)
            FROM collector_annotation a WHERE {PUBLISHED} GROUP BY 1, 2, 3""",
            {"painting_id": pl.Int32, "language": pl.String, "split": pl.String, "count": pl.Int32},
        )
        # ArtEmis calls the paintings that it sets aside "rest".
        given = pl.col("split").filter(pl.col("split") != "").replace("rest", "test_40").unique()
        imported = counts.group_by("painting_id").agg(imported=given)
        most = (
            counts.group_by("painting_id", "language")
            .agg(pl.sum("count"))
            .group_by("painting_id")
            .agg(first_impressions=pl.max("count"))
        )
        paintings = paintings.join(imported, on="painting_id", how="left").join(most, on="painting_id", how="left")
        joined = pl.DataFrame(
            list(Join.objects.exclude(split="").values_list("painting", "split")),
            {"painting_id": pl.Int32, "joined": pl.String},
            orient="row",
        )
        # A painting has been released under its own name, and under each that has been joined to it.
        released = pl.concat_list("own_split", pl.col("joined").fill_null([])).list.drop_nulls()
        paintings = paintings.join(joined.group_by("painting_id").agg("joined"), on="painting_id", how="left")
        paintings = paintings.with_columns(released=released).drop("joined")
        return assign_splits(paintings.with_columns(group=pl.col("key").min().over("twins")).sort("key"))

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The annotations, numbered from 1, with their names, origins, splits and sets."""
        rows = self.named(self.annotations.hstack(self.origins), painting_id="", anchor_id="anchor_")
        rows = rows.join(
            self.paintings.select("painting_id", "key", "group", "split"), on="painting_id", maintain_order="left"
        )
        rows = rows.with_columns(
            id=pl.int_range(1, pl.len() + 1, dtype=pl.Int32),
            has_text=pl.col("utterance").str.strip_chars() != "",
            version=VERSION,
            emotion=pl.col("emotion").cast(pl.String),
        )
        return rows.hstack(named_sets(rows))

    def named(self, rows: pl.DataFrame, **prefixes: str) -> pl.DataFrame:
        """For each id column, add the painting's style and name under a prefix."""
        for column, prefix in prefixes.items():
            rows = rows.with_columns(
                self.names[name].gather(rows[column]).alias(prefix + name) for name in ("art_style", "painting")
            )
        return rows
