"""Brings a folder of picture files into the catalogue. The folder is only read."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.catalog import decoding
from collector.catalog.names import PICTURE_SUFFIXES, painting_key, without_suffix
from collector.database import batched, bulk_step
from collector.errors import InputError
from collector.models import Embedding, Painting
from collector.progress import Progress

# Archives and network drives leave these beside the pictures.
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}
SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


@dataclass
class PictureFile:
    path: Path
    art_style: str
    name: str
    stamp: str = ""
    digest: str = ""
    size: tuple[int, int] | None = None
    problem: str = ""

    @property
    def key(self) -> str:
        return painting_key(self.art_style, self.name)


@dataclass
class PictureReport:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)

    def skip(self, path: Path, reason: str) -> None:
        self.skipped.append({"file": _shown(path), "reason": reason})


def find_pictures(folder: Path, report: PictureReport) -> list[PictureFile]:
    """Every picture below the folder. Its style is the name of the folder that holds it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found: dict[str, PictureFile] = {}
    for path in _walk(Path(os.path.abspath(folder)), report, set()):  # noqa: PTH100 (resolve() would rename a link)
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            report.ignored.append(_shown(path))
        elif (name := f"{path.parent.name}/{path.name}") != name.encode(errors="replace").decode():
            report.skip(path, "its name is not valid UTF-8; rename it")
        elif (picture := PictureFile(path, path.parent.name.strip(), without_suffix(path.name))).key in found:
            report.skip(path, f"{_shown(found[picture.key].path)} has the same style and name")
        else:
            found[picture.key] = picture
    if not found and not report.skipped:
        raise InputError(f"{folder} holds no JPEG, PNG, WebP or TIFF files.")
    return list(found.values())


def _walk(folder: Path, report: PictureReport, above: set[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        report.skip(folder, error.strerror or "cannot be read")
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in SYSTEM_FOLDERS or entry.name.lower() in SYSTEM_FILES:
            continue
        if entry.is_dir():
            yield from _walk(Path(entry.path), report, above | {real})
        else:
            yield Path(entry.path)


def _shown(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def store_pictures(pictures: list[PictureFile], report: PictureReport, progress: Progress) -> None:
    """Render and record the files that are new or changed. Each batch stays if the run is interrupted."""
    known = {
        key: (stamp, digest)
        for key, stamp, digest in Painting.objects.exclude(digest="").values_list("key", "file_stamp", "digest")
    }
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        done = 0
        for batch in batched(pictures, 64):
            list(pool.map(lambda picture: _render(picture, *known.get(picture.key, ("", ""))), batch))
            touched = []
            for picture in batch:
                if picture.problem:
                    report.skip(picture.path, picture.problem)
                    continue
                if not picture.size:
                    report.unchanged += 1
                elif picture.key in known:
                    report.changed += 1
                else:
                    report.added += 1
                if picture.digest:
                    touched.append(picture)
            if touched:
                _record(touched)
            done += len(batch)
            progress("Reading pictures", done, len(pictures))


def _render(picture: PictureFile, known_stamp: str, known_digest: str) -> None:
    try:
        status = picture.path.stat()
        picture.stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns % 10**12}"
        if picture.stamp == known_stamp:
            return
        if not picture.path.is_file():
            raise InputError("not an ordinary file")
        if status.st_size > decoding.MAX_FILE_BYTES:
            raise InputError(f"larger than the limit of {decoding.MAX_FILE_BYTES // 2**20} MB")
        with picture.path.open("rb") as file:
            picture.digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
        if picture.digest == known_digest:
            return
        picture.size, renditions = decoding.render(picture.path)
    except OSError as error:
        picture.problem = error.strerror or "cannot be read"
    except InputError as error:
        picture.problem = str(error)
    else:
        for rendition, data in renditions.items():
            default_storage.save(rendition.path(picture.digest), ContentFile(data))


def _record(pictures: list[PictureFile]) -> None:
    rendered = [
        Painting(
            key=picture.key, art_style=picture.art_style, name=picture.name, digest=picture.digest,
            file_stamp=picture.stamp, width=picture.size[0], height=picture.size[1],
        )
        for picture in pictures
        if picture.size
    ]  # fmt: skip
    with bulk_step():
        Painting.objects.bulk_create(
            rendered,
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=["digest", "file_stamp", "width", "height"],
        )
        Embedding.objects.filter(painting__in=[painting.pk for painting in rendered]).delete()
        for picture in pictures:
            if not picture.size:
                Painting.objects.filter(key=picture.key).update(file_stamp=picture.stamp)
