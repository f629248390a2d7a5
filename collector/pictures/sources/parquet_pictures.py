"""A Parquet file with pictures inside, or a folder of such shards."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import polars as pl

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.core.storage import sha256_of
from collector.pictures.metadata import SHEET_LAYOUT
from collector.pictures.names import PICTURE_SUFFIXES, without_suffix
from collector.pictures.sources import parquet_shards as shards
from collector.pictures.sources.base import Opener, PictureSource
from collector.pictures.sources.file_tree import Entry
from collector.pictures.sources.folder import walk
from collector.pictures.sources.listing import Listing, PictureFile
from collector.pictures.sources.rows import Row, list_rows, read_rows, style_from_name
from collector.tables.layout import columns_error, plain
from collector.tables.reading import PARQUET
from collector.tables.unpacking import first_bytes

SUFFIXES = (".parquet", ".pq")


class Shard(NamedTuple):
    path: Path
    name: str
    column: str
    digest: str


class Place(NamedTuple):
    shard: Shard
    row: int

    @property
    def numbered_name(self) -> str:
        """A name that stays the same whichever of the other shards are imported."""
        return f"{self.shard.name}-{self.row:05}"


class ParquetPictures(PictureSource):
    @staticmethod
    def recognises(path: Path) -> bool:
        if path.is_file():
            return first_bytes(path).startswith(PARQUET) and _has_pictures(path)
        # A dataset's card may come with a picture or two, while a folder of pictures may hold a Parquet table.
        entries = list(walk(path, Listing())) if path.is_dir() else []
        found = _shard_entries(entries)
        pictures = sum(entry.parts[-1].lower().endswith(PICTURE_SUFFIXES) for entry in entries)
        rows = (_rows_with_pictures(Path(entry.place)) for entry in found)
        return sum(rows) > pictures

    def list_pictures(self, progress: Progress) -> Listing:
        entries = _shard_entries(walk(self.path, Listing())) if self.path.is_dir() else []
        entries = entries or [Entry((self.path.name,), self.path, "")]
        stems = Counter(entry.parts[-1] for entry in entries)
        self.places: list[Place] = []
        frames, left_out, self.has_classes = [], Listing(), False
        for done, entry in enumerate(entries):
            progress("Reading Parquet files", done, len(entries))
            # The Hub's own conversions are train/0000.parquet and test/0000.parquet.
            is_vague = stems[entry.parts[-1]] > 1 or entry.parts[-1][0].isdecimal()
            name = "-".join(entry.parts if is_vague else entry.parts[-1:]).rpartition(".")[0] or entry.parts[-1]
            try:
                frames.append(self._read_shard(Path(entry.place), name))
            except shards.DAMAGE as error:
                left_out.skip("/".join(entry.parts), f"cannot be read ({str(error).splitlines()[0]})")
            except LookupError:
                left_out.ignored.append("/".join(entry.parts))
        if not frames:
            raise InputError(f"{self.name} cannot be read: {left_out.skipped[0]['reason']}")
        listing = self._list(frames)
        listing.skipped += left_out.skipped
        listing.ignored += left_out.ignored
        return listing

    def _read_shard(self, path: Path, name: str) -> pl.DataFrame:
        """Note where the shard's pictures are, and return its other columns and `file_name`."""
        with shards.open_shard(path) as file:
            candidates = shards.picture_columns(file.schema_arrow)
            column = candidates[0]
            if wanted := next((theirs for ours, theirs in self.options.columns if plain(ours) == "image"), ""):
                if wanted not in candidates:
                    raise columns_error(f"{path.name} has pictures in {' and '.join(candidates)}, and not in {wanted}.")
                column = wanted
            self.picture_columns = sorted(candidates, key=lambda name: name != column)
            frame, paths = shards.read_metadata(file), shards.read_paths(file, column)
            self.has_classes |= "label" in shards.class_names(file.schema_arrow)
        shard = Shard(path, name, column, sha256_of(path)[:24])
        self.places += [Place(shard, row) for row in range(len(paths))]
        if "file_name" in SHEET_LAYOUT.locate(frame.columns):
            return frame
        names = pl.Series("file_name", [PurePosixPath(each.replace("\\", "/")).name for each in paths], pl.String)
        return pl.DataFrame([names, *frame.get_columns()])

    def _list(self, frames: list[pl.DataFrame]) -> Listing:
        path = self.workspace.scratch / f"{style_from_name(self.path)}.parquet"
        try:
            pl.concat(frames, how="diagonal_relaxed").write_parquet(path)
        except pl.exceptions.PolarsError:
            raise InputError(f"The files in {self.name} have unlike columns. Import each by itself.") from None
        layout = replace(SHEET_LAYOUT, keeps_blank_rows=True)
        if self.has_classes:  # what would be the folder's name in the imagefolder layout
            layout = replace(layout, columns={**layout.columns, "style": [*layout.columns["style"], "label"]})
        layout = layout.mapped(pair for pair in self.options.columns if plain(pair[0]) != "image")
        table = read_rows(self, path, layout, picture_columns=self.picture_columns)
        table.unused_columns += self.picture_columns[1:]
        folder = self.path.absolute()
        style = style_from_name(folder.parent if folder.name == "data" else folder)
        return list_rows(self, table, self._locate, lambda line: style)

    def _locate(self, picture: PictureFile, row: Row) -> bool:
        picture.place = place = self.places[picture.line - 1]
        picture.stamp = f"{place.shard.digest}:{place.shard.column[:12]}:{place.row}"
        picture.label = f"{place.shard.path.name} row {place.row}"
        # The names that Hugging Face keeps have lost their folders, so they may repeat.
        picture.names, picture.may_replace = (picture.name, without_suffix(place.numbered_name)), False
        return True

    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        by_shard: dict[Shard, dict[int, PictureFile]] = defaultdict(dict)
        for picture in pictures:
            by_shard[picture.place.shard][picture.place.row] = picture
        for shard, by_row in by_shard.items():
            with shards.open_shard(shard.path) as file:
                for row, data in shards.read_pictures(file, shard.column, by_row.keys()):
                    yield by_row[row], partial(_opened, data)


def _opened(data: Any) -> IO[bytes]:
    if isinstance(data, Exception):
        raise InputError(f"cannot be read ({str(data).splitlines()[0]})")
    if not data:
        raise InputError("the row holds no picture")
    return io.BytesIO(data)


def _shard_entries(entries: Iterator[Entry] | list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.parts[-1].lower().endswith(SUFFIXES)]


def _has_pictures(path: Path) -> bool:
    return _rows_with_pictures(path) > 0


def _rows_with_pictures(path: Path) -> int:
    try:
        with shards.open_shard(path) as file:
            return file.metadata.num_rows if shards.picture_columns(file.schema_arrow) else 0
    except shards.DAMAGE:
        return 0
