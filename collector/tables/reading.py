"""Chooses the reader for a file, by its first bytes where they tell, since suffixes are often wrong."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TextIO

import polars as pl

from collector.core.errors import InputError
from collector.core.frames import without_collections
from collector.core.spreadsheets import restored_columns
from collector.tables.delimited import read_delimited
from collector.tables.json_rows import read_json
from collector.tables.layout import Layout, Table
from collector.tables.limits import check_size
from collector.tables.parquet import read_parquet
from collector.tables.unpacking import UNPACKING_ERRORS, ZIP, first_bytes, unpacked
from collector.tables.workbooks import read_xls, read_xlsx

OLD_WORKBOOK, PARQUET = b"\xd0\xcf\x11\xe0", b"PAR1"
JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
NOT_READ = {
    rb"7z\xbc\xaf|Rar!|.{257}ustar": "a 7z, RAR or tar archive. Unpack it first",
    rb"PK\x03\x04.{26}mimetype": "an OpenDocument file. Save it as .xlsx or CSV",
    rb"%PDF|(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)": "a web page, XML or PDF. Save it as .xlsx or CSV",
}
DAMAGE = (*UNPACKING_ERRORS, pl.exceptions.PolarsError)


class Form(Enum):
    PARQUET, XLS, XLSX, JSON, DELIMITED = range(5)


def read_table(path: Path, layout: Layout, *, encoding: str = "utf-8") -> Table:
    """Read a CSV, JSON, Excel or Parquet file, which may be compressed."""
    with with_clear_errors(path, encoding), unpacked(path) as plain, without_collections():
        return _read(plain, layout, encoding)


@contextmanager
def with_clear_errors(path: Path, encoding: str) -> Iterator[None]:
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    try:
        check_size(path.stat().st_size)
        yield
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding} text. Say which encoding it has "
            "(cp1252 for Excel's plain CSV, utf-16 for its Unicode text), or save it as UTF-8.",
            by_command="Name the encoding with --encoding.",
            details={"mend": "encoding"},
        ) from None
    except DAMAGE as error:
        raise InputError(f"{path.name} cannot be read: {str(error).splitlines()[0]}") from None
    except InputError as error:
        raise error.about(path.name) from None


def form_of(path: Path) -> Form:
    start, suffix = first_bytes(path), path.suffix.lower()
    for magic, what in NOT_READ.items():
        if re.match(magic, start, re.DOTALL):
            raise InputError(f"It is {what}.")
    if start.startswith(PARQUET) or suffix in (".parquet", ".pq"):
        return Form.PARQUET
    if start.startswith(OLD_WORKBOOK):
        return Form.XLS
    if start.startswith(ZIP) or suffix in (".xlsx", ".xlsm"):
        return Form.XLSX
    return Form.JSON if suffix in (".json", ".jsonl", ".ndjson") or JSON_START.match(start) else Form.DELIMITED


def opened_text(path: Path, encoding: str) -> TextIO:
    try:
        return path.open(encoding=encoding, newline="")
    except LookupError:
        raise InputError(f"{encoding} is not a known text encoding.", details={"mend": "encoding"}) from None


def _read(path: Path, layout: Layout, encoding: str) -> Table:
    form = form_of(path)
    if form == Form.PARQUET:
        return read_parquet(path, layout)
    if form in (Form.XLS, Form.XLSX):
        table = read_xls(path, layout) if form == Form.XLS else read_xlsx(path, layout)
    else:
        with opened_text(path, encoding) as file:
            if form == Form.JSON:
                return read_json(file, layout)
            table = read_delimited(file, layout)
    return replace(table, rows=restored_columns(table.rows), extra_cells=_restored(table.extra_cells))


def _restored(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.with_columns(restored_columns(cells.select("value")))
