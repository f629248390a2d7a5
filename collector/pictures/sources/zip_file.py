"""A zip file of pictures. It is read in place, and nothing in it chooses where a file is written."""

import re
import stat
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import ZipFile, ZipInfo

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.pictures import decoding
from collector.pictures.names import PICTURE_SUFFIXES
from collector.pictures.sources import zip_members
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.file_tree import Entry, is_clutter, list_tree
from collector.pictures.sources.listing import Listing, PictureFile
from collector.tables import limits
from collector.tables.unpacking import UNPACKING_ERRORS, ZIP, first_bytes, holds_one_table

MOST_GROWTH, HARMLESS_BYTES = 100, 2**28
MOST_BYTES_IN_MEMORY = 16 * 2**20
ESCAPES = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
DAMAGE = (*UNPACKING_ERRORS, ValueError, OverflowError)


class Zip(PictureSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        is_zip = path.is_file() and (first_bytes(path).startswith(ZIP) or path.suffix.lower() == ".zip")
        return is_zip and not holds_one_table(path, unless_beside=PICTURE_SUFFIXES)

    def list_pictures(self, progress: Progress) -> Listing:
        try:
            self.archive = self.workspace.enter_context(ZipFile(self.path))
        except DAMAGE:
            raise InputError(f"{self.name} is not a whole zip file. It may be damaged or cut short.") from None
        listing = Listing()
        try:
            entries = list(self._entries(listing))
        except InputError as error:
            raise error.about(self.name) from None
        list_tree(self, PurePath("/", self.path.stem), entries, listing, self._unpacked_table)
        for picture in listing.pictures:
            # A browser renames a second download, which would otherwise give loose pictures another style.
            picture.follows_stamp = len(picture.path.parts) == 3
            picture.may_replace = not picture.follows_stamp or bool(self.options.style)
        return listing

    def _entries(self, listing: Listing) -> Iterator[Entry]:
        members = self.archive.infolist()
        zip_members.mend_offsets(members)
        unpacked = sum(member.file_size for member in members)
        if unpacked > max(HARMLESS_BYTES, MOST_GROWTH * self.path.stat().st_size):
            raise InputError(f"It would unpack to over {MOST_GROWTH} times its size, which pictures do not.")
        names = zip_members.names_of(members, self.options.name_encoding)
        for name, member in sorted(zip(names, members, strict=True), key=lambda pair: pair[0].split("/")):
            if name.endswith("/"):
                continue
            if ESCAPES.search(name):
                raise InputError(f"The path {name[:100]} leads out of the zip file. Nothing was imported.")
            if member.flag_bits & zip_members.ENCRYPTED:
                raise InputError("It has a password. Zip the pictures again without one.")
            parts = tuple(part for part in name.split("/") if part not in ("", "."))
            if stat.S_ISLNK(member.external_attr >> 16):
                listing.skip(f"{self.name}/{name}", "it is a link, and not a file")
            elif parts and not any(map(is_clutter, parts)):
                yield Entry(parts, member, f"zip:{member.file_size}:{member.CRC}")

    def _unpacked_table(self, entry: Entry) -> Path:
        limits.check_size(entry.place.file_size)
        path = self.workspace.scratch / str(entry.place.header_offset) / entry.parts[-1]
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as file:
            try:
                self._copy(entry.place, file)
            except InputError as error:
                raise error.about(f"{self.name}/{'/'.join(entry.parts)}") from None
        return path

    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        return ((picture, partial(self._open, picture.place)) for picture in pictures)

    def _open(self, member: ZipInfo) -> IO[bytes]:
        decoding.check_file_size(member.file_size)
        file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115 (the caller closes it)
        self._copy(member, file)
        return file

    def _copy(self, member: ZipInfo, file: IO[bytes]) -> None:
        for chunk in self._chunks(member):
            file.write(chunk)

    def _chunks(self, member: ZipInfo) -> Iterator[bytes]:
        """Apart from the writing, so that a full disk is not taken for a damaged member."""
        try:
            yield from zip_members.chunks_of(self.archive, member)
        except DAMAGE as error:
            raise InputError(f"it cannot be unpacked ({error})") from None
