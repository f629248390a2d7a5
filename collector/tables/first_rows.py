"""Reads a table's header and first rows, whatever its columns are called."""

import csv
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from collector.core.errors import InputError
from collector.tables import delimited, json_rows, workbooks
from collector.tables.extras import as_text, clean_text
from collector.tables.layout import HEADER_WITHIN, Layout
from collector.tables.parquet import is_binary
from collector.tables.reading import Form, form_of, opened_text, with_clear_errors
from collector.tables.unpacking import unpacked

ROWS_READ = 200
LONGEST_CELL, MOST_COLUMNS = 500, 1000


class FirstRows(NamedTuple):
    header: list[str]
    rows: list[list[str]]  # each as wide as the header

    def column(self, place: int) -> list[str]:
        return [row[place] for row in self.rows if row[place]]


def first_rows(path: Path, layout: Layout, *, encoding: str = "utf-8") -> FirstRows:
    """The layout only helps to tell the header from the title lines above it."""
    with with_clear_errors(path, encoding), unpacked(path) as plain:
        readings = [
            [[_shown(cell) for cell in row[:MOST_COLUMNS]] for row in rows] for rows in _readings(plain, encoding)
        ]
    found = [_from_header(rows, layout) for rows in readings if any(map(any, rows))]
    if not found:
        raise InputError(f"{path.name}: The file is empty.")
    return max(found, key=lambda each: (len(layout.locate(each.header)), sum(map(bool, each.header))))


def _readings(path: Path, encoding: str) -> Iterable[Iterable[Sequence[Any]]]:
    """Yield the top rows of each sheet, or under each delimiter."""
    form = form_of(path)
    if form == Form.PARQUET:
        scan = pl.scan_parquet(path, glob=False)
        names = [name for name, kind in scan.collect_schema().items() if not is_binary(kind)]
        yield [names, *scan.select(pl.col(name) for name in names).head(ROWS_READ).collect().rows()]
    elif form in (Form.XLS, Form.XLSX):
        sheets = workbooks.xls_sheets(path) if form == Form.XLS else workbooks.xlsx_sheets(path)
        yield from (rows[:ROWS_READ] for _, rows in sheets)
    else:
        with opened_text(path, encoding) as file:
            if form == Form.JSON:
                items = [item for _, item in islice(json_rows.items_of(file), ROWS_READ) if isinstance(item, dict)]
                keys = list(dict.fromkeys(key for item in items for key in item))[:MOST_COLUMNS]
                yield [keys, *([item.get(key) for key in keys] for item in items)]
                return
            top = delimited.top_lines(file, ROWS_READ)
            for delimiter in delimited.DELIMITERS:
                with suppress(csv.Error):
                    yield list(csv.reader(top, delimiter=delimiter, skipinitialspace=True))


def _shown(cell: Any) -> str:
    return clean_text(as_text(cell)[:LONGEST_CELL])


def _from_header(rows: list[list[str]], layout: Layout) -> FirstRows:
    """Take the first row that is about as wide as the widest, and that names the most known columns."""
    widths = [sum(map(bool, row)) for row in rows[:HEADER_WITHIN]]
    wide = [number for number, width in enumerate(widths) if 2 * width >= max(widths) and width >= min(2, max(widths))]
    start = min(wide, key=lambda number: -len(layout.locate(rows[number])))
    header = rows[start]
    return FirstRows(header, [(row + [""] * len(header))[: len(header)] for row in rows[start + 1 :] if any(row)])
