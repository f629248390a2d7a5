"""The jobs behind the imports of the console and the API, which read their files from storage."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings

from collector.annotations.file_rows import COLUMNS, REQUIRED
from collector.annotations.importing import import_annotations
from collector.core.database import exclusive
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.imports import uploads
from collector.imports.paintings import import_paintings
from collector.imports.previews import describe_table
from collector.imports.requests import SERVER_FILES, keeper_of
from collector.labels.setup import current_labels
from collector.pictures.names import LOOSE, PICTURE_SUFFIXES
from collector.pictures.sources.base import MappedTable
from collector.pictures.sources.options import SourceOptions
from collector.tables.layout import Layout


def import_upload(*, upload: str, progress: Progress, **options: Any) -> dict[str, Any]:
    layout, labels = Layout(COLUMNS, REQUIRED, lambda cells: True).mapped(options.get("columns", [])), current_labels()
    with uploads.local_copy(upload) as path:
        tests = {"emotion": lambda cell: labels.find(cell) is not None}
        table = describe_table(MappedTable(path, layout, options.get("encoding", "utf-8")), tests)
        return _with_table(table, lambda: import_annotations([path], progress=progress, **options))


def import_source(
    *,
    folder: str = "",
    address: str = "",
    pictures: str = "",
    name: str = "",
    upload: str = "",
    dry_run: bool = False,
    progress: Progress,
    **options: Any,
) -> dict[str, Any]:
    """Import a `folder` on the server, an `address` or uploaded `pictures`, with the `upload` as their metadata."""
    options["public_only"] = True
    how, table = SourceOptions(**options), dict[str, Any]()
    if folder and not Path(folder).is_dir() and not folder.lower().endswith(SERVER_FILES):
        raise InputError(f"{folder} is not a folder, a zip file or a Parquet file on the server. Upload a table.")

    with ExitStack() as stack:
        place = stack.enter_context(_unpacked(pictures)) if pictures else folder or address
        metadata = stack.enter_context(uploads.local_copy(upload)) if upload else None
        shared: dict[str, Any] = {
            "metadata": metadata,
            "dry_run": dry_run,
            "show_table": lambda found: table.update(describe_table(found)),
        }
        return _with_table(table, lambda: import_paintings(place, how, name=name, progress=progress, **shared))


def _with_table(table: dict[str, Any], work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Add the table's description to the work's result, or to its error."""
    try:
        return work() | table
    except InputError as error:
        error.details = (error.details or {}) | table
        raise


@contextmanager
def _unpacked(pictures: str) -> Iterator[Path]:
    """Yield a copy of uploaded pictures. It is in the data folder, since the temporary one may be small."""
    folder = settings.HOME / "unpacked"
    with exclusive("unpacking"):
        shutil.rmtree(folder, ignore_errors=True)  # what a killed job has left
        (loose := folder / LOOSE).mkdir(parents=True)
        try:
            path = keeper_of(pictures).copy_into(pictures, loose)
            yield loose if path.is_file() and path.suffix.lower() in PICTURE_SUFFIXES else path
        finally:
            shutil.rmtree(folder, ignore_errors=True)
