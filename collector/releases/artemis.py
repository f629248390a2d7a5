"""The ArtEmis CSV files, with every text exactly as it is held."""

from pathlib import Path

import polars as pl

from collector.models import Assignment
from collector.releases.dataset import Dataset

V1_COLUMNS = ["art_style", "painting", "emotion", "utterance", "repetition"]
V2_COLUMNS = [
    "emotion",
    "utterance",
    "art_style",
    "painting",
    "anchor_art_style",
    "anchor_painting",
    "repetition",
]
VERSION = pl.when("contrastive").then(pl.lit("new")).otherwise(pl.lit("old")).alias("version")
NO_IMAGE = (Assignment.Status.NO_IMAGE, Assignment.Status.NOT_FELT)


def artemis_rows(dataset: Dataset) -> pl.DataFrame:
    return dataset.named(dataset.annotations, painting_id="", anchor_id="anchor_").with_columns(
        VERSION, repetition=pl.len().over("painting_id", "contrastive", "language")
    )


def write_artemis(dataset: Dataset, folder: Path) -> None:
    """The files have no language column, so each language but English gets a folder of its own."""
    # An empty text is written as an empty cell, as in the published files, and not as "".
    rows = artemis_rows(dataset).lazy().with_columns(pl.col("utterance").replace("", None))
    for language in sorted({"en", *dataset.annotations["language"].unique()}):
        target = folder if language == "en" else folder / "languages" / language
        target.mkdir(parents=True, exist_ok=True)
        own = rows.filter(pl.col("language") == language)
        own.filter(~pl.col("contrastive")).select(V1_COLUMNS).sink_csv(target / "artemis_dataset_release_v0.csv")
        own.filter("contrastive").select(V2_COLUMNS).sink_csv(target / "Contrastive.csv")
        own.select(*V2_COLUMNS, "version").sink_csv(target / "combined_artemis.csv")

    dataset.named(dataset.answers(*NO_IMAGE), anchor_id="anchor_", choice_id="considered_").select(
        "anchor_art_style", "anchor_painting", "anchor_sign", pl.col("status").alias("reason"),
        "considered_art_style", "considered_painting", "study", "participant",
    ).write_csv(folder / "no_image_available.csv")  # fmt: skip
