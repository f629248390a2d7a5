"""Keeps the console's uploads in storage, where a worker on any machine can read them."""

import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import get_valid_filename

from collector.core.errors import InputError

KEPT_SECONDS = 24 * 3600


def keep(file: UploadedFile) -> str:
    name = get_valid_filename(f"_{file.name}")[1:].encode()[-150:].decode(errors="ignore").lstrip(".") or "upload"
    return default_storage.save(f"uploads/{int(time.time())}+{secrets.token_hex(8)}+{name}", file)


def name_of(upload: str) -> str:
    return upload.rpartition("+")[2]


@contextmanager
def local_copy(upload: str) -> Iterator[Path]:
    if not default_storage.exists(upload):
        raise InputError("Uploads are kept for a day, and this one has gone. Upload the file again.")
    with TemporaryDirectory() as folder:
        path = Path(folder, name_of(upload))
        with default_storage.open(upload) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield path


def forget_old() -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir("uploads")[1]:
            if (sent := name.partition("+")[0]).isdecimal() and int(sent) < time.time() - KEPT_SECONDS:
                default_storage.delete(f"uploads/{name}")
