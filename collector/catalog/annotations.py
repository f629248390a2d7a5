"""Adds annotation files to the dataset, and takes them out again."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from collector.catalog import tallies
from collector.catalog.annotation_rows import AnnotationTable, read_annotations
from collector.catalog.erased_texts import erased_among
from collector.catalog.imported_rows import (
    SCHEMA,
    apply_changes,
    changes_for,
    delete_rows,
    first_impressions_around,
    stored_rows,
)
from collector.catalog.matching import mismatch_summary
from collector.catalog.names import aliases
from collector.catalog.repeats import VOTE, mark_repeats, wrongly_marked
from collector.catalog.shown_votes import refuse_if_shown
from collector.database import exclusive, execute_many, note_growth, writing
from collector.errors import InputError
from collector.frames import insert_frame, read_frame
from collector.models import Annotation, ErasedText, Join, Painting, Source
from collector.progress import Progress, silent

BAD_ROWS_LISTED = 100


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
    skipped: list[dict[str, Any]] = field(default_factory=list)
    source: int | None = None


@dataclass
class Plan:
    """What one file would change."""

    rows: pl.DataFrame  # to store, with `repeat`, and `fills` for one that takes the place of a barer row
    changes: pl.DataFrame  # the held rows that give way to its rows, or come back because it vouches for them
    held: pl.DataFrame  # the rows of its paintings afterwards
    withdrawn: int


def import_annotations(
    paths: Sequence[Path],
    *,
    encoding: str = "utf-8",
    language: str = "",
    terms: str = "",
    shareable: bool = False,
    synthetic: bool = False,
    skip_bad_rows: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Add the rows that are not held yet. A bad row in any file refuses them all."""
    tables = []
    for path in paths:
        tables.append(read_annotations(path, encoding=encoding, language=language))
        progress("Reading files", len(tables), len(paths))
    refused = [
        describe_problems(path, table.problems) for path, table in zip(paths, tables, strict=True) if table.problems
    ]
    if refused and not skip_bad_rows:
        raise InputError("\n".join([*refused, "Nothing was imported. Mend these rows, or use --skip-bad-rows."]))

    reports = []
    with exclusive("catalog"):
        if not dry_run:
            finish_interrupted()
        checksums = [_checksum(path) for path in paths]
        for table, sha256 in zip(tables, checksums, strict=True):
            _refuse_other_language(table, sha256)
        files, held = _numbered(tables)
        for number, (path, sha256, table, rows) in enumerate(zip(paths, checksums, tables, files, strict=True), 1):
            plan = _plan(rows.with_columns(source=pl.lit(-number, pl.Int32)), held)
            held, report = plan.held, _report(path, table, plan)
            if plan.rows.height and not dry_run:
                described = {name: value for name, value in (("terms", terms), ("shareable", shareable)) if value}
                if earlier := _same_import(sha256, plan):
                    with writing():
                        Source.objects.filter(pk=earlier.pk).update(**described)
                    apply_changes(changes_for(plan.changes["painting"].unique().to_list()))
                else:
                    source = Source(name=path.name, sha256=sha256, synthetic=synthetic or table.synthetic, **described)
                    _write(source, plan, progress)
                    report.source = source.pk
            reports.append(asdict(report))
    return {"files": reports, "dry_run": dry_run} | ({} if dry_run else mismatch_summary())


def describe_problems(path: Path, problems: list[tuple[int, str]]) -> str:
    lines = [f"{path.name} has {len(problems):,} bad row{'s' * (len(problems) > 1)}:"]
    lines += [f"  line {line}: {cause}" for line, cause in problems[:BAD_ROWS_LISTED]]
    if len(problems) > BAD_ROWS_LISTED:
        lines.append(f"  and {len(problems) - BAD_ROWS_LISTED:,} more")
    return "\n".join(lines)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _refuse_other_language(table: AnnotationTable, sha256: str) -> None:
    """Its texts would count as held, and keep the language that they came with."""
    for source in Source.objects.filter(sha256=sha256, state=Source.State.PUBLISHED):
        earlier = Annotation.objects.filter(source=source).exclude(utterance="").first()
        if earlier and earlier.language not in table.rows["language"]:
            raise InputError(
                f"{source.name} was imported with the language {earlier.language}. To change that, undo import "
                f"{source.pk} first."
            )


def _splits_overruled(rows: pl.DataFrame) -> int:
    given = rows.filter(pl.col("split") != "").select("painting", pl.col("split").replace("rest", "test_40")).unique()
    released = dict(Painting.objects.exclude(split="").values_list("pk", "split")) if given.height else {}
    return len({pk for pk, split in given.rows() if released.get(pk, split) != split})


def _paintings() -> pl.DataFrame:
    return read_frame(
        "SELECT id, key, spelled_by_table, digest <> '' FROM collector_painting",
        {"id": pl.Int32, "key": pl.String, "spelled": pl.Boolean, "has_picture": pl.Boolean},
    )


