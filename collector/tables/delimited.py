"""Reads CSV with any common delimiter."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, TextIO

import polars as pl

from collector.core.errors import InputError
from collector.tables.layout import HEADER_WITHIN, Layout, Problems, Record, Table, best_header, collect
from collector.tables.limits import MAX_LINE_CHARACTERS

HEADER_CHARACTERS = 10_000
DELIMITERS = ",;\t|"
LINE_BREAK = re.compile(r"\r\n|\r|\n")

csv.field_size_limit(MAX_LINE_CHARACTERS)


@dataclass
class Header:
    line: int
    cells: list[str]
    delimiter: str
    padded: bool  # a file that pads its header after each delimiter pads its cells too


def read_delimited(file: TextIO, layout: Layout) -> Table:
    header = _find_header(top_lines(file, HEADER_WITHIN), layout)
    problems = Problems()
    table = collect(header.cells, _quoted_records(file, header, layout, problems), layout, problems)
    if problems and header.delimiter == "\t":
        # Many programs write tabs with no quoting at all, so that a quotation mark is only text.
        reader = _reader(file, header, csv.QUOTE_NONE)
        unquoted = collect(header.cells, enumerate(reader, header.line + 1), layout, Problems())
        escaped = pl.any_horizontal(pl.col(pl.String).str.contains(r'^".*"".*"$')).any()
        if set(unquoted.problems) < set(problems) and not unquoted.rows.select(escaped).item():
            return unquoted
    return table


def top_lines(file: TextIO, count: int) -> list[str]:
    top = list(islice(_lines(file), count))
    if top and "\0" in top[0]:
        raise UnicodeError
    return top


def _lines(file: TextIO) -> Iterator[str]:
    file.seek(0)
    if file.read(1) != "\ufeff":
        file.seek(0)
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _find_header(top: list[str], layout: Layout) -> Header:
    def cells_of(line: str, delimiter: str) -> list[str]:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])

    guesses = list(product(range(len(top)), DELIMITERS))
    beginnings = [cells_of(top[number][:HEADER_CHARACTERS], delimiter) for number, delimiter in guesses]
    number, delimiter = guesses[best_header(beginnings, layout)]
    cells = cells_of(top[number], delimiter)
    return Header(number + 1, cells, delimiter, top[number].count(f"{delimiter} ") >= max(1, len(cells) - 1))


def _reader(file: TextIO, header: Header, quoting: Any) -> Any:
    body = islice(_lines(file), header.line, None)
    return csv.reader(body, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True, quoting=quoting)


def _quoted_records(file: TextIO, header: Header, layout: Layout, problems: Problems) -> Iterator[Record]:
    reader, line = _reader(file, header, csv.QUOTE_MINIMAL), header.line + 1
    places = layout.locate(header.cells)
    needed = max(places.values()) + 1

    def is_several_rows(cells: list[str]) -> bool:
        """Whether a stray quotation mark has opened a cell, and one in a later row has closed it."""
        rows = [text.split(header.delimiter) for text in LINE_BREAK.split(header.delimiter.join(cells))]
        return any(
            len(row) >= needed and layout.is_row({name: row[place] for name, place in places.items()})
            for row in (rows[1:] if len(rows[0]) >= needed else [])
        )

    while True:
        try:
            for cells in reader:
                last = header.line + reader.line_num
                if last > line and is_several_rows(cells):
                    problems.add(line, _stray_quote(line, last))
                else:
                    yield line, cells
                line = last + 1
            return
        except csv.Error:
            last = header.line + reader.line_num
            problems.add(line, _stray_quote(line, last))
            line = last + 1


def _stray_quote(line: int, last: int) -> str:
    reach = f", so the row runs on to line {last}" if last > line else ""
    return f'a quotation mark is unclosed or not doubled ("") inside a cell{reach}'
