"""Adds annotation files to the dataset, and takes them out again."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from collector.annotations import live_cache, tallies
from collector.annotations.file_rows import AnnotationTable, read_annotations
from collector.annotations.import_plan import Plan, known_paintings, plan_import, report_on, with_painting_ids
from collector.annotations.imported_rows import apply_changes, changes_for, delete_rows, tallies_around
from collector.annotations.label_mapping import BadRows, numbered, unknown_in
from collector.annotations.matching import mismatch_summary
from collector.annotations.same_file import covering_imports, refuse_other_reading
from collector.annotations.shown_votes import refuse_if_shown
from collector.core import results
from collector.core.database import Affects, exclusive, execute_many, note_growth, writing
from collector.core.errors import Conflict
from collector.core.frames import insert_frame
from collector.core.progress import Progress, silent
from collector.core.storage import sha256_of
from collector.labels.setup import current_labels
from collector.models import Annotation, Source
from collector.tables.problems import describe_problems


def import_annotations(
    paths: Sequence[Path],
    *,
    encoding: str = "utf-8",
    language: str = "",
    label_mapping: Sequence[Sequence[str]] = (),
    columns: Sequence[Sequence[str]] = (),
    keep: Sequence[str] = (),
    terms: str = "",
    shareable: bool = False,
    synthetic: bool = False,
    skip_bad_rows: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Add the rows that are not held yet. A bad row in any file refuses them all.

    `label_mapping` has pairs of a label of the files' own and one of the dataset's. `columns` has pairs of one of
    `file_rows.COLUMNS` and a heading of the files, and `keep` the headings of the other columns to keep.
    """
    labels, tables = current_labels(), []
    mapped = numbered(label_mapping, labels)
    for path in paths:
        tables.append(
            read_annotations(
                path, labels, encoding=encoding, language=language, mapped=mapped, columns=columns, keep=keep
            )
        )
        progress("Reading files", len(tables), len(paths))
    refused = [
        describe_problems(path, table.problems) for path, table in zip(paths, tables, strict=True) if table.problems
    ]
    if refused and not skip_bad_rows:
        raise BadRows(refused, unknown_in(tables), labels)

    reports = []
    with exclusive("catalog"):
        if current_labels().keys != labels.keys:
            raise Conflict("The labels were changed while the files were read. Import them again.")
        if not dry_run:
            finish_interrupted()
        checksums = [sha256_of(path) for path in paths]
        for table, sha256 in zip(tables, checksums, strict=True):
            refuse_other_reading(table, sha256, labels)
        files, held = with_painting_ids(tables)
        for number, (path, sha256, table, rows) in enumerate(zip(paths, checksums, tables, files, strict=True), 1):
            plan = plan_import(rows.with_columns(source=pl.lit(-number, pl.Int32)), held)
            held, report = plan.held, report_on(path, table, plan)
            if plan.rows.height and not dry_run:
                described = {name: value for name, value in (("terms", terms), ("shareable", shareable)) if value}
                if earlier := _same_import(table, sha256, plan):
                    with writing():
                        Source.objects.filter(pk=earlier.pk).update(**described)
                    apply_changes(changes_for(plan.changes["painting"].unique().to_list()))
                else:
                    source = Source(name=path.name, sha256=sha256, synthetic=synthetic or table.synthetic, **described)
                    source.mapped_labels, source.headings = table.mapped_labels, table.headings
                    source.kept_columns = table.kept_columns
                    _write(source, plan, len(labels), progress)
                    report.source = source.pk
            reports.append(asdict(report))
    return {"files": reports, "dry_run": dry_run} | ({} if dry_run else mismatch_summary())


def _same_import(table: AnnotationTable, sha256: str, plan: Plan) -> Source | None:
    """The import that stored all of this very file, so that one undo takes it out however often it came."""
    if not plan.rows["repeat"].all():
        return None
    same = covering_imports(table, sha256)
    return next((each for each in same if Annotation.objects.filter(source=each).count() >= plan.rows.height), None)


def _write(source: Source, plan: Plan, labels: int, progress: Progress) -> None:
    """Store a file's rows. One that fills in a vote is stored out of the dataset, and then changes places with it."""
    rows = plan.rows.with_columns(dropped=pl.col("repeat") | pl.col("fills"))
    standing = rows.filter(~pl.col("dropped"))
    slots = standing["emotion"].to_numpy() + labels * standing["contrastive"].to_numpy().astype(int)
    source.counts, source.rows = np.bincount(slots, minlength=2 * labels).reshape(2, labels).tolist(), standing.height
    with writing():
        source.save()
    ids = _store_names(rows)
    rows = rows.join(ids.rename({"id": "painting_id"}), on="key", maintain_order="left").join(
        ids.rename({"id": "anchor_id", "key": "anchor_key"}), on="anchor_key", how="left", maintain_order="left"
    )
    columns = ["painting_id", "emotion", "contrastive", "anchor_id", "language", "split", "utterance"]
    # These are nearly always empty, and each column takes time to write.
    columns += [name for name in ("dropped", "painting_join", "anchor_join") if rows[name].cast(pl.Boolean).any()]
    columns += [name for name in ("rater", "kept") if rows[name].count()]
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
    """Add the names that are new, and return every painting's key and id."""
    named = pl.concat(
        [
            rows.select("key", "art_style", "name"),
            rows.select(key="anchor_key", art_style="anchor_art_style", name="anchor_name").drop_nulls(),
        ]
    ).unique("key", keep="first", maintain_order=True)
    # A row that came by another name of a painting says nothing of how its own is spelled.
    named = named.filter(pl.format("{}/{}", "art_style", "name").str.normalize("NFC") == pl.col("key"))
    execute_many(
        """INSERT INTO collector_painting (key, art_style, name, spelled_by_table) VALUES {rows}
        ON CONFLICT (key) DO UPDATE
        SET art_style = excluded.art_style, name = excluded.name, spelled_by_table = TRUE""",
        named.join(known_paintings().filter("spelled"), on="key", how="anti", maintain_order="left")
        .with_columns(spelled=True)
        .iter_rows(),
    )
    return known_paintings().select("key", "id")


def undo_annotations(source: Source) -> int:
    """Take out one import's rows, except those that another file has too. Returns by how many the dataset shrinks."""
    with exclusive("catalog"), exclusive("opening"):
        finish_interrupted()
        changes = changes_for(_paintings_of(source), without=source)
        refuse_if_shown(*tallies_around(changes))
        # Painting by painting where other files' rows change too. The rest go at once, with the source's state.
        shared = (pl.col("source") != source.pk).any().over("painting")
        apply_changes(changes.filter(shared))
        _switch(source, Source.State.UNDONE)
        _settle(source, to_recount=changes.filter(~shared)["painting"].unique().to_list(), to_mark=[])
        live_cache.empty()
        if "rater" in source.headings:
            with writing(Affects.NOTHING):
                results.redo_those_that_list_people()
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
    """Settle the imports whose process died. Call holding the catalog lock, so that no other is unsettled."""
    for source in Source.objects.filter(tallied=False):
        paintings = _paintings_of(source)
        _settle(source, to_recount=paintings, to_mark=paintings)
