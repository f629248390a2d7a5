"""Reads a table of metadata, matches its rows to pictures, and stores what has changed."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from collector.annotations import merging
from collector.core.database import batched, bulk_step, exclusive, note_growth
from collector.core.errors import InputError
from collector.imports.change_log import ChangeLog
from collector.imports.picture_files import PictureFile
from collector.imports.sheet_matching import match_rows
from collector.models import Alias, Painting, PaintingChange
from collector.pictures.hiding import set_hidden, with_twins
from collector.pictures.metadata import OWN_COLUMNS, detail_columns, details_of, write_metadata
from collector.pictures.names import MAX_NAME_CHARACTERS, PICTURE_SUFFIXES, painting_key
from collector.tables.layout import Layout, Table
from collector.tables.problems import describe_problems
from collector.tables.reading import read_table

LAYOUT = Layout(
    columns={
        "file_name": ["file_name", "file", "image_file", "image_name", "image", "path", "painting"],
        "title": ["title"],
        "artist": ["artist", "creator", "painter"],
        "style": ["style", "art_style"],
        "rights": ["rights", "licence", "license"],
        "hidden": ["hidden", "hide"],
    },
    required=["file_name"],
    is_row=lambda cells: cells["file_name"].strip().lower().endswith(PICTURE_SUFFIXES),
    keeps_extras=True,
)
YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0", "0.0"], False
)
MAX_CELL_CHARACTERS = 2000  # in the layout's own columns
ROWS_PER_STEP, CELLS_PER_STEP = 200, 5000


@dataclass
class Sheet:
    rows: dict[str, dict[str, Any]]  # by the picture's key, with empty cells left out
    mismatches: list[tuple[int, str]]
    pictures_without_row: list[str]
    unused_columns: list[str]
    unused_sheets: list[str]
    extra_columns: list[str] = field(default_factory=list)
    details: dict[str, dict[str, str]] = field(default_factory=dict)  # by the picture's key, then by column

    def report(self) -> dict[str, Any]:
        filled = {column for details in self.details.values() for column in details}
        return {
            "matched": len(self.rows),
            "mismatches": [{"line": line, "cause": cause} for line, cause in sorted(self.mismatches)],
            "pictures_without_row": self.pictures_without_row,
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
                self.mismatches.append((row["line"], f"its picture, {picture.path.name}, was skipped"))
                self.details.pop(picture.key, None)


def read_sheet(path: Path, pictures: list[PictureFile], *, encoding: str) -> Sheet:
    """Match the table's rows to the pictures. A bad cell in a matched row refuses the file."""
    table = read_table(path, LAYOUT, encoding=encoding)
    sheet = Sheet({}, [], [], table.unused_columns, table.unused_sheets)
    trimmed = table.rows.with_columns(pl.col(pl.String).str.strip_chars())
    rows = trimmed.with_columns(cs.by_name(OWN_COLUMNS, require_all=False).str.normalize("NFC")).to_dicts()
    keys_by_line = {}
    matches = match_rows([(cells["file_name"], cells.get("style", "")) for cells in rows], pictures)
    for cells, (found, namesakes) in zip(rows, matches, strict=True):
        line, given = cells.pop("line"), cells.pop("file_name")
        row: dict[str, Any] = {name: text for name, text in cells.items() if text}
        if len(found) != 1:
            sheet.mismatches.append((line, _why_unmatched(given[:MAX_NAME_CHARACTERS], found, namesakes)))
        elif problem := _problem(row):
            table.problems.append((line, problem))
        else:
            if "hidden" in row:
                row["hidden"] = YES_OR_NO[row["hidden"].lower()]
            keys_by_line[line] = found[0].key
            earlier = sheet.rows.setdefault(found[0].key, row | {"line": line})
            if earlier != row | {"line": earlier["line"]}:
                table.problems.append((line, f"{given} is also on line {earlier['line']}"))
    if table.problems:
        raise InputError(f"{describe_problems(path, sorted(table.problems))}\nNothing was imported.")
    sheet.pictures_without_row = [picture.key for picture in pictures if picture.key not in sheet.rows]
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


def apply_sheet(sheet: Sheet, log: ChangeLog) -> None:
    with exclusive("catalog"):
        # Where duplicates' rows disagree, hiding wins.
        twins = Painting.objects.exclude(twin_group=None).values_list("key", "twin_group")
        hidden_groups = {group for key, group in twins if sheet.rows.get(key, {}).get("hidden")}
        for key, group in twins:
            if group in hidden_groups and key in sheet.rows:
                sheet.rows[key]["hidden"] = True
        for keys in batched(sheet.rows, min(ROWS_PER_STEP, CELLS_PER_STEP // (len(sheet.extra_columns) + 1))):
            with bulk_step():
                _apply_rows(list(Painting.objects.filter(key__in=keys).exclude(digest="")), sheet, log)
        if sheet.details:
            note_growth("collector_detail")


def _apply_rows(paintings: list[Painting], sheet: Sheet, log: ChangeLog) -> None:
    held = details_of(painting.pk for painting in paintings)
    changed, overwritten = {}, {}
    for painting in paintings:
        row, old = sheet.rows[painting.key], held[painting.pk]
        after = {name: row[name] for name in OWN_COLUMNS if name in row and row[name] != getattr(painting, name)}
        before = {name: getattr(painting, name) for name in after}
        given = sheet.details.get(painting.key, {})
        if details := {column: value for column, value in given.items() if value != old.get(column)}:
            after["details"], before["details"] = details, {column: old.get(column) for column in details}
        changed[painting.pk] = after
        if before := before | _hide_and_restyle(painting, sheet):
            overwritten[painting.pk] = before
    write_metadata(changed)
    log.record(overwritten)


def _hide_and_restyle(painting: Painting, sheet: Sheet) -> dict[str, Any]:
    """Apply the row's `hidden` and `style`, and return what they overwrote."""
    row, before = sheet.rows[painting.key], dict[str, Any]()
    hidden_by_staff = painting.hidden and not painting.hidden_by_tag  # the sheet's hiding must outlast a tag's
    if hidden_by_staff and row.get("hidden") is False and not _was_hidden_by_a_sheet(painting):
        sheet.mismatches.append((row["line"], f"{painting} stays hidden, since it was hidden in the console"))
    elif "hidden" in row and row["hidden"] != hidden_by_staff:
        set_hidden([painting.pk], hidden=row["hidden"])
        before |= {"hidden": hidden_by_staff, "twins": with_twins([painting.pk])}
    key = painting_key(row.get("style", painting.art_style), painting.name)
    if key != painting.key:
        other = Painting.objects.filter(key=key).first()
        if (other and other.digest) or Alias.objects.filter(key=key).exclude(painting=painting).exists():
            sheet.mismatches.append((row["line"], f"the style was not changed, since another picture is called {key}"))
            del row["style"]
        elif other:
            before["join"] = merging.merge(other, painting, take_name=True).pk
        else:
            before |= {"key": painting.key, "art_style": painting.art_style}
            merging.rename(painting, row["style"], painting.name, key)
    return before


def _was_hidden_by_a_sheet(painting: Painting) -> bool:
    changes = PaintingChange.objects.filter(painting__in=with_twins([painting.pk]), before__has_key="hidden")
    last = changes.order_by("pk").last()
    return bool(last and not last.before["hidden"])
