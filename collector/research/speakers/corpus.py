"""A named set of a release, as captions of this installation's paintings. Imports no torch."""

import io

import polars as pl
from django.core.files.storage import default_storage

from collector.collecting.words import words
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.labels.setup import current_labels
from collector.languages.codes import base_language
from collector.models import Painting, Release
from collector.pictures.names import aliases
from collector.releases.sets import SET_MEANINGS
from collector.research.messages import say

FEWEST_CAPTIONS, FEWEST_TEST_PAINTINGS = 50, 5
SIZED_BY_NEW = ("new", "old_small", "combined", "old_large")


def _is_in(tag: str, language: str) -> bool:
    """Whether the tag is this language, or one of its regions that shares its script."""
    return language in (tag, base_language(tag))


def _label_numbers(release: Release, keys: pl.Series) -> dict[str, int]:
    """Find the label of each key in a release. It may have been renamed since."""
    labels, numbers = current_labels(), {}
    for key in keys.unique():
        if (label := labels.find(key)) is None:
            raise InputError(f"{release} has the label {key}, which is not among this installation's: {labels}.")
        numbers[key] = label.number
    return numbers


def _usable_rows(release: Release, name: str, language: str) -> pl.DataFrame:
    if release.retracted_at:
        raise InputError(f"{release} has been retracted.")
    with default_storage.open(f"{release.folder}/sets/{name}.parquet") as file:
        rows = pl.read_parquet(io.BytesIO(file.read())).cast({"language": pl.String, "emotion": pl.String})
    rows = rows.filter(pl.col("language").is_in([tag for tag in rows["language"].unique() if _is_in(tag, language)]))
    paintings = read_frame(Painting.objects.filter(embedding__isnull=False), painting=("pk", pl.Int32), key=pl.String)
    rows = rows.filter(pl.col("utterance").str.contains(r"[\p{L}\p{N}]")).select(
        "version",
        "utterance",
        key=pl.format("{}/{}", "art_style", "painting").str.normalize("NFC").replace(aliases()),
        emotion=pl.col("emotion").replace_strict(_label_numbers(release, rows["emotion"])).cast(pl.Int64),
    )
    return rows.join(paintings, on="key", maintain_order="left").drop("key")


def load_set(release: Release, name: str, language: str) -> pl.DataFrame:
    """Read `painting`, `emotion`, `version` and tokenised `text`, for the set's rows whose picture is here."""
    rows = _usable_rows(release, name, language)
    texts = pl.Series([" ".join(words(text)) for text in rows["utterance"]], dtype=pl.String)
    return rows.drop("utterance").with_columns(text=texts).filter(pl.col("text") != "")


def check_training_set(release: Release, name: str, language: str) -> None:
    if (size := _usable_rows(release, name, language).height) < FEWEST_CAPTIONS:
        raise InputError(f"A speaker needs {FEWEST_CAPTIONS} captions; {_describe(release, name, language, size)}")


def check_test_set(release: Release, name: str, language: str) -> None:
    if (size := _usable_rows(release, name, language)["painting"].n_unique()) < FEWEST_TEST_PAINTINGS:
        needs = say(f"Scoring needs {FEWEST_TEST_PAINTINGS} paintings")
        raise InputError(f"{needs}; {_describe(release, name, language, size)}")


def _describe(release: Release, name: str, language: str, size: int) -> str:
    sizes, empty = release.manifest["sets"], f"the set {name} of release {release.number} is empty"
    if name in SIZED_BY_NEW and not sizes["new"]:
        return f"{empty}, since the release has no contrastive answers to train on."
    if not sizes[name]:
        return f"{empty}. It would hold: {say(SET_MEANINGS[name]).lower()}."
    return f"the set {name} of release {release.number} has {size} whose picture is here, in the language {language}."
