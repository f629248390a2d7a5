"""Keeps what is dropped into the browser: any number of files, sent end to end as one upload that can resume.

A drop is a folder in storage. It holds the list of its files, and their bytes in parts named by where they start.
"""

import hashlib
import json
import re
import shutil
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from collector.core.database import exclusive
from collector.core.errors import Conflict, InputError
from collector.core.storage import delete_folder, walk
from collector.imports.uploads import GONE, KEPT_SECONDS
from collector.pictures.names import LOOSE

MOST_BYTES, MOST_FILES = 100 * 2**30, 200_000
DROP = re.compile(r"drops/[0-9a-f]{32}")


class Dropped(NamedTuple):
    path: str
    size: int
    modified: int


class State(NamedTuple):
    received: int
    size: int


def begin(files: list[Dropped], *, user_id: int) -> str:
    """Return the drop for these files. The same files from the same user give the same drop, which resumes."""
    size = sum(file.size for file in files)
    if not size:
        raise InputError("There is nothing in these files.")
    if size > MOST_BYTES or len(files) > MOST_FILES:
        raise InputError(f"One upload can have {MOST_BYTES // 2**30} GB, in {MOST_FILES:,} files. Split it.")
    _check_paths([file.path for file in files])
    listing = json.dumps(files).encode()
    drop = f"drops/{hashlib.sha256(f'{user_id} '.encode() + listing).hexdigest()[:32]}"
    check_room(size, received=_received(drop))
    with exclusive("drops"):
        default_storage.save(f"{drop}/files.json", ContentFile(listing))
        default_storage.save(f"{drop}/size", ContentFile(str(size).encode()))
    return drop


def check_room(size: int, *, received: int = 0) -> None:
    """An upload is stored, and copied once more while it is imported."""
    if (needed := 2 * size - received) > (free := shutil.disk_usage(settings.HOME).free):
        raise InputError(f"This needs {needed / 2**30:,.1f} GB on the server, which has {free / 2**30:,.1f} GB free.")


def _check_paths(paths: list[str]) -> None:
    folders = {path[: slash.start()] for path in paths for slash in re.finditer("/", path[:1000])}
    seen: set[str] = set()
    for path in paths:
        parts = path.encode(errors="replace").split(b"/")
        is_storable = "\0" not in path and len(path.encode(errors="ignore").decode()) == len(path) < 1000
        if not is_storable or any(part in (b"", b".", b"..") or len(part) > 255 for part in parts):
            raise InputError(f"The name {path[:100]!a} cannot be used. Rename the file.")
        if path in seen or path in folders:
            raise InputError(f"Two of these are called {path}. Put them in folders, or rename one.")
        seen.add(path)


def state_of(drop: str) -> State:
    if not (DROP.fullmatch(drop) and default_storage.exists(f"{drop}/size")):
        raise InputError(GONE)
    with exclusive("drops"):
        return _state(drop)


def _state(drop: str) -> State:
    with default_storage.open(f"{drop}/size") as file:
        return State(_received(drop), int(file.read()))


def _parts(drop: str) -> list[str]:
    return sorted(walk(f"{drop}/parts"))


def _received(drop: str) -> int:
    last = max(walk(f"{drop}/parts"), default="")
    return int(last.rpartition("/")[2]) + default_storage.size(last) if last else 0


def append(drop: str, offset: int, data: bytes) -> int:
    """Store the next bytes, and return how many have come in all."""
    state_of(drop)
    with exclusive("drops"):  # two tabs may send the same files
        received, size = _state(drop)
        if offset != received:
            raise Conflict(f"The upload has {received:,} bytes so far.")
        if offset + len(data) > size:
            raise InputError("This is more than the files were said to hold.")
        if data:
            default_storage.save(f"{drop}/parts/{offset:015}", ContentFile(data))
    return offset + len(data)


def check(drop: str) -> None:
    received, size = state_of(drop)
    if received < size:
        raise InputError(f"Only {received / size:.0%} of the files has arrived. Drop them again to send the rest.")


def _files(drop: str) -> list[Dropped]:
    with default_storage.open(f"{drop}/files.json") as file:
        return [Dropped(*each) for each in json.load(file)]


def name_of(drop: str) -> str:
    """Return the name of the one file or folder that was dropped, or a word for several."""
    tops = {file.path.partition("/")[0] for file in _files(drop)}
    return tops.pop() if len(tops) == 1 else LOOSE


def copy_into(drop: str, folder: Path) -> Path:
    """Write the files out, and return the file or folder that was dropped."""
    check(drop)
    parts, data, name = iter(_parts(drop)), memoryview(b""), name_of(drop)
    files = _files(drop)
    below = folder if all(file.path.partition("/")[0] == name for file in files) else folder / name
    for file in files:
        (below / file.path).parent.mkdir(parents=True, exist_ok=True)
        with (below / file.path).open("wb") as target:
            while left := file.size - target.tell():
                if not data:
                    with default_storage.open(next(parts)) as part:
                        data = memoryview(part.read())
                target.write(data[:left])
                data = data[left:]
    return folder / name


def forget_old(in_use: Collection[str]) -> None:
    with suppress(FileNotFoundError):
        for drop in {f"drops/{name}" for name in default_storage.listdir("drops")[0]} - set(in_use):
            touched = [default_storage.get_modified_time(name) for name in _newest(drop)]
            if max((moment.timestamp() for moment in touched), default=0) < time.time() - KEPT_SECONDS:
                with exclusive("drops"):
                    delete_folder(drop)
                    for empty in (f"{drop}/parts", drop):
                        default_storage.delete(empty)


def _newest(drop: str) -> list[str]:
    return [name for name in (f"{drop}/files.json", *_parts(drop)[-1:]) if default_storage.exists(name)]
