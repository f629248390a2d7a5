"""The pictures that are stored already, for an import that brings only their metadata."""

from collections.abc import Iterator
from pathlib import Path, PurePath

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.models import Painting
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.listing import Listing, PictureFile


class StoredPictures(PictureSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        return False

    def list_pictures(self, progress: Progress) -> Listing:
        listing = Listing()
        for key, style, name, stamp in Painting.objects.exclude(digest="").values_list(
            "key", "art_style", "name", "file_stamp"
        ):
            listing.by_key[key] = PictureFile(PurePath("/", style, name), style, name, key, stamp=stamp)
        if not listing.by_key:
            raise InputError("There are no pictures yet for this table to describe. Import them with it.")
        return listing

    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        raise InputError("Stored copies can be made again only from the pictures' source.")
