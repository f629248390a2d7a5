"""Writes the pictures as a zipped image folder with its metadata."""

from pathlib import Path
from zipfile import ZipFile, ZipInfo

import polars as pl
from django.core.files.storage import default_storage

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.pictures.renditions import LARGE, is_whole
from collector.releases.dataset import Dataset
from collector.releases.tables import painting_table, referenced

PACKED = (pl.col("digest") != "") & ~pl.col("hidden")


def write_pictures(dataset: Dataset, folder: Path, progress: Progress) -> None:
    paintings = referenced(dataset)
    table = painting_table(dataset).filter(paintings.select(PACKED).to_series())
    digests = paintings.filter(PACKED)["digest"]
    # A bare ZipInfo has a fixed date, so the same pictures give the same archive.
    with ZipFile(folder / "pictures.zip", "w") as archive:
        archive.writestr(_entry("metadata.jsonl"), table.write_ndjson())
        for done, (name, digest) in enumerate(zip(table["file_name"], digests, strict=True), 1):
            with default_storage.open(LARGE.path(digest)) as picture:
                data = picture.read()
            if not is_whole(data):
                raise InputError(
                    f"The stored picture {name} is damaged. Mend it from its original, or hide it.",
                    by_command="Mend it with import_paintings --mend.",
                )
            archive.writestr(_entry(name), data)
            progress("Packing pictures", done, table.height)


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)
    entry.external_attr = 0o644 << 16
    return entry
