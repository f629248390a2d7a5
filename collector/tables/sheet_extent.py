"""Refuses a workbook whose sheet is vast and nearly empty. Its reader would allocate every cell up to the farthest."""

import re
from typing import IO
from zipfile import ZipFile

from collector.core.errors import InputError

ANY_SHEET_MAY_SPAN = 1_000_000
MOST_CELLS_FOR_EACH_FILLED = 20
# The reference of a cell that has content. One that is only formatted costs the reader nothing.
FILLED = re.compile(rb"""\sr=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,500}(?<!/)>(?=\s*<(?:\w+:)?(?:v|f|is)\b)""")


def check_extent(workbook: ZipFile) -> None:
    for member in workbook.infolist():
        with workbook.open(member) as xml:
            column, row, filled = _extent(xml)
        width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(column)))
        if width * row > max(ANY_SHEET_MAY_SPAN, MOST_CELLS_FOR_EACH_FILLED * filled):
            raise InputError(
                f"A sheet reaches to column {column.decode()} and row {row:,}, past the limit of "
                f"{ANY_SHEET_MAY_SPAN:,} cells for one that is nearly empty. Delete the stray cells, or save it as CSV."
            )


def _extent(xml: IO[bytes]) -> tuple[bytes, int, int]:
    """Return the last column, the last row, and about how many cells are filled."""
    last_column, last_row, filled, overlap = b"A", 0, 0, b""
    while chunk := xml.read(2**22):
        if found := FILLED.findall(overlap + chunk):
            columns, rows = map(set, zip(*found, strict=True))
            last_column = max(last_column, *columns, key=lambda letters: (len(letters), letters))
            last_row, filled = max(last_row, *map(int, rows)), filled + len(found)
        overlap = chunk[-1000:]
    return last_column, last_row, filled
