"""A named set of a release, as captions of this installation's paintings. Imports no torch."""

import io

import polars as pl
from django.core.files.storage import default_storage

from collector.collecting.words import words
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.emotions import BY_LABEL
from collector.models import Release
from collector.pictures.names import aliases
from collector.releases.sets import SET_MEANINGS

FEWEST_CAPTIONS, FEWEST_TEST_PAINTINGS = 50, 5
SIZED_BY_NEW = ("new", "old_small", "combined", "old_large")


def _usable_rows(release: Release, name: str, language: str) -> pl.DataFrame:
    if release.retracted_at:
        raise InputError(f"{release} has been retracted.")
    with default_storage.open(f"{release.folder}/sets/{name}.parquet") as file:
        rows = pl.read_parquet(io.BytesIO(file.read())).filter(language=language)
    paintings = read_frame(
        "SELECT id, key FROM collector_painting WHERE id IN (SELECT painting_id FROM collector_embedding)",
        {"painting": pl.Int32, "key": pl.String},
    )
    rows = rows.filter(pl.col("utterance").str.contains(r"[\p{L}\p{N}]")).select(
        "version",
        "utterance",
        key=pl.format("{}/{}", "art_style", "painting").str.normalize("NFC").replace(aliases()),
        emotion=pl.col("emotion").replace_strict(
            {label: int(each) for label, each in BY_LABEL.items()}, return_dtype=pl.Int64
        ),
    )
    return rows.join(paintings, on="key", maintain_order="left").drop("key")


def load_set(release: Release, name: str, language: str) -> pl.DataFrame:
    """`painting`, `emotion`, `version` and tokenised `text`, for the rows whose picture is here."""
    rows = _usable_rows(release, name, language)
    texts = pl.Series([" ".join(words(text)) for text in rows["utterance"]], dtype=pl.String)
    return rows.drop("utterance").with_columns(text=texts).filter(pl.col("text") != "")


def check_training_set(release: Release, name: str, language: str) -> None:
    if (size := _usable_rows(release, name, language).height) < FEWEST_CAPTIONS:
        raise InputError(f"A speaker needs {FEWEST_CAPTIONS} captions; {_describe(release, name, language, size)}")


def check_test_set(release: Release, name: str, language: str) -> None:
    if (size := _usable_rows(release, name, language)["painting"].n_unique()) < FEWEST_TEST_PAINTINGS:
        raise InputError(f"Scoring needs {FEWEST_TEST_PAINTINGS} paintings; {_describe(release, name, language, size)}")


def _describe(release: Release, name: str, language: str, size: int) -> str:
    sizes, empty = release.manifest["sets"], f"the set {name} of release {release.number} is empty"
    if name in SIZED_BY_NEW and not sizes["new"]:
        return f"{empty}, since the release has no contrastive answers to train on."
    if not sizes[name]:
        return f"{empty}. It would hold: {SET_MEANINGS[name].lower()}."
    return f"the set {name} of release {release.number} has {size} whose picture is here, in the language {language}."
