"""A folder of picture files. It is only read."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.file_tree import Entry, is_clutter, list_tree
from collector.pictures.sources.listing import Listing, PictureFile


class Folder(PictureSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        return path.is_dir()

    def list_pictures(self, progress: Progress) -> Listing:
        listing, root = Listing(), Path(os.path.abspath(self.path))  # noqa: PTH100 (resolve() would rename a link)
        return list_tree(self, root, walk(root, listing), listing, lambda entry: Path(entry.place))

    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        return ((picture, partial(_open, Path(picture.place))) for picture in pictures)


def walk(
    folder: Path, listing: Listing, parts: tuple[str, ...] = (), above: frozenset[Path] = frozenset()
) -> Iterator[Entry]:
    if (real := folder.resolve()) in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        listing.skip(folder, error.strerror or "cannot be read")
        return
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            yield from walk(Path(entry.path), listing, (*parts, entry.name), above | {real})
        else:
            yield Entry((*parts, entry.name), entry.path, _stamp(entry))


def _stamp(entry: os.DirEntry[str]) -> str:
    try:
        status = entry.stat()
    except OSError:  # opening it will say why
        return "unreadable"
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns % 10**12}"


def _open(path: Path) -> IO[bytes]:
    path.stat()  # for its error, if the file has gone
    if not path.is_file():
        raise InputError("not an ordinary file")
    return path.open("rb")
