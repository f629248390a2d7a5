"""A IIIF manifest or collection. Each canvas is a picture, and its style is the collection that lists it."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

import polars as pl

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.fetching.addresses import without_secrets
from collector.fetching.downloader import Limits
from collector.fetching.hosts import TryLater
from collector.pictures.metadata import SHEET_LAYOUT
from collector.pictures.names import without_suffix
from collector.pictures.sources import iiif_documents as documents
from collector.pictures.sources.iiif_documents import Image, Node, id_of, text_of, type_of
from collector.pictures.sources.iiif_sizes import request_for
from collector.pictures.sources.listing import Listing, PictureFile
from collector.pictures.sources.remote import RemoteSource, stamp_of
from collector.pictures.sources.rows import Row, list_rows, read_rows, style_from_name
from collector.tables.extras import clean_text
from collector.tables.layout import plain

DOCUMENT = Limits(50 * 2**20, 120, "application/ld+json,application/json;q=0.9,*/*;q=0.1")
MOST_DOCUMENTS, MOST_CANVASES = 500_000, 2_000_000
IS_IIIF = re.compile(rb"iiif\.io\\?/api\\?/presentation|sc:(Manifest|Collection)")
LAYOUT = replace(
    SHEET_LAYOUT,
    columns={**SHEET_LAYOUT.columns, "artist": [*SHEET_LAYOUT.columns["artist"], "maker", "author"]},
)


class Listed(NamedTuple):
    node: Node
    style: str  # the label of the collection that lists it


class Iiif(RemoteSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(DOCUMENT.bytes + 1)
        if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") or not IS_IIIF.search(start):
            return False
        try:
            return len(start) > DOCUMENT.bytes or type_of(json.loads(start)) in ("Manifest", "Collection")
        except ValueError, RecursionError:
            return b'"@context"' in start[:1000]

    def list_pictures(self, progress: Progress) -> Listing:
        try:
            with self.path.open("rb") as file:
                top = _parsed(file)
        except InputError as error:
            raise error.about(self.name) from None
        self.unread = Listing()
        self.found: list[tuple[Image | None, str]] = []
        path = self.workspace.scratch / f"{style_from_name(self.path)}.jsonl"
        with path.open("w") as rows:
            for manifest, style in self._manifests(top, progress):
                rows.writelines(f"{json.dumps(row)}\n" for row in self._rows(manifest, style))
        if not self.found:
            causes = [f"  {item['file']}: {item['reason']}" for item in self.unread.skipped[:20]]
            raise InputError("\n".join([f"{self.name} has no canvas that can be read.", *causes]))
        table = read_rows(self, path, LAYOUT.mapped(self.options.columns))
        table.extra_cells = table.extra_cells.filter(pl.col("column") != "file_name (2)")  # our own, if it is not used
        table.extra_columns = [column for column in table.extra_columns if column != "file_name (2)"]
        listing = list_rows(self, table, self._locate, lambda line: self.found[line - 1][1])
        listing.skipped += self.unread.skipped
        return listing

    def _manifests(self, top: Node, progress: Progress) -> Iterator[Listed]:
        """Yield every manifest below the document, once, reading one level of collections at a time."""
        seen, read = {id_of(top)}, 0
        level: Iterator[Listed] | None = iter([Listed(top, _label(top) or style_from_name(self.path))])
        while level:
            below = []
            for node, style in level:
                read += 1
                progress("Reading manifests", read, max(read, len(seen)))
                if type_of(node) != "Collection":
                    yield Listed(node, style)
                    continue
                for member in documents.members(node):
                    if not id_of(member) or id_of(member) not in seen:
                        seen.add(id_of(member))
                        below.append(Listed(member, style if node.get("is_page") else _label(node) or style))
                if len(seen) > MOST_DOCUMENTS:
                    raise InputError(f"{self.name} lists more than the limit of {MOST_DOCUMENTS:,} documents.")
            level = self._whole(below) if below else None

    def _whole(self, listed: list[Listed]) -> Iterator[Listed]:
        """Yield the documents that these members refer to."""
        yield from (each for each in listed if documents.is_whole(each.node))
        references = [each for each in listed if not documents.is_whole(each.node)]
        downloads = self.workspace.downloader.each(
            references, lambda each: id_of(each.node), lambda each: self._document(id_of(each.node))
        )
        for (reference, style), document in downloads:
            if isinstance(document, InputError):
                self.unread.skip(without_secrets(id_of(reference)), str(document))
            elif type_of(document) not in ("Manifest", "Collection"):
                self.unread.skip(without_secrets(id_of(reference)), "it is not a IIIF manifest or collection")
            else:
                yield Listed(document | {"is_page": reference.get("is_page")}, style)

    async def _document(self, address: str) -> Node:
        with await self.workspace.downloader.get(address, DOCUMENT) as file:
            return _parsed(file)

    def _rows(self, manifest: Node, style: str) -> Iterator[dict[str, str]]:
        canvases = documents.canvases(manifest)
        for canvas in canvases:
            image = documents.image_on(canvas)
            self.found.append((image, style))
            if len(self.found) > MOST_CANVASES:
                raise InputError(f"{self.name} has more than the limit of {MOST_CANVASES:,} canvases.")
            labels = [text_of(part.get("label")) for part in ((manifest, canvas) if canvases[1:] else (manifest,))]
            row = {"file_name": _name(image) if image else "none", "title": ": ".join(filter(None, labels))[:2000]}
            described = documents.description(manifest, canvas)
            # The manifest's title is taken, and a second one is kept beside it.
            named = {
                f"{name} (metadata)" if plain(name) in ("title", "filename") else name: value
                for name, value in described.items()
                if value != row["title"] or plain(name) != "title"
            }
            yield {name: clean_text(value)[:100_000] for name, value in (row | _unrepeated(named)).items()}

    def _locate(self, picture: PictureFile, row: Row) -> bool:
        if not (image := self.found[picture.line - 1][0]):
            return False
        picture.place, picture.stamp = image, stamp_of(_identity(image))
        if picture.name != _name(image):  # the user's column names a whole manifest, and not each canvas
            picture.names = picture.name, f"{picture.name}-{_name(image)}".lstrip("-")
        picture.label = without_secrets(image.service or image.address)[:300]
        return True

    def address_of(self, picture: PictureFile) -> str:
        return picture.place.service or picture.place.address

    async def download(self, picture: PictureFile) -> IO[bytes]:
        image: Image = picture.place
        if image.service:
            try:
                return await self.get_picture(request_for(image, await self._document(f"{image.service}/info.json")))
            except InputError as error:
                # The manifest's own file stands in for a service that is missing, unless it shows something else.
                if isinstance(error, TryLater) or not image.address or (image.region, image.rotation) != ("full", "0"):
                    raise
        return await self.get_picture(image.address)


def _parsed(file: IO[bytes]) -> Node:
    data = file.read(DOCUMENT.bytes + 1)
    if len(data) > DOCUMENT.bytes:
        raise InputError(f"it is larger than the limit of {DOCUMENT.bytes // 2**20} MB")
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(data), dict):
            return document
    raise InputError("it is not valid JSON")


def _label(node: Node) -> str:
    return clean_text(text_of(node.get("label")))[:100].strip()


def _unrepeated(cells: dict[str, str]) -> dict[str, str]:
    """Join the cells whose headings differ only in case or punctuation, which a table would take for one column."""
    joined: dict[str, tuple[str, list[str]]] = {}
    for heading, value in cells.items():
        joined.setdefault(plain(heading), (heading, []))[1].append(value)
    return {heading: "; ".join(dict.fromkeys(values)) for heading, values in joined.values()}


def _identity(image: Image) -> str:
    return f"{image.service or image.address} {image.region} {image.rotation}"


def _name(image: Image) -> str:
    """Name a picture by its address, since labels repeat and change. The hash tells two hosts' `1.jpg` apart."""
    last = unquote(without_secrets(image.service or image.address).rstrip("/").rpartition("/")[2])
    readable = re.sub(r"[^\w.-]+", "_", without_suffix(last))[-60:].strip("._")
    return f"{readable}-{hashlib.sha256(_identity(image).encode(errors='replace')).hexdigest()[:8]}"
