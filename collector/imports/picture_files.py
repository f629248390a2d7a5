"""Brings a folder of picture files into the catalogue. The folder is only read."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.database import batched, bulk_step
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.core.storage import sha256_of
from collector.imports.change_log import ChangeLog
from collector.models import Detail, Embedding, Join, Painting, Tagging
from collector.pictures import decoding
from collector.pictures.metadata import OWN_COLUMNS, details_of
from collector.pictures.names import COMMON_SUFFIXES, PICTURE_SUFFIXES, aliases, painting_key, without_suffix
from collector.pictures.renditions import Rendition
from collector.pictures.replacing import Objection, PaintingsInUse, Stored, objection_to
from collector.pictures.tags import await_tags

# Archives and network drives leave these beside the pictures.
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}
SYSTEM_FILES = {"thumbs.db", "desktop.ini"}
NO_PICTURE: dict[str, Any] = {"digest": "", "file_stamp": "", "width": 0, "height": 0}
NO_DESCRIPTION = dict.fromkeys(OWN_COLUMNS, "")


@dataclass
class PictureFile:
    path: Path
    art_style: str
    name: str
    key: str
    depth: int = 1  # how many of the folders above it are inside the imported one, or the style's alone
    stamp: str = ""
    digest: str = ""
    size: tuple[int, int] | None = None
    problem: str = ""
    namesakes: list[Path] = field(default_factory=list)  # skipped, since they have its style and name
    objection: Objection | None = None  # to its replacing the stored picture, if anything depends on that
    held_back: dict[Rendition, bytes] = field(default_factory=dict)  # until that is known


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
    """List every picture below the folder. Its style is the name of the folder that holds it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found: dict[str, PictureFile] = {}
    known_as, root = aliases(), Path(os.path.abspath(folder))  # noqa: PTH100 (resolve() would rename a link)
    # Of a photograph's HEIC and JPEG, or a painting's GIF preview and its TIFF, the common format is taken.
    for path in sorted(_walk(root, report, set()), key=lambda path: path.suffix.lower() not in COMMON_SUFFIXES):
        art_style, name = path.parent.name.strip(), without_suffix(path.name)
        spelled = painting_key(art_style, name)
        key = known_as.get(spelled, spelled)
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            report.ignored.append(_shown(path))
        elif key != key.encode(errors="replace").decode():
            report.skip(path, "its name is not valid UTF-8; rename it")
        elif key in found:
            report.skip(path, f"{_shown(found[key].path)} has the same style and name{_if_joined(key)}")
            found[key].namesakes.append(path)
        else:
            found[key] = PictureFile(path, art_style, name, key, depth=max(1, len(path.parts) - len(root.parts) - 1))
    if not found and not report.skipped:
        raise InputError(f"{folder} holds no {decoding.FORMATS_IN_WORDS} files.")
    return list(found.values())


def _if_joined(key: str) -> str:
    if join := Join.objects.filter(painting__key=key).last():
        return f"; if {join.key} was joined to the wrong picture, undo that first"
    return ""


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


def store_pictures(
    pictures: list[PictureFile], report: PictureReport, log: ChangeLog | None, progress: Progress, *, mend: bool = False
) -> None:
    """Render and record the files that are new or changed; with no log, only look at them.

    Each batch stays if the run is interrupted.
    """
    pictured = Painting.objects.exclude(digest="").values_list("key", "file_stamp", "digest", "width", "height")
    known = {key: Stored("" if mend else stamp, digest, max(size)) for key, stamp, digest, *size in pictured}
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        done, in_use = 0, PaintingsInUse()
        for batch in batched(pictures, 64):
            list(pool.map(lambda picture: _render(picture, known.get(picture.key, Stored()), keep=bool(log)), batch))
            _vet_replacements([each for each in batch if each.objection], in_use, keep=bool(log))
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
            if touched and log:
                _record(touched, log)
            done += len(batch)
            progress("Reading pictures", done, len(pictures))


def _render(picture: PictureFile, stored: Stored, *, keep: bool) -> None:
    try:
        status = picture.path.stat()
        picture.stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns % 10**12}"
        if picture.stamp == stored.stamp:
            return
        if not picture.path.is_file():
            raise InputError("not an ordinary file")
        if status.st_size > decoding.MAX_FILE_BYTES:
            raise InputError(f"larger than the limit of {decoding.MAX_FILE_BYTES // 2**20} MB")
        picture.digest = sha256_of(picture.path)[:32]
        if picture.digest == stored.digest and stored.stamp:  # with no stamp, the stored copies are made again
            return
        size, renditions = decoding.render(picture.path)
        if picture.digest != stored.digest:
            picture.size = size
        if picture.size and stored.digest and (objection := objection_to(renditions, size, stored)):
            picture.objection, picture.held_back = objection, renditions
            return
    except OSError as error:
        picture.problem = error.strerror or "cannot be read"
    except InputError as error:
        picture.problem = str(error)
    else:
        if keep:
            _save(picture, renditions)


def _save(picture: PictureFile, renditions: dict[Rendition, bytes]) -> None:
    for rendition, data in renditions.items():
        default_storage.save(rendition.path(picture.digest), ContentFile(data))


def _vet_replacements(pictures: list[PictureFile], in_use: PaintingsInUse, *, keep: bool) -> None:
    taken = in_use.among([picture.key for picture in pictures])
    for picture in pictures:
        if picture.key in taken:
            cause = f"it is {picture.objection} {picture.key}, which has been annotated or shown"
            advice = _if_joined(picture.key) or "; to add it, give the file or its folder another name"
            picture.problem = cause + advice
        elif keep:
            _save(picture, picture.held_back)
        picture.held_back = {}  # which frees the memory


def _record(pictures: list[PictureFile], log: ChangeLog) -> None:
    rendered = [
        Painting(
            key=picture.key,
            art_style=picture.art_style,
            name=picture.name,
            digest=picture.digest,
            file_stamp=picture.stamp,
            width=picture.size[0],
            height=picture.size[1],
        )
        for picture in pictures
        if picture.size
    ]
    with bulk_step():
        held = Painting.objects.filter(key__in=[painting.key for painting in rendered])
        before = {row.pop("key"): row for row in held.values("key", *NO_PICTURE)}
        # The old picture's metadata would be wrong for the new one.
        replaced = held.filter(
            key__in=[picture.key for picture in pictures if picture.objection == Objection.DIFFERENT]
        )
        details = details_of(replaced.values_list("pk", flat=True))
        for row in replaced.values("pk", "key", *NO_DESCRIPTION):
            key, pk = row.pop("key"), row.pop("pk")
            before[key] |= row | {"details": details[pk]}
        Detail.objects.filter(painting__in=replaced).delete()
        replaced.update(**NO_DESCRIPTION)
        Tagging.objects.filter(painting__in=replaced, present=False).delete()  # staff cleared the old picture only
        Painting.objects.bulk_create(
            rendered,
            update_conflicts=True,
            unique_fields=["key"],
            update_fields=list(NO_PICTURE),
        )
        log.record({painting.pk: before.get(painting.key, NO_PICTURE) for painting in rendered})
        Embedding.objects.filter(painting__in=[painting.pk for painting in rendered]).delete()
        await_tags([painting.pk for painting in rendered])  # now, or an interrupted import would leave them showing
        for picture in pictures:
            if not picture.size:
                Painting.objects.filter(key=picture.key).update(file_stamp=picture.stamp)
