"""What Django's storage API lacks, for local files and S3 alike."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from django.core.files.storage import default_storage

CHUNK = 2**20


def walk(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in folders:
            yield from walk(f"{folder}/{name}")


def delete_folder(folder: str) -> None:
    for name in walk(folder):
        default_storage.delete(name)


def read_range(name: str, start: int, length: int) -> Iterator[bytes]:
    """Yield a part of a stored file.

    A file that is too short is an error, which breaks off a download where it would look complete.
    """
    left = length
    for chunk in _chunks(name, start, length) if length else ():
        left -= len(chunk)
        yield chunk
    if left:
        raise OSError(f"The stored file {name} is {left:,} bytes short.")


def _chunks(name: str, start: int, length: int) -> Iterator[bytes]:
    if remote_body := getattr(default_storage, "body", None):
        with closing(remote_body(name, Range=f"bytes={start}-{start + length - 1}")) as body:
            yield from body.iter_chunks(CHUNK)
        return
    with default_storage.open(name) as file:
        file.seek(start)
        while length and (chunk := file.read(min(CHUNK, length))):
            length -= len(chunk)
            yield chunk


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
