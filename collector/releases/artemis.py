"""Writes the CSV files. An apostrophe goes before anything that could run as a formula, and importing takes it off."""

from pathlib import Path

import polars as pl

from collector.core.spreadsheets import defused_columns
from collector.releases.columns import TYPING_COLUMNS
from collector.releases.dataset import NO_IMAGE, VERSION, Dataset
from collector.releases.frames import looked_up

ROWS_PER_WRITE = 30_000
V1_COLUMNS = ["art_style", "painting", "emotion", "utterance", "repetition"]
V2_COLUMNS = ["emotion", "utterance", "art_style", "painting", "anchor_art_style", "anchor_painting", "repetition"]


def _write(dataset: Dataset, folder: Path, name: str, columns: list[str], wanted: pl.Expr) -> None:
    """Write one file for each language. It has no language column, so all but English go in folders of their own."""
    for language in sorted({"en", *dataset.annotations["language"].unique()}):
        target = folder if language == "en" else folder / "languages" / language
        target.mkdir(parents=True, exist_ok=True)
        with (target / name).open("wb", buffering=0) as file:
            file.write(f"{','.join(columns)}\n".encode())
            for part in dataset.annotations.iter_slices(ROWS_PER_WRITE):
                rows = dataset.named(part.filter(wanted, language=language), painting_id="", anchor_id="anchor_")
                # An empty text is written as an empty cell, as in the published files, and not as "".
                rows = rows.with_columns(VERSION, pl.when(pl.col("utterance") != "").then("utterance"))
                defused_columns(rows.select(columns)).write_csv(file, include_header=False)


def write_combined(dataset: Dataset, folder: Path) -> None:
    _write(dataset, folder, "combined_artemis.csv", [*V2_COLUMNS, "version"], pl.lit(True))


def write_versions(dataset: Dataset, folder: Path) -> None:
    _write(dataset, folder, "artemis_dataset_release_v0.csv", V1_COLUMNS, ~pl.col("contrastive"))
    _write(dataset, folder, "Contrastive.csv", V2_COLUMNS, pl.col("contrastive"))
    no_image = dataset.named(dataset.answers_ending(*NO_IMAGE), anchor_id="anchor_", choice_id="considered_").select(
        "anchor_art_style",
        "anchor_painting",
        "anchor_sign",
        pl.col("status").alias("reason"),
        "considered_art_style",
        "considered_painting",
        "study",
        "participant",
    )
    defused_columns(no_image).write_csv(folder / "no_image_available.csv")


def write_spreadsheet(dataset: Dataset, folder: Path) -> None:
    """Write every language, with ratings, flags and kept columns, in one file. The BOM tells Excel that it is UTF-8."""
    columns = [*V2_COLUMNS, "version", "language", "split", *dataset.scale_columns, "date", "participant"]
    rows = defused_columns(dataset.rows.select(*columns, *dataset.kept_cells))
    answers = looked_up(dataset.answers.select("assignment_id", "review", "typing"), dataset.rows["assignment_id"])
    rows = rows.with_columns(answers["review"], dataset.rows["flags"].list.join(" "), dataset.rows["screened"])
    if answers["typing"].count():
        rows = rows.hstack(answers["typing"].struct.unnest().rename(TYPING_COLUMNS))
    rows.write_csv(folder / "combined_for_spreadsheets.csv", include_bom=True, quote_style="non_numeric")
