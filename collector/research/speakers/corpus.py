"""A named set of a release, as captions of this installation's paintings."""

import io

import numpy as np
import polars as pl
import torch
from django.core.files.storage import default_storage

from collector.catalog.names import aliases
from collector.collecting.words import words
from collector.emotions import BY_LABEL
from collector.errors import InputError
from collector.frames import read_frame
from collector.models import Release
from collector.progress import Progress, silent
from collector.research.extraction import load_features
from collector.research.features import coarse


def load_set(release: Release, name: str, language: str) -> pl.DataFrame:
    """`painting`, `emotion`, `version` and tokenised `text`, for the rows whose picture is here."""
    if release.retracted_at:
        raise InputError(f"{release} has been retracted.")
    with default_storage.open(f"{release.folder}/sets/{name}.parquet") as file:
        rows = pl.read_parquet(io.BytesIO(file.read())).filter(language=language)
    paintings = read_frame(
        "SELECT id, key FROM collector_painting WHERE id IN (SELECT painting_id FROM collector_embedding)",
        {"painting": pl.Int32, "key": pl.String},
    )
    rows = rows.select(
        "version",
        key=pl.format("{}/{}", "art_style", "painting").str.normalize("NFC").replace(aliases()),
        emotion=pl.col("emotion").replace_strict(
            {label: int(each) for label, each in BY_LABEL.items()}, return_dtype=pl.Int64
        ),
        text=pl.Series([" ".join(words(text)) for text in rows["utterance"]], dtype=pl.String),
    )
    return rows.filter(pl.col("text") != "").join(paintings, on="key", maintain_order="left").drop("key")


def picture_features(painting_ids: list[int], progress: Progress = silent) -> torch.Tensor:
    """For each painting, its embedding and then its 4×4 cells."""
    whole, cells = load_features(painting_ids, coarse, progress)
    return torch.from_numpy(np.concatenate([whole[:, None].astype(np.float16), cells], 1))
