"""What a source of pictures supplies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

from collector.core.progress import Progress
from collector.fetching.downloader import Downloader
from collector.pictures.sources.listing import Listing, PictureFile
from collector.pictures.sources.options import SourceOptions
from collector.tables.layout import Layout

Opener = Callable[[], IO[bytes]]  # called in another thread; an InputError or OSError skips the picture


class MappedTable(NamedTuple):
    """The table whose columns the user maps."""

    path: Path
    layout: Layout
    encoding: str
    picture_columns: Sequence[str] = ()  # of Parquet, with the one that is read first


class Workspace(ExitStack):
    """What sources keep open during one import."""

    def __init__(self, options: SourceOptions) -> None:
        super().__init__()
        self.options = options
        self.table: MappedTable | None = None

    @cached_property
    def scratch(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="diptych-")))

    @cached_property
    def downloader(self) -> Downloader:
        how = self.options
        return self.enter_context(Downloader(connections=how.connections, wait=how.wait, public_only=how.public_only))


class PictureSource(ABC):
    """A source only lists and opens pictures. Previews, progress, resuming, duplicates and undo are the import's."""

    is_remote = False  # a preview then opens only a few of its pictures

    def __init__(self, path: Path, name: str, workspace: Workspace) -> None:
        self.path, self.name, self.workspace, self.options = path, name, workspace, workspace.options

    @staticmethod
    @abstractmethod
    def recognises(path: Path) -> bool:
        """Whether the file or folder is of this kind, by a quick look."""

    @abstractmethod
    def list_pictures(self, progress: Progress) -> Listing:
        """Name every picture, and stamp it so that an unchanged one is not opened again."""

    @abstractmethod
    def open_pictures(self, pictures: list[PictureFile]) -> Iterator[tuple[PictureFile, Opener]]:
        """Yield each of these pictures once, in any order, and without reading far ahead."""
