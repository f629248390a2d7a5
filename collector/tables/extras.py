"""Gathers the cells of the columns that a layout does not name, as text under their own headings."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from collector.core.spreadsheets import restored
from collector.tables import limits

SCHEMA = pl.Schema({"line": pl.Int32, "column": pl.String, "value": pl.String})
CELLS_PER_BATCH = 100_000
MAX_DEPTH = 20
PANDAS_INDEX = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__")
NOT_STORABLE = re.compile(r"[\0\ud800-\udfff]")
MIDNIGHT = r"^(\d{4}-\d\d-\d\d)[ T]00:00:00(?:\.0+)?(?:Z|\+00:00)?$"


def clean_text(text: str) -> str:
    """Return the text trimmed, in Unicode NFC, and without the characters that a database cannot store."""
    return unicodedata.normalize("NFC", NOT_STORABLE.sub("", text)).strip()


def clean_heading(heading: str) -> str:
    return " ".join(clean_text(heading).split())[: limits.MAX_HEADING_CHARACTERS].strip()


def as_text(value: Any, depth: int = 0) -> str:
    """Write a JSON or Parquet value as text: a list as `oil; canvas`, an object as `height: 73; unit: cm`."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, bytes):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("nan", "")
    if not isinstance(value, dict | list):
        return str(value)
    if depth == MAX_DEPTH:
        return "…"
    if isinstance(value, dict):
        parts = [f"{key}: {text}" for key, each in value.items() if (text := as_text(each, depth + 1))]
    else:
        parts = [text for each in value if (text := as_text(each, depth + 1))]
    return f"({'; '.join(parts)})" if depth and parts else "; ".join(parts)


class Extras:
    """The filled cells of a table's extra columns. Empty ones take no memory, as most of a wide catalogue's are."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.reserved = set(reserved) - {"url"}  # no field of a painting, and museums give each work's page under it
        self.columns: dict[str, str] = {}  # by the name in lower case
        self.left_out: dict[str, None] = {}
        self.parts = [pl.DataFrame(schema=SCHEMA)]
        self.waiting: list[tuple[int, str, str]] = []
        self.cells = self.characters = 0

    def name_columns(self, header: Sequence[str], known: Iterable[int]) -> dict[int, str]:
        """Return a name for each extra place in the header. A repeated heading gets a number, as in `Tag (2)`."""
        names, taken, skipped = {}, set(self.reserved), set(known)
        for place, cell in enumerate(header):
            if place in skipped:
                continue
            name = heading = clean_heading(restored(cell))
            if not heading or PANDAS_INDEX.fullmatch(heading):
                if place:  # a first column with no heading numbers the rows
                    self.left_out[heading or f"column {place + 1} (no heading)"] = None
                continue
            number = 1
            while name.casefold() in taken:
                number += 1
                suffix = f" ({number})"
                name = heading[: limits.MAX_HEADING_CHARACTERS - len(suffix)].strip() + suffix
            taken.add(name.casefold())
            names[place] = self.columns.setdefault(name.casefold(), name)
            limits.check_extra_columns(len(self.columns))
        return names

    def add(self, line: int, cells: Sequence[Any], names: dict[int, str]) -> None:
        for place, cell in enumerate(cells):
            if cell != "" and place in names and (text := clean_text(as_text(cell))):
                self.waiting.append((line, names[place], text))
                self.characters += len(text)
        limits.check_size(self.characters)
        if len(self.waiting) >= CELLS_PER_BATCH:
            self._flush()

    def _flush(self) -> None:
        self.cells += len(self.waiting)
        limits.check_extra_cells(self.cells)
        if self.waiting:
            self.parts.append(pl.DataFrame(dict(zip(SCHEMA, zip(*self.waiting, strict=True), strict=True)), SCHEMA))
        self.waiting = []

    def cells_on(self, lines: pl.Series) -> pl.DataFrame:
        """Return the cells of these lines, with `1889.0` as a whole number and midnight as a date."""
        self._flush()
        cells, value = pl.concat(self.parts).filter(pl.col("line").is_in(lines.implode())), pl.col("value")
        # pandas writes a whole column so if it has a gap. Among other values, 1975.0 may be an inventory number.
        whole = cells.group_by("column").agg(value.str.contains(r"^-?\d+\.0$").all()).filter(value)["column"]
        number = pl.when(pl.col("column").is_in(whole.implode())).then(value.str.strip_suffix(".0"))
        return cells.with_columns(number.otherwise(value.str.replace(MIDNIGHT, "${1}")))
