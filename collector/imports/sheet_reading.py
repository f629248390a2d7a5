"""Reads the metadata of an import: a source's own table, the tables among its files, or one that the user gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import polars as pl
import polars.selectors as cs

from collector.core.errors import InputError
from collector.imports.sheet_matching import match_rows
from collector.pictures.metadata import OWN_COLUMNS, SHEET_LAYOUT, detail_columns
from collector.pictures.names import MAX_NAME_CHARACTERS, painting_key
from collector.pictures.sources.base import MappedTable, PictureSource
from collector.pictures.sources.listing import Listing, PictureFile, shown
from collector.tables.layout import Layout, Table
from collector.tables.problems import describe_problems
from collector.tables.proposals import read_mapped

YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0", "0.0"], False
)
MAX_CELL_CHARACTERS = 2000  # in the layout's own columns

Cells = dict[str, Any]  # of one row, with its `line`


@dataclass
class Sheet:
    rows: dict[str, Cells] = field(default_factory=dict)  # by the picture's key, with empty cells left out
    mismatches: list[tuple[int, str]] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    unused_sheets: list[str] = field(default_factory=list)
    extra_columns: list[str] = field(default_factory=list)
    details: dict[str, dict[str, str]] = field(default_factory=dict)  # by the picture's key, then by column

    def report(self, pictures: list[PictureFile]) -> dict[str, Any]:
        filled = {column for details in self.details.values() for column in details}
        return {
            "matched": len(self.rows),
            "mismatches": [{"line": line, "cause": cause} for line, cause in sorted(self.mismatches)],
            "pictures_without_row": [each.key for each in pictures if each.key not in self.rows and not each.problem],
            "restyled": [
                f"{key} to {row['style']}"
                for key, row in self.rows.items()
                if "style" in row and not key.startswith(painting_key(row["style"], ""))
            ],
            "kept_columns": [column for column in self.extra_columns if column in filled],
            "unused_columns": self.unused_columns + [column for column in self.extra_columns if column not in filled],
            "unused_sheets": self.unused_sheets,
        }

    def leave_out_skipped(self, pictures: list[PictureFile]) -> None:
        """Drop the rows of skipped pictures, since the stored painting of that name may be another picture."""
        for picture in pictures:
            if picture.problem and (row := self.rows.pop(picture.key, None)):
                self.details.pop(picture.key, None)
                if not picture.line:  # or the list of skipped pictures names the row already
                    self.mismatches.append((row["line"], f"its picture, {picture.path.name}, was skipped"))

    def add(self, other: Sheet) -> None:
        """Take in another table, whose cells win."""
        spelled = {column.casefold(): column for column in [*other.extra_columns, *self.extra_columns]}
        for key, row in other.rows.items():
            self.rows[key] = self.rows.get(key, {}) | row
        for key, cells in other.details.items():
            self.details.setdefault(key, {}).update({spelled[name.casefold()]: text for name, text in cells.items()})
        self.extra_columns = list(
            dict.fromkeys(spelled[name.casefold()] for name in self.extra_columns + other.extra_columns)
        )
        self.mismatches += other.mismatches
        self.unused_columns = list(dict.fromkeys(self.unused_columns + other.unused_columns))
        self.unused_sheets += other.unused_sheets


def read_metadata(source: PictureSource, listing: Listing, given: Path | None) -> Sheet | None:
    """Return all the metadata of an import. A given table stands in for any that lie among the files."""
    options, sheets = source.options, []
    # The user's columns are those of the source's own table, if it has one.
    layout = SHEET_LAYOUT if listing.table else SHEET_LAYOUT.mapped(options.columns)
    if listing.table:
        sheets.append(_own_sheet(source, listing, listing.table))
    if given:
        source.workspace.table = source.workspace.table or MappedTable(given, layout, options.encoding)
        sheets.append(read_sheet(given, listing.pictures, layout, options.encoding, options.skip_bad_rows))
        listing.ignored += [shown(place) for _, place in listing.sheets]
    else:
        sheets += filter(None, (_found_sheet(source, listing, layout, *each) for each in listing.sheets))
    if options.columns and not sheets:
        raise InputError(
            f"Columns were mapped, but {source.name} has no table.", by_command="Give one with --metadata."
        )
    for other in sheets[1:]:
        sheets[0].add(other)
    return sheets[0] if sheets else None


def _own_sheet(source: PictureSource, listing: Listing, table: Table) -> Sheet:
    by_line = {picture.line: picture for picture in listing.pictures} | listing.repeated_lines
    pairs = [(by_line[cells["line"]], cells) for cells in _rows_of(table) if cells["line"] in by_line]
    for picture, cells in pairs:
        cells["style"] = picture.art_style if cells.get("style") or source.options.style else ""
    return _sheet_of(PurePath(source.name), table, pairs, source.options.skip_bad_rows)


def _found_sheet(source: PictureSource, listing: Listing, layout: Layout, path: Path, place: PurePath) -> Sheet | None:
    """Read an imagefolder's table, which names the pictures below its own folder."""
    options = source.options
    source.workspace.table = source.workspace.table or MappedTable(path, layout, options.encoding)
    below = [picture for picture in listing.pictures if picture.path.is_relative_to(place.parent)]
    try:
        return read_sheet(path, below, layout, options.encoding, options.skip_bad_rows)
    except InputError as error:
        if options.columns or (error.details or {}).get("mend") not in (None, "columns"):
            raise
        listing.ignored.append(shown(place))  # it is some other table of that name
        return None


