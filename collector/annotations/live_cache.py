"""The folder in which the live table is kept between requests. It holds texts, so erasing one empties it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from django.conf import settings


def folder() -> Path:
    return settings.HOME / "live"


def keep(name: str, write: Callable[[BinaryIO], object]) -> None:
    """Store a file whole, or not at all: the disk may be full, or the folder emptied meanwhile."""
    draft = folder() / f"{name}.draft"
    try:
        folder().mkdir(mode=0o700, exist_ok=True)
        with draft.open("wb") as file:
            write(file)
        draft.replace(folder() / name)
    except OSError:
        with suppress(OSError):
            draft.unlink()


def open_table(wanted: Callable[[str], bool]) -> BinaryIO | None:
    """Open the kept Parquet file, if its name is wanted. It stays readable even if it is deleted next."""
    for path in folder().glob("*.parquet"):
        if wanted(path.name):
            with suppress(FileNotFoundError):
                return path.open("rb")
    return None


def empty(spare: Callable[[str], bool] = lambda name: False) -> None:
    for path in folder().glob("*"):
        if not spare(path.name):
            path.unlink(missing_ok=True)
