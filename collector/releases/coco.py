"""Writes COCO captions JSON, one file for each split. Rows without text are left out."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from collector.releases.columns import PAINTING_COLUMNS
from collector.releases.dataset import Dataset
from collector.releases.splits import SPLITS
from collector.releases.tables import painting_table


def write_coco(dataset: Dataset, folder: Path, *, licence: dict[str, Any]) -> None:
    (folder / "coco").mkdir()
    images = painting_table(dataset).select(*PAINTING_COLUMNS).with_row_index("image_id", 1)
    captions = dataset.rows.filter("has_text").join(
        images.select("art_style", "painting", "image_id"), on=["art_style", "painting"], maintain_order="left"
    )
    info = {"description": dataset.setup.say("Affective captions of paintings")}
    head = {"info": info, "licenses": [{"id": 1} | licence]}
    for split in SPLITS:
        own = captions.filter(split=split)
        pictures = images.join(own, on="image_id", how="semi", maintain_order="left")
        parts = {
            "images": pictures.select(
                pl.col("image_id").alias("id"), "file_name", pl.col("width", "height").fill_null(0)
            ),
            "annotations": own.select(
                "id", "image_id", pl.col("utterance").alias("caption"), "emotion", "version", "language"
            ),
        }
        with (folder / "coco" / f"captions_{split}.json").open("wb") as file:
            file.write(json.dumps(head).encode()[:-1])
            for name, table in parts.items():
                file.write(f', "{name}": '.encode())
                file.flush()
                table.write_json(file)
            file.write(b"}\n")
