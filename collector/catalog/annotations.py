"""Adds annotation files to the dataset, and takes them out again."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from collector.catalog import tallies
from collector.catalog.annotation_rows import read_annotations
from collector.catalog.erased_texts import erased_among
from collector.catalog.matching import mismatch_summary
from collector.catalog.names import aliases
from collector.database import batched, bulk_step, exclusive, execute, execute_many, id_list, note_growth, writing
from collector.errors import InputError
from collector.frames import insert_frame, read_frame
from collector.models import Annotation, ErasedText, Source
from collector.progress import Progress, silent

BAD_ROWS_LISTED = 100
IDENTITY = ["key", "emotion", "contrastive", "anchor_key", "wording"]


@dataclass
class FileReport:
    file: str
    rows: int
    added: int
    already_held: int
    withdrawn: int
    without_text: int
    without_picture: int
    skipped: list[dict[str, Any]] = field(default_factory=list)
    source: int | None = None


def import_annotations(
    paths: Sequence[Path],
    *,
    encoding: str = "utf-8",
    language: str = "en",
    terms: str = "",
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
        held, known_as = _held_rows(), aliases()
        for path, table in zip(paths, tables, strict=True):
            new = rows = table.rows.with_columns(pl.col("key", "anchor_key").replace(known_as))
            if (
                held.height or len(paths) > 1
            ):  # the first import is usually the largest, and has nothing to compare with
                new = beyond(identified(rows), held)
                held = pl.concat([held, new.select(IDENTITY)])
            pictured, already_held = _paintings().filter("has_picture"), rows.height - new.height
            # After reading the held rows, so that a text withdrawn meanwhile is found in one or the other.
            new = _without_erased(new, pictured)
            report = FileReport(
                file=path.name,
                rows=rows.height + len(table.problems),
                added=new.height,
                already_held=already_held,
                withdrawn=rows.height - already_held - new.height,
                without_text=int((new["utterance"].str.strip_chars() == "").sum()),
                without_picture=new.join(pictured, on="key", how="anti").height,
                skipped=[{"line": line, "cause": cause} for line, cause in table.problems],
            )
            if new.height and not dry_run:
                with path.open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
                source = Source(name=path.name, sha256=sha256, terms=terms, synthetic=synthetic, rows=new.height)
                _write(source, new, progress)
                report.source = source.pk
            reports.append(asdict(report))
    return {"files": reports, "dry_run": dry_run} | ({} if dry_run else mismatch_summary())


def describe_problems(path: Path, problems: list[tuple[int, str]]) -> str:
    lines = [f"{path.name} has {len(problems):,} bad row{'s' * (len(problems) > 1)}:"]
    lines += [f"  line {line}: {cause}" for line, cause in problems[:BAD_ROWS_LISTED]]
    if len(problems) > BAD_ROWS_LISTED:
        lines.append(f"  and {len(problems) - BAD_ROWS_LISTED:,} more")
    return "\n".join(lines)


def identified(rows: pl.DataFrame) -> pl.DataFrame:
    """Add what tells two answers apart. ArtEmis files name no language, so it counts only without text."""
    text = pl.col("utterance").str.replace_all("\r\n", "\n", literal=True).str.strip_chars().str.normalize("NFC")
    return rows.with_columns(wording=pl.when(text != "").then(text).otherwise("\0" + pl.col("language")))


def beyond(rows: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """The rows left once each held row has cancelled one equal to it: equal answers by two people stay two."""
    if held.is_empty():
        return rows
    copy = pl.int_range(pl.len()).over(IDENTITY).alias("copy")
    return rows.with_columns(copy).join(
        held.select(*IDENTITY, copy), on=[*IDENTITY, "copy"], how="anti", nulls_equal=True, maintain_order="left"
    )


def _without_erased(rows: pl.DataFrame, pictured: pl.DataFrame) -> pl.DataFrame:
    """Leave out the texts that participants have withdrawn or replaced."""
    paintings = list(ErasedText.objects.values_list("painting", flat=True).distinct())
    if not paintings:
        return rows
    numbered = rows.with_row_index("row")
    suspects = numbered.join(pictured, on="key", how="left").filter(pl.col("id").is_in(paintings).fill_null(True))
    erased = erased_among(suspects.select("row", "id", "emotion", "utterance").iter_rows())
    return numbered.filter(~pl.col("row").is_in(erased)).drop("row")


def _paintings() -> pl.DataFrame:
    return read_frame(
        "SELECT id, key, spelled_by_table, digest <> '' FROM collector_painting",
        {"id": pl.Int32, "key": pl.String, "spelled": pl.Boolean, "has_picture": pl.Boolean},
    )


def _held_rows() -> pl.DataFrame:
    """Excluded answers count as held, so that importing an old export does not bring them back."""
    rows = read_frame(
        """SELECT painting_id, emotion, contrastive, anchor_id, language, utterance FROM collector_annotation
        WHERE source_id IS NULL OR source_id IN (SELECT id FROM collector_source WHERE state = 'published')""",
        {
            "painting": pl.Int32, "emotion": pl.Int8, "contrastive": pl.Boolean, "anchor": pl.Int32,
            "language": pl.String, "utterance": pl.String,
        },
    )  # fmt: skip
    keys = _paintings().select("id", "key")
    rows = rows.join(keys, left_on="painting", right_on="id")
    rows = rows.join(keys.rename({"key": "anchor_key"}), left_on="anchor", right_on="id", how="left")
    return identified(rows).select(IDENTITY)


def _write(source: Source, rows: pl.DataFrame, progress: Progress) -> None:
    slots = rows["emotion"].to_numpy() + 9 * rows["contrastive"].to_numpy()
    source.counts = np.bincount(slots, minlength=18).reshape(2, 9).tolist()
    with writing():
        source.save()
    named = pl.concat(
        [
            rows.select("key", "art_style", "painting"),
            rows.select(key="anchor_key", art_style="anchor_art_style", painting="anchor_painting").drop_nulls(),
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
    ids = _paintings().select("key", "id")
    rows = (
        rows.join(ids.rename({"id": "painting_id"}), on="key", maintain_order="left")
        .join(
            ids.rename({"id": "anchor_id", "key": "anchor_key"}),
            on="anchor_key",
            how="left",
            maintain_order="left",
        )
        .select(
            "painting_id",
            "emotion",
            "contrastive",
            "anchor_id",
            "language",
            "split",
            "utterance",
            source_id=source.pk,
        )
    )
    done = 0
    for part in rows.iter_slices(50_000):
        insert_frame("collector_annotation", part)
        done += part.height
        progress(f"Saving {source.name}", done, rows.height)
    note_growth("collector_annotation (painting_id, source_id)", "collector_painting (id)")
    _switch(source, Source.State.PUBLISHED, rows["painting_id"].unique().to_list())


def undo_annotations(source: Source) -> None:
    """Take out the rows that one import added. Open studies and releases keep what they fixed."""
    with exclusive("catalog"):
        _switch(source, Source.State.UNDONE)


def _switch(source: Source, state: str, painting_ids: list[int] | None = None) -> None:
    source.state, source.tallied = state, False
    with writing():
        source.save()
    _settle(source, painting_ids)


def _settle(source: Source, painting_ids: list[int] | None = None) -> None:
    """Bring the tallies in line with the source's state, and clear away rows that do not count."""
    rows = Annotation.objects.filter(source=source)
    if source.state != Source.State.LOADING:
        tallies.recount(rows.values_list("painting", flat=True).distinct() if painting_ids is None else painting_ids)
    if source.state != Source.State.PUBLISHED:
        delete_imported(list(rows.values_list("pk", flat=True)))
    with writing():
        if source.state == Source.State.LOADING:
            source.delete()
        else:
            Source.objects.filter(pk=source.pk).update(tallied=True)


def delete_imported(annotation_ids: list[int]) -> None:
    for batch in batched(annotation_ids, 2000):
        with bulk_step():
            execute(f"DELETE FROM collector_annotation WHERE id IN ({id_list(batch)})")


def finish_interrupted() -> None:
    """Call holding the catalog lock, so that any unsettled source is one whose process died."""
    for source in Source.objects.filter(tallied=False):
        _settle(source)