def _numbered(tables: list[AnnotationTable]) -> tuple[list[pl.DataFrame], pl.DataFrame]:
    """Each file's rows with painting ids, which are negative for new names, and the stored rows of those paintings."""
    known_as, joins = aliases(), dict(Join.objects.values_list("key", "pk"))
    files = [
        table.rows.rename({"painting": "name", "anchor_painting": "anchor_name"}).with_columns(
            pl.col("key", "anchor_key").replace(known_as),
            painting_join=pl.col("key").replace_strict(joins, default=None, return_dtype=pl.Int32),
            anchor_join=pl.col("anchor_key").replace_strict(joins, default=None, return_dtype=pl.Int32),
        )
        for table in tables
    ]
    keys = pl.concat(rows[column].unique() for rows in files for column in ("key", "anchor_key")).unique().drop_nulls()
    named = (
        keys.to_frame("key")
        .join(_paintings(), on="key", how="left")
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


def _plan(given: pl.DataFrame, held: pl.DataFrame) -> Plan:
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


def _report(path: Path, table: AnnotationTable, plan: Plan) -> FileReport:
    back = plan.changes.filter("dropped").join(
        plan.rows.unique("painting").select("painting", "has_picture"), on="painting"
    )
    added = pl.concat(
        rows.select("utterance", "has_picture")
        for rows in (plan.rows.filter(~pl.col("repeat"), ~pl.col("fills")), back)
    )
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
        skipped=[{"line": line, "cause": cause} for line, cause in table.problems],
    )


def _same_import(sha256: str, plan: Plan) -> Source | None:
    """The import that stored all of this very file, so that one undo takes it out however often it came."""
    if not plan.rows["repeat"].all():
        return None
    same = Source.objects.filter(sha256=sha256, state=Source.State.PUBLISHED)
    return next((each for each in same if Annotation.objects.filter(source=each).count() >= plan.rows.height), None)


def _write(source: Source, plan: Plan, progress: Progress) -> None:
    """A row that fills in a vote is stored out of the dataset, and then changes places with it."""
    rows = plan.rows.with_columns(dropped=pl.col("repeat") | pl.col("fills"))
    standing = rows.filter(~pl.col("dropped"))
    slots = standing["emotion"].to_numpy() + 9 * standing["contrastive"].to_numpy()
    source.counts, source.rows = np.bincount(slots, minlength=18).reshape(2, 9).tolist(), standing.height
    with writing():
        source.save()
    ids = _store_names(rows)
    rows = rows.join(ids.rename({"id": "painting_id"}), on="key", maintain_order="left").join(
        ids.rename({"id": "anchor_id", "key": "anchor_key"}), on="anchor_key", how="left", maintain_order="left"
    )
    columns = ["painting_id", "emotion", "contrastive", "anchor_id", "language", "split", "utterance"]
    # These are nearly always empty, and each column takes time to write.
    columns += [name for name in ("dropped", "painting_join", "anchor_join") if rows[name].cast(pl.Boolean).any()]
    done = 0
    for part in rows.select(*columns, source_id=source.pk).iter_slices(50_000):
        insert_frame("collector_annotation", part)
        done += part.height
        progress(f"Saving {source.name}", done, rows.height)
    note_growth("collector_annotation (painting_id, source_id)", "collector_painting (id)")
    _switch(source, Source.State.PUBLISHED)
    _settle(
        source,
        to_recount=rows.filter(~pl.col("dropped"))["painting_id"].unique().to_list(),
        to_mark=rows.join(plan.changes, on="painting", how="semi")["painting_id"].unique().to_list(),
    )


def _store_names(rows: pl.DataFrame) -> pl.DataFrame:
    """Returns every painting's key and id."""
    named = pl.concat(
        [
            rows.select("key", "art_style", "name"),
            rows.select(key="anchor_key", art_style="anchor_art_style", name="anchor_name").drop_nulls(),
        ]
    ).unique("key", keep="first", maintain_order=True)
    execute_many(
        """INSERT INTO collector_painting (key, art_style, name, spelled_by_table) VALUES {rows}
        ON CONFLICT (key) DO UPDATE
        SET art_style = excluded.art_style, name = excluded.name, spelled_by_table = TRUE""",
        named.join(_paintings().filter("spelled"), on="key", how="anti", maintain_order="left")
        .with_columns(spelled=True)
        .iter_rows(),
    )
    return _paintings().select("key", "id")


def undo_annotations(source: Source) -> int:
    """Take out one import's rows, except those that another file has too. Returns by how many the dataset shrinks."""
    with exclusive("catalog"), exclusive("opening"):
        finish_interrupted()
        changes = changes_for(_paintings_of(source), without=source)
        refuse_if_shown(*first_impressions_around(changes))
        # Where another file's rows take over, painting by painting. The rest go at once, with the source's state.
        taken_over = pl.col("dropped").any().over("painting")
        apply_changes(changes.filter(taken_over))
        _switch(source, Source.State.UNDONE)
        _settle(source, to_recount=changes.filter(~taken_over)["painting"].unique().to_list(), to_mark=[])
    return changes.height - 2 * int(changes["dropped"].sum())


def _paintings_of(source: Source) -> list[int]:
    return list(Annotation.objects.filter(source=source).values_list("painting", flat=True).distinct())


def _switch(source: Source, state: str) -> None:
    source.state = state
    with writing():
        Source.objects.filter(pk=source.pk).update(state=state, tallied=False)


def _settle(source: Source, *, to_recount: list[int], to_mark: list[int]) -> None:
    """Bring these paintings in line with the source's state, and clear away rows that do not count."""
    if source.state != Source.State.LOADING:
        if to_mark:
            apply_changes(changes_for(to_mark))
        tallies.recount(to_recount)
    if source.state != Source.State.PUBLISHED:
        delete_rows(source)
    with writing():
        if source.state == Source.State.LOADING:
            source.delete()
        else:
            Source.objects.filter(pk=source.pk).update(tallied=True)


def finish_interrupted() -> None:
    """Call holding the catalog lock, so that any unsettled source is one whose process died."""
    for source in Source.objects.filter(tallied=False):
        paintings = _paintings_of(source)
        _settle(source, to_recount=paintings, to_mark=paintings)
