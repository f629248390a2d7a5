"""Keeps uploaded files in storage for a day, where a worker on any machine can read them."""

import re
import secrets
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.text import get_valid_filename

from collector.core.errors import InputError

KEPT_SECONDS = 24 * 3600
GONE = "Uploads are kept for a day, and this one has gone. Upload it again."
UPLOAD = re.compile(r"uploads/\d{1,12}\+[0-9a-f]{16}\+[-\w.]{1,150}")


def keep(file: File) -> str:
    name = get_valid_filename(f"_{file.name}")[1:].encode()[-150:].decode(errors="ignore").lstrip(".") or "upload"
    return default_storage.save(f"uploads/{int(time.time())}+{secrets.token_hex(8)}+{name}", file)


def name_of(upload: str) -> str:
    return upload.rpartition("+")[2]


def check(upload: str) -> None:
    if not (UPLOAD.fullmatch(upload) and len(upload.encode()) < 200 and default_storage.exists(upload)):
        raise InputError(GONE)


def copy_into(upload: str, folder: Path) -> Path:
    check(upload)
    path = folder / name_of(upload)
    with default_storage.open(upload) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return path


@contextmanager
def local_copy(upload: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield copy_into(upload, Path(folder))


def forget_old(in_use: Collection[str]) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir("uploads")[1]:
            is_old = (sent := name.partition("+")[0]).isdecimal() and int(sent) < time.time() - KEPT_SECONDS
            if is_old and f"uploads/{name}" not in in_use:
                default_storage.delete(f"uploads/{name}")
