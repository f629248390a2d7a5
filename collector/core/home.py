"""The data folder: its secret key, and the locks that its processes share."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PRIVATE = ("diptych.sqlite3", "diptych.sqlite3-wal", "diptych.sqlite3-shm", "files", "building", "live", "unpacked")


@contextmanager
def lock(home: Path, name: str) -> Iterator[None]:
    """A lock that the system frees when its holder dies."""
    with (home / f"locks/{name}.lock").open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def make_private(folder: Path, contents: Iterable[str]) -> None:
    """Create the folder, or close one that exists to other users."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if not mode & 0o077:
        return
    if not mode & stat.S_ISVTX:
        with suppress(PermissionError):
            return folder.chmod(mode & ~0o077)
    # It is somebody else's, or shared by all as /tmp is. So only what Diptych keeps in it is closed.
    os.umask(0o077)
    for name in contents:
        with suppress(FileNotFoundError):
            (folder / name).chmod(stat.S_IMODE((folder / name).stat().st_mode) & ~0o077)


def prepare(home: Path) -> None:
    make_private(home, PRIVATE)
    (home / "locks").mkdir(exist_ok=True)


def secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        with lock(home, "secret-key"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text().strip()
