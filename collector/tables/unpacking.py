"""Takes a table out of a zip, gzip, bzip2, xz or Zstandard file."""

import bz2
import gzip
import lzma
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, ZipInfo

from collector.core.errors import InputError
from collector.tables import limits

ZIP = b"PK\x03\x04"
COMPRESSORS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": zstd.open,
}
UNPACKING_ERRORS = (OSError, EOFError, NotImplementedError, BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError)
TABLE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq")


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(300)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """Yield a temporary copy of the table inside a compressed file, or else the file itself."""
    start = first_bytes(path)
    opener = next((opener for magic, opener in COMPRESSORS.items() if re.match(magic, start)), None)
    if opener:
        with opener(path) as packed:
            # Measured first, so that a bomb is refused before any of it is written.
            limits.check_size(packed.seek(limits.MAX_BYTES + 1))
            packed.seek(0)
            with _copy(packed, path.stem) as copy:
                yield copy
    elif start.startswith(ZIP) and not _is_document(path):
        with ZipFile(path) as archive:
            member = _only_table(archive)
            limits.check_size(member.file_size)
            with archive.open(member) as packed, _copy(packed, member.filename) as copy:
                yield copy
    else:
        yield path


def holds_one_table(path: Path, *, unless_beside: tuple[str, ...]) -> bool:
    """Whether a zip file is a workbook, or packs a table and no file with one of these suffixes."""
    try:
        with ZipFile(path) as archive:
            names = [name.lower() for name in archive.namelist()]
        is_packed = any(name.endswith(TABLE_SUFFIXES) and not name.endswith((".parquet", ".pq")) for name in names)
        return _is_document(path) or (is_packed and not any(name.endswith(unless_beside) for name in names))
    except BadZipFile, ValueError, NotImplementedError:
        return False


def _is_document(path: Path) -> bool:
    """Whether this zip file is an office document, such as a workbook, and not an archive."""
    with ZipFile(path) as archive:
        return path.suffix.lower() in (".xlsx", ".xlsm") or bool(
            {"[Content_Types].xml", "mimetype"} & {*archive.namelist()}
        )


def _only_table(archive: ZipFile) -> ZipInfo:
    members = [each for each in archive.infolist() if not PurePosixPath(each.filename).name.startswith(".")]
    tables = [each for each in members if each.filename.lower().endswith(TABLE_SUFFIXES)]
    tables = tables or [each for each in members if each.filename.lower().endswith(".txt")]
    if not tables:
        raise InputError("The zip file holds no CSV, TSV, JSON, Excel or Parquet file.")
    if len(tables) > 1:
        names = ", ".join(each.filename for each in tables[:5])
        raise InputError(f"The zip file holds {len(tables):,} tables, such as {names}. Unpack it, and choose.")
    if tables[0].flag_bits & 1:
        raise InputError("The zip file has a password. Unpack it first.")
    return tables[0]


@contextmanager
def _copy(packed: IO[bytes], name: str) -> Iterator[Path]:
    suffix = PurePosixPath(name.lower()).suffix
    with TemporaryDirectory() as folder:
        path = Path(folder, f"table{suffix if suffix in TABLE_SUFFIXES else ''}")
        with path.open("wb") as target:
            shutil.copyfileobj(packed, target)
        yield path