def read_sheet(
    path: Path,
    pictures: list[PictureFile],
    layout: Layout = SHEET_LAYOUT,
    encoding: str = "utf-8",
    skip_bad_rows: bool = False,
) -> Sheet:
    """Match the table's rows to the pictures by name."""
    table = read_mapped(path, layout, encoding=encoding)
    rows, pairs, unmatched = _rows_of(table), [], []
    matches = match_rows([(cells["file_name"], cells.get("style", "")) for cells in rows], pictures)
    for cells, (found, namesakes) in zip(rows, matches, strict=True):
        if len(found) == 1:
            pairs.append((found[0], cells))
        else:
            unmatched.append(
                (cells["line"], _why_unmatched(cells["file_name"][:MAX_NAME_CHARACTERS], found, namesakes))
            )
    sheet = _sheet_of(path, table, pairs, skip_bad_rows)
    sheet.mismatches += unmatched
    return sheet


def _rows_of(table: Table) -> list[Cells]:
    trimmed = table.rows.with_columns(pl.col(pl.String).str.strip_chars())
    return trimmed.with_columns(cs.by_name(OWN_COLUMNS, require_all=False).str.normalize("NFC")).to_dicts()


def _sheet_of(path: PurePath, table: Table, pairs: Sequence[tuple[PictureFile, Cells]], skip_bad_rows: bool) -> Sheet:
    """Gather the rows that have a picture. A bad cell in one of them refuses the file."""
    sheet, keys_by_line = Sheet(unused_columns=table.unused_columns, unused_sheets=table.unused_sheets), {}
    for picture, cells in pairs:
        line, given = cells.pop("line"), cells.pop("file_name")
        row: Cells = {name: text for name, text in cells.items() if text}
        if problem := _problem(row):
            table.problems.append((line, problem))
            continue
        if "hidden" in row:
            row["hidden"] = YES_OR_NO[row["hidden"].lower()]
        earlier = sheet.rows.setdefault(picture.key, row | {"line": line})
        if earlier != row | {"line": earlier["line"]}:
            table.problems.append((line, f"{given} is also on line {earlier['line']}"))
        else:
            keys_by_line[line] = picture.key
    if table.problems and not skip_bad_rows:
        raise InputError(
            f"{describe_problems(path, sorted(table.problems))}\nNothing was imported.",
            by_command="Mend these rows, or use --skip-bad-rows.",
            details={"mend": "skip_bad_rows"},
        )
    sheet.mismatches += table.problems
    sheet.extra_columns, sheet.details = _details(table, keys_by_line)
    return sheet


def _details(table: Table, keys_by_line: dict[int, str]) -> tuple[list[str], dict[str, dict[str, str]]]:
    """Return the extra columns, spelled as an earlier import had them, and each picture's values in them."""
    held = {column.casefold(): column for column in detail_columns()} if table.extra_columns else {}
    names = {column: held.get(column.casefold(), column) for column in table.extra_columns}
    details: dict[str, dict[str, str]] = defaultdict(dict)
    # Catalogues repeat a picture's row for each of its keywords or owners.
    several: dict[tuple[str, str], dict[str, None]] = {}
    for line, heading, value in table.extra_cells.filter(pl.col("line").is_in(list(keys_by_line))).iter_rows():
        key, column = keys_by_line[line], names[heading]
        if (first := details[key].setdefault(column, value)) != value:
            several.setdefault((key, column), {first: None})[value] = None
    for (key, column), values in several.items():
        details[key][column] = "; ".join(values)
    return list(names.values()), dict(details)


def _why_unmatched(given: str, found: list[PictureFile], namesakes: list[PictureFile]) -> str:
    if found:
        return f"{len(found)} pictures are called {given}; write it as folder/name"
    if namesakes:
        nearest = "/".join(namesakes[0].path.parts[-namesakes[0].depth - 1 :])
        return f"no picture is called {given}; if the row means {nearest}, write that"
    return f"no picture is called {given}" if given else "the file name is empty"


def _problem(row: dict[str, str]) -> str:
    if row.get("hidden", "no").lower() not in YES_OR_NO:
        return f'hidden is "{row["hidden"][:40]}", not yes or no'
    if "/" in row.get("style", "") or len(row.get("style", "")) > MAX_NAME_CHARACTERS:
        return f"a style has at most {MAX_NAME_CHARACTERS} characters, and no slash"
    if any("\0" in text or len(text) > MAX_CELL_CHARACTERS for text in row.values()):
        return f"a cell holds a NUL character or more than {MAX_CELL_CHARACTERS:,} characters"
    return ""
