"""The data folder: its secret key, and the locks that its processes share."""

import secrets
from pathlib import Path

from filelock import FileLock


def lock(home: Path, name: str) -> FileLock:
    """A lock that the system frees when its holder dies."""
    return FileLock(home / "locks" / f"{name}.lock")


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
