"""Writes the full tables as Parquet and JSON Lines, with the files of each split and named set."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from collector.releases.columns import ANNOTATION_COLUMNS, CAPTION_COLUMNS, PAINTING_COLUMNS, TASK_COLUMNS
from collector.releases.dataset import NO_IMAGE, Dataset
from collector.releases.evidence import with_screening
from collector.releases.frames import as_lists, looked_up, unpacked
from collector.releases.sets import SETS
from collector.releases.splits import SPLITS

ROWS_PER_GROUP = 50_000


def write_tables(dataset: Dataset, folder: Path, *, demo: bool) -> None:
    annotations = annotation_table(dataset, demo=demo).collect()
    found_none = with_screening(dataset.answers.filter(pl.col("status").is_in(NO_IMAGE)), dataset.screening)
    answers = _with_grids(found_none, dataset).collect()
    no_image = dataset.named(answers, anchor_id="anchor_", choice_id="considered_").select(
        pl.col("status").alias("reason"),
        "anchor_art_style",
        "anchor_painting",
        "considered_art_style",
        "considered_painting",
        "language",
        *TASK_COLUMNS,
        synthetic=pl.lit(demo),
    )
    for name, table in {"annotations": annotations, "no_image": no_image, "paintings": painting_table(dataset)}.items():
        _write_parquet(table, folder / f"{name}.parquet")
        table.lazy().sink_ndjson(folder / f"{name}.jsonl")
    for split in SPLITS:
        _write_parquet(annotations.filter(split=split), folder / "splits" / f"{split}.parquet")
    for name in SETS:
        _write_parquet(dataset.rows.select(pl.col(CAPTION_COLUMNS).filter(name)), folder / "sets" / f"{name}.parquet")


def annotation_table(dataset: Dataset, *, demo: bool, ids: pl.Series | None = None) -> pl.LazyFrame:
    """Every annotation with its task. Lazy, since the grids take more memory than all the rest.

    `ids` take the place of the rows' numbers.
    """
    rows = dataset.rows if ids is None else dataset.rows.with_columns(id=ids)
    tasks = dataset.answers.select("assignment_id", *(name for name in TASK_COLUMNS if name not in rows.columns))
    rows = rows.hstack(looked_up(tasks, rows["assignment_id"])).with_columns(
        synthetic=pl.col("synthetic").fill_null(False) | demo,
        repetition=pl.col("repetition").cast(pl.Int32),
        sets=_set_names(rows),
    )
    return _with_grids(rows.select(*ANNOTATION_COLUMNS, *dataset.scale_columns, *dataset.kept_cells), dataset)


def _set_names(rows: pl.DataFrame) -> pl.Series:
    """The sets that hold each row. Rows share a few combinations, so each list is made once."""
    bits = (pl.col(name).cast(pl.UInt16) * 2**bit for bit, name in enumerate(SETS))
    marks = rows.select(*SETS, combination=pl.sum_horizontal(bits))
    names = pl.concat_list(pl.when(name).then(pl.lit(name)) for name in SETS).list.drop_nulls()
    return looked_up(marks.unique("combination").select("combination", sets=names), marks["combination"])["sets"]


def parquet_bytes(table: pl.DataFrame) -> memoryview:
    # In one piece, or the bytes would depend on how the database happened to deliver the rows.
    data = io.BytesIO()
    table.rechunk().write_parquet(data, row_group_size=ROWS_PER_GROUP, compression_level=1)
    return data.getbuffer()


def _write_parquet(table: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(parquet_bytes(table))  # polars would report a full disk as "transport error"


def _with_grids(answers: pl.DataFrame, dataset: Dataset) -> pl.LazyFrame:
    """Unpack the grids and the anchors' votes, which are stored as bytes and as text."""
    full_names = dataset.full_names

    def names(packed: pl.Series) -> pl.Series:
        ids, sizes = unpacked(packed, "<i4")
        return as_lists(full_names.gather(ids), sizes)

    def ranks(packed: pl.Series) -> pl.Series:
        values, sizes = unpacked(packed, "u1")
        return as_lists(values.cast(pl.Int16), sizes)

    shown = pl.col("anchor_sign") != 0  # a first-impression study has no anchor
    votes = pl.col("anchor_emotions").str.split(",").cast(pl.List(pl.Int32))
    # An anchor has no count for a label that was added after its study opened.
    counts = [
        pl.col("anchor_emotions").list.get(label.number, null_on_oob=True).alias(label.column)
        for label in dataset.setup.labels
    ]
    return (
        answers.lazy()
        .with_columns(
            votes,
            pl.col("candidates").map_batches(names, pl.List(pl.String), is_elementwise=True),
            pl.col("candidate_ranks").map_batches(ranks, pl.List(pl.Int16), is_elementwise=True),
        )
        .with_columns(
            anchor_sign=pl.when(shown).then("anchor_sign"), anchor_emotions=pl.when(shown).then(pl.struct(counts))
        )
    )


def referenced(dataset: Dataset) -> pl.DataFrame:
    """The paintings that are annotated, or were an anchor or a candidate."""
    shown = np.unique(np.frombuffer(b"".join(dataset.answers["candidates"]), "<i4"))
    ids = pl.concat(
        [*dataset.annotations.select("painting_id", "anchor_id"), dataset.answers["anchor_id"], pl.Series(shown)]
    )
    return dataset.paintings.filter(pl.col("painting_id").is_in(ids.unique().drop_nulls().implode()))


def painting_table(dataset: Dataset) -> pl.DataFrame:
    """One row for each `referenced` painting, in that order, with every metadata column."""

    def safe(column: str) -> pl.Expr:
        return pl.col(column).str.replace_all(r"[/\\\x00-\x1f]|^\.+$", "_")

    paintings, pictured = referenced(dataset), pl.col("digest") != ""
    own = paintings.with_columns(
        duplicate_group=pl.col("group"),
        file_name=pl.format("{}/{}.jpg", safe("art_style"), safe("painting")),
        width=pl.when(pictured).then("width"),
        height=pl.when(pictured).then("height"),
    )
    return own.select(*PAINTING_COLUMNS, *(column.gather(paintings["painting_id"]) for column in dataset.metadata))
