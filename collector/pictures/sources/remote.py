"""What the sources that download their pictures share."""

import hashlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from collector.core.errors import InputError
from collector.fetching.downloader import Limits
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.listing import PictureFile

MOST_BYTES, MOST_SECONDS = 100 * 2**20, 120
ACCEPT = "image/jpeg,image/*;q=0.9,*/*;q=0.1"


class RemoteSource(PictureSource):
    is_remote = True

    def address_of(self, picture: PictureFile) -> str:
        return picture.place

    async def download(self, picture: PictureFile) -> IO[bytes]:
        return await self.get_picture(self.address_of(picture))

    async def get_picture(self, address: str) -> IO[bytes]:
        return await self.workspace.downloader.get(address, Limits(MOST_BYTES, MOST_SECONDS, ACCEPT))

    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        for picture, outcome in self.workspace.downloader.each(pictures, self.address_of, self.download):
            yield picture, partial(_opened, outcome)


def stamp_of(address: str) -> str:
    """An address is taken to keep its picture, so that a second import asks the host only for what is missing."""
    return f"web:{hashlib.sha256(address.encode(errors='replace')).hexdigest()[:32]}"


def _opened(outcome: IO[bytes] | InputError) -> IO[bytes]:
    if isinstance(outcome, InputError):
        raise outcome
    if outcome.read(1000).lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype html", b"<html")):
        outcome.close()
        raise InputError("it is a web page, and not a picture")
    return outcome
