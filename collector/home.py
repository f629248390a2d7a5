"""The data folder: its secret key, and the locks that its processes share."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def lock(home: Path, name: str) -> Iterator[None]:
    """A lock that the system frees when its holder dies."""
    with (home / f"locks/{name}.lock").open("ab", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def prepare(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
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
