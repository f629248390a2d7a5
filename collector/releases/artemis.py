"""The ArtEmis CSV files, with every text exactly as it is held, and one CSV that is safe in a spreadsheet."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from collector.releases.dataset import NO_IMAGE, VERSION, Dataset
from collector.spreadsheets import defused_columns

V1_COLUMNS = ["art_style", "painting", "emotion", "utterance", "repetition"]
V2_COLUMNS = ["emotion", "utterance", "art_style", "painting", "anchor_art_style", "anchor_painting", "repetition"]


def _by_language(dataset: Dataset, folder: Path) -> Iterator[tuple[pl.LazyFrame, Path]]:
    """The files have no language column, so each language but English gets a folder of its own."""
    named = dataset.named(dataset.annotations, painting_id="", anchor_id="anchor_")
    # An empty text is written as an empty cell, as in the published files, and not as "".
    rows = named.lazy().with_columns(VERSION, pl.col("utterance").replace("", None))
    for language in sorted({"en", *dataset.annotations["language"].unique()}):
        target = folder if language == "en" else folder / "languages" / language
        target.mkdir(parents=True, exist_ok=True)
        yield rows.filter(pl.col("language") == language), target


def write_combined(dataset: Dataset, folder: Path) -> None:
    for rows, target in _by_language(dataset, folder):
        rows.select(*V2_COLUMNS, "version").sink_csv(target / "combined_artemis.csv")


def write_versions(dataset: Dataset, folder: Path) -> None:
    for rows, target in _by_language(dataset, folder):
        rows.filter(~pl.col("contrastive")).select(V1_COLUMNS).sink_csv(target / "artemis_dataset_release_v0.csv")
        rows.filter("contrastive").select(V2_COLUMNS).sink_csv(target / "Contrastive.csv")
    dataset.named(dataset.answers_ending(*NO_IMAGE), anchor_id="anchor_", choice_id="considered_").select(
        "anchor_art_style", "anchor_painting", "anchor_sign", pl.col("status").alias("reason"),
        "considered_art_style", "considered_painting", "study", "participant",
    ).write_csv(folder / "no_image_available.csv")  # fmt: skip


def write_spreadsheet(dataset: Dataset, folder: Path) -> None:
    """An apostrophe goes before anything that could start a formula. The BOM tells Excel that it is UTF-8."""
    rows = dataset.rows.lazy().select(*V2_COLUMNS, "version", "language", "split").with_columns(defused_columns())
    rows.sink_csv(folder / "combined_for_spreadsheets.csv", include_bom=True, quote_style="non_numeric")
