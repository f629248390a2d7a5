"""Works out what annotation files would add and change. It writes nothing."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from django.db.models import Q

from collector.annotations.erased_texts import erased_among
from collector.annotations.file_rows import AnnotationTable
from collector.annotations.former_names import with_present_names
from collector.annotations.imported_rows import SCHEMA, stored_rows
from collector.annotations.raters import known_among
from collector.annotations.repeats import VOTE, mark_repeats, wrongly_marked
from collector.annotations.signatures import without_signatures
from collector.core.frames import read_frame
from collector.models import ErasedText, Join, Painting
from collector.pictures.names import aliases


@dataclass
class FileReport:
    file: str
    rows: int
    added: int
    filled_in: int
    already_held: int
    withdrawn: int
    without_text: int
    without_picture: int
    splits_overruled: int
    has_texts: bool
    languages: dict[str, int]
    unused_columns: list[str]
    unused_sheets: list[str]
    kept_columns: list[str]
    raters: int
    known_raters: int  # those of them whom another file names too
    skipped: list[dict[str, Any]] = field(default_factory=list)
    source: int | None = None


@dataclass
class Plan:
    """What one file would change."""

    rows: pl.DataFrame  # to store, with `repeat`, and `fills` for one that takes the place of a barer row
    changes: pl.DataFrame  # the held rows that give way to its rows, or come back because it vouches for them
    held: pl.DataFrame  # the rows of its paintings afterwards
    withdrawn: int


def known_paintings() -> pl.DataFrame:
    return read_frame(
        Painting.objects.all(),
        id=pl.Int32,
        key=pl.String,
        spelled=("spelled_by_table", pl.Boolean),
        has_picture=(~Q(digest=""), pl.Boolean),
    )


def with_painting_ids(tables: list[AnnotationTable]) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Each file's rows with painting ids, which are negative for new names, and the stored rows of those paintings."""
    known_as, joins = aliases(), dict(Join.objects.values_list("key", "pk"))
    files = [
        with_present_names(table.rows.with_columns(without_signatures(table.rows["utterance"])))
        .rename({"painting": "name", "anchor_painting": "anchor_name"})
        .with_columns(
            pl.col("key", "anchor_key").replace(known_as),
            painting_join=pl.col("key").replace_strict(joins, default=None, return_dtype=pl.Int32),
            breadth=pl.lit(len(table.kept_columns), pl.Int32),
            anchor_join=pl.col("anchor_key").replace_strict(joins, default=None, return_dtype=pl.Int32),
        )
        for table in tables
    ]
    keys = pl.concat(rows[column].unique() for rows in files for column in ("key", "anchor_key")).unique().drop_nulls()
    named = (
        keys.to_frame("key")
        .join(known_paintings(), on="key", how="left")
        .with_columns(pl.col("id").fill_null(-pl.int_range(1, pl.len() + 1, dtype=pl.Int32)))
    )
    paintings = named.select("key", painting="id", has_picture=pl.col("has_picture").fill_null(False))
    anchors = named.select(anchor_key="key", anchor="id")
    files = [
        rows.join(paintings, on="key", maintain_order="left").join(
            anchors, on="anchor_key", how="left", maintain_order="left"
        )
        for rows in files
    ]
    return files, stored_rows(named.filter(pl.col("id") > 0)["id"].to_list())


def plan_import(given: pl.DataFrame, held: pl.DataFrame) -> Plan:
    # After reading the held rows, so that a text withdrawn meanwhile is found in one or the other.
    rows = _without_erased(given)
    both = mark_repeats(pl.concat([held, rows.with_columns(id=None, dropped=True).select(*SCHEMA).cast(held.schema)]))
    changes = wrongly_marked(both.head(held.height))
    displaced = changes.filter(~pl.col("dropped"))
    new = rows.hstack(both.tail(rows.height).select("repeat", "collected_here")).filter(~pl.col("collected_here"))
    fills = pl.lit(False)
    if displaced.height:
        alike = [*VOTE, "language"]
        new = new.join(displaced.group_by(alike).len("displaced"), on=alike, how="left", maintain_order="left")
        # Texts first: a file's own votes fill nothing in.
        place = (~pl.col("repeat")).cum_sum().over(alike, order_by=pl.col("utterance").str.strip_chars() == "")
        fills = ~pl.col("repeat") & (place <= pl.col("displaced").fill_null(0))
    afterwards = both.filter(~pl.col("collected_here")).with_columns(dropped="repeat").select(*SCHEMA)
    return Plan(new.with_columns(fills=fills), changes, afterwards, given.height - rows.height)


def _without_erased(rows: pl.DataFrame) -> pl.DataFrame:
    """Leave out the texts that participants have withdrawn or replaced."""
    paintings = list(ErasedText.objects.values_list("painting", flat=True).distinct())
    if not paintings:
        return rows
    numbered = rows.with_row_index("row")
    suspects = numbered.filter(pl.col("painting").is_in(paintings) | ~pl.col("has_picture"))
    pictured = pl.when("has_picture").then("painting")
    erased = erased_among(suspects.select("row", pictured, "emotion", "utterance").iter_rows())
    return numbered.filter(~pl.col("row").is_in(erased)).drop("row")


def report_on(path: Path, table: AnnotationTable, plan: Plan) -> FileReport:
    back = plan.changes.filter("dropped").join(
        plan.rows.unique("painting").select("painting", "has_picture"), on="painting"
    )
    added = pl.concat(
        rows.select("utterance", "has_picture")
        for rows in (plan.rows.filter(~pl.col("repeat"), ~pl.col("fills")), back)
    )
    raters = table.rows["rater"].drop_nulls().unique()
    return FileReport(
        file=path.name,
        rows=table.rows.height + len(table.problems),
        added=added.height,
        filled_in=int((~plan.changes["dropped"]).sum()),
        already_held=table.rows.height - added.height - int(plan.rows["fills"].sum()) - plan.withdrawn,
        withdrawn=plan.withdrawn,
        without_text=int((added["utterance"].str.strip_chars() == "").sum()),
        without_picture=int((~added["has_picture"]).sum()),
        splits_overruled=_splits_overruled(plan.rows),
        has_texts=table.has_texts,
        languages=dict(table.rows["language"].value_counts().sort("language").rows()),
        unused_columns=table.unused_columns,
        unused_sheets=table.unused_sheets,
        kept_columns=table.kept_columns,
        raters=raters.len(),
        known_raters=len(known_among(raters.to_list())),
        skipped=[{"line": line, "cause": cause} for line, cause in table.problems],
    )


def _splits_overruled(rows: pl.DataFrame) -> int:
    given = rows.filter(pl.col("split") != "").select("painting", pl.col("split").replace("rest", "test_40")).unique()
    released = dict(Painting.objects.exclude(split="").values_list("pk", "split")) if given.height else {}
    return len({pk for pk, split in given.rows() if released.get(pk, split) != split})
