"""A museum's spreadsheet: titles, artists, styles, rights and what to hide."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from collector.annotations import merging
from collector.core.database import batched, bulk_step, exclusive
from collector.core.errors import InputError
from collector.imports.change_log import ChangeLog
from collector.imports.picture_files import PictureFile
from collector.imports.sheet_matching import match_rows
from collector.models import Alias, Painting, PaintingChange
from collector.pictures.hiding import set_hidden, with_twins
from collector.pictures.names import MAX_NAME_CHARACTERS, PICTURE_SUFFIXES, painting_key
from collector.tables.layout import Layout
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
)
YES_OR_NO = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0", "0.0"], False
)
MAX_CELL_CHARACTERS = 2000


@dataclass
class Sheet:
    rows: dict[str, dict[str, Any]]  # by the picture's key, with empty cells left out
    mismatches: list[tuple[int, str]]
    pictures_without_row: list[str]
    unused_columns: list[str]
    unused_sheets: list[str]

    def report(self) -> dict[str, Any]:
        return {
            "matched": len(self.rows),
            "mismatches": [{"line": line, "cause": cause} for line, cause in sorted(self.mismatches)],
            "pictures_without_row": self.pictures_without_row,
            "restyled": [
                f"{key} to {row['style']}"
                for key, row in self.rows.items()
                if "style" in row and not key.startswith(painting_key(row["style"], ""))
            ],
            "unused_columns": self.unused_columns,
            "unused_sheets": self.unused_sheets,
        }

    def leave_out_skipped(self, pictures: list[PictureFile]) -> None:
        """The painting of that name may be another picture."""
        for picture in pictures:
            if picture.problem and (row := self.rows.pop(picture.key, None)):
                self.mismatches.append((row["line"], f"its picture, {picture.path.name}, was skipped"))


def read_sheet(path: Path, pictures: list[PictureFile], *, encoding: str) -> Sheet:
    """A bad cell in a picture's row refuses the file. Rows that match no picture are only reported."""
    table = read_table(path, LAYOUT, encoding=encoding)
    sheet = Sheet({}, [], [], table.unused_columns, table.unused_sheets)
    rows = table.rows.with_columns(pl.col(pl.String).str.strip_chars()).to_dicts()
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
            earlier = sheet.rows.setdefault(found[0].key, row | {"line": line})
            if earlier != row | {"line": earlier["line"]}:
                table.problems.append((line, f"{given} is also on line {earlier['line']}"))
    if table.problems:
        raise InputError(f"{describe_problems(path, sorted(table.problems))}\nNothing was imported.")
    sheet.pictures_without_row = [picture.key for picture in pictures if picture.key not in sheet.rows]
    return sheet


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
        for keys in batched(sheet.rows, 200):
            with bulk_step():
                for painting in Painting.objects.filter(key__in=keys).exclude(digest=""):
                    _apply_row(painting, sheet, log)


def _apply_row(painting: Painting, sheet: Sheet, log: ChangeLog) -> None:
    row = sheet.rows[painting.key]
    fields = [name for name in ("title", "artist", "rights") if name in row and row[name] != getattr(painting, name)]
    before = {name: getattr(painting, name) for name in fields}
    Painting.objects.filter(pk=painting.pk).update(**{name: row[name] for name in fields})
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
    if before:
        log.record({painting.pk: before})


def _was_hidden_by_a_sheet(painting: Painting) -> bool:
    changes = PaintingChange.objects.filter(painting__in=with_twins([painting.pk]), before__has_key="hidden")
    last = changes.order_by("pk").last()
    return bool(last and not last.before["hidden"])
