"""The full tables as Parquet and JSON Lines, with the files of each split and named set."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from collector.models import Source
from collector.releases.dataset import NO_IMAGE, Dataset
from collector.releases.sets import SETS
from collector.releases.splits import SPLITS

# Every column of the annotations table, in order, with what the datasheet and Croissant say of it.
ANNOTATION_COLUMNS = {
    "id": "The row's number in this release",
    "art_style": "The painting's style",
    "painting": "Its name",
    "emotion": "The key of a label",
    "utterance": "The explanation; empty for a vote with no text",
    "language": "As imported, or the language of the page",
    "version": "new for a contrastive row, old for a first impression",
    "repetition": "The painting's rows in this version and language",
    "split": "train, val, test or test_40",
    "sets": "The named sets that hold the row",
    "source": "The imported file, or empty for a collected row",
    "synthetic": "Whether the row comes from a demonstration",
    "anchor_art_style": "The anchor's style",
    "anchor_painting": "The anchor's name",
    "anchor_sign": "1 if the anchor was shown as positive, -1 if negative",
    "anchor_emotions": "The anchor's votes, as shown",
    "candidates": "The grid as style/name, in the order shown",
    "candidate_ranks": "Each candidate's rank among the anchor's neighbours, from 1",
    "choice_position": "The choice's place in the grid, from 1",
    "choice_rank": "The choice's rank among the neighbours, from 1",
    "study": "The study that collected the row",
    "participant": "A random pseudonym, the same in every release",
    "seconds": "The time that the task took; empty if the server's clock was set back meanwhile",
    "device": "desktop, tablet or phone",
    "surplus": "Whether it came after its place had gone, beyond the anchor's limit",
    "review": "accepted or unreviewed",
}
CAPTION_COLUMNS = ["id", "art_style", "painting", "emotion", "utterance", "language", "version"]
CAPTION_COLUMNS += ["split", "anchor_art_style", "anchor_painting"]
TASK_COLUMNS = list(ANNOTATION_COLUMNS)[list(ANNOTATION_COLUMNS).index("anchor_sign") :]
ROWS_PER_GROUP = 50_000


def write_tables(dataset: Dataset, folder: Path, *, demo: bool) -> None:
    answers = _with_grids(dataset)
    sources = Source.objects.filter(of_pictures=False)
    origin = pl.DataFrame(
        list(sources.values_list("pk", "name", "synthetic")),
        {"source_id": pl.Int32, "source": pl.String, "synthetic": pl.Boolean},
        orient="row",
    )
    annotations = (
        dataset.rows.join(
            answers.select("assignment_id", *TASK_COLUMNS), on="assignment_id", how="left", maintain_order="left"
        )
        .join(origin, on="source_id", how="left", maintain_order="left")
        .with_columns(
            synthetic=pl.col("synthetic").fill_null(False) | demo,
            repetition=pl.col("repetition").cast(pl.Int32),
            sets=pl.concat_list(pl.when(name).then(pl.lit(name)) for name in SETS).list.drop_nulls(),
        )
        .select(*ANNOTATION_COLUMNS)
    )
    no_image = dataset.named(
        answers.filter(pl.col("status").is_in(NO_IMAGE)), anchor_id="anchor_", choice_id="considered_"
    ).select(
        pl.col("status").alias("reason"),
        "anchor_art_style",
        "anchor_painting",
        "considered_art_style",
        "considered_painting",
        "language",
        *TASK_COLUMNS,
        synthetic=pl.lit(demo),
    )
    for name, table in (("annotations", annotations), ("no_image", no_image), ("paintings", painting_table(dataset))):
        _write_parquet(table, folder / f"{name}.parquet")
        table.lazy().sink_ndjson(folder / f"{name}.jsonl")
    for split in SPLITS:
        _write_parquet(annotations.filter(split=split), folder / "splits" / f"{split}.parquet")
    for name in SETS:
        _write_parquet(dataset.rows.select(pl.col(CAPTION_COLUMNS).filter(name)), folder / "sets" / f"{name}.parquet")


def _write_parquet(table: pl.DataFrame, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    # In one piece, or the bytes would depend on how the database happened to deliver the rows.
    data = io.BytesIO()
    table.rechunk().write_parquet(data, row_group_size=ROWS_PER_GROUP, compression_level=1)
    path.write_bytes(data.getbuffer())  # polars would report a full disk as "transport error"


def _with_grids(dataset: Dataset) -> pl.DataFrame:
    answers, names = dataset.answers, dataset.names
    full_names = names["art_style"] + "/" + names["painting"]
    flat = pl.DataFrame(
        {
            "assignment_id": np.repeat(
                answers["assignment_id"].to_numpy(), answers["candidate_ranks"].bin.size().to_numpy()
            ),
            "candidates": full_names.gather(np.frombuffer(b"".join(answers["candidates"]), "<i4")),
            "candidate_ranks": np.frombuffer(b"".join(answers["candidate_ranks"]), np.uint8).astype(np.int16),
        }
    )
    shown = pl.col("anchor_sign") != 0  # a first-impression study has no anchor
    votes = pl.col("anchor_votes").str.split(",").cast(pl.List(pl.Int32))
    # An anchor has no count for a label that was added after its study opened.
    by_label = pl.struct(votes.list.get(label.number, null_on_oob=True).alias(label.column) for label in dataset.labels)
    return (
        answers.drop("candidates", "candidate_ranks")
        .join(flat.group_by("assignment_id").agg(pl.all()), on="assignment_id", how="left", maintain_order="left")
        .with_columns(
            anchor_sign=pl.when(shown).then("anchor_sign"),
            anchor_emotions=pl.when(shown).then(by_label),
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
    def safe(column: str) -> pl.Expr:
        return pl.col(column).str.replace_all(r"[/\\\x00-\x1f]|^\.+$", "_")

    pictured = pl.col("digest") != ""
    return referenced(dataset).select(
        "art_style",
        "painting",
        "split",
        duplicate_group=pl.col("group"),
        file_name=pl.format("{}/{}.jpg", safe("art_style"), safe("painting")),
        width=pl.when(pictured).then("width"),
        height=pl.when(pictured).then("height"),
        title=pl.col("title"),
        artist=pl.col("artist"),
        rights=pl.col("rights"),
        hidden=pl.col("hidden"),
    )
