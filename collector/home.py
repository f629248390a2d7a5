"""The data folder: its secret key, and the locks that its processes share."""

import fcntl
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def lock(home: Path, name: str) -> Iterator[None]:
    """A lock that the system frees when its holder dies."""
    with (home / f"locks/{name}.lock").open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def make_private(folder: Path) -> None:
    """Create the folder, or close one that exists to other users."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mode = stat.S_IMODE(folder.stat().st_mode)
    if not mode & 0o077:
        return
    if not mode & stat.S_ISVTX:  # the mark of a folder that all users share, such as /tmp
        with suppress(PermissionError):
            return folder.chmod(mode & ~0o077)
    raise PermissionError(
        f"Other users can read {folder}, and it is not yours alone to close. Choose a new folder inside it, or "
        "become its owner."
    )


def prepare(home: Path) -> None:
    make_private(home)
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
