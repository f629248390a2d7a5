"""Lists the pictures of a source that is a table, with a row for each."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PurePath

from collector.core.errors import InputError
from collector.pictures.names import MAX_NAME_CHARACTERS, PICTURE_SUFFIXES, without_suffix
from collector.pictures.sources.base import MappedTable, PictureSource
from collector.pictures.sources.listing import Listing, PictureFile
from collector.tables.extras import clean_text
from collector.tables.layout import Layout, Table
from collector.tables.proposals import read_mapped

SUFFIXES = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{1,6})+$")
Row = Mapping[str, str]
# Sets a picture's place and stamp, and returns whether its row has a picture. An InputError skips the row.
Locate = Callable[[PictureFile, Row], bool]


def read_rows(
    source: PictureSource, path: Path, layout: Layout, *, encoding: str = "utf-8", picture_columns: Sequence[str] = ()
) -> Table:
    source.workspace.table = MappedTable(path, layout, encoding, picture_columns)
    return read_mapped(path, layout, encoding=encoding)


def list_rows(source: PictureSource, table: Table, locate: Locate, fallback_style: Callable[[int], str]) -> Listing:
    """List a picture for each row that has one. `fallback_style` gives the style of a line that names none."""
    listing = Listing(table=table)
    for row in table.rows.iter_rows(named=True):
        line = row["line"]
        style, name = _style_and_name(clean_text(row.get("style", "")), clean_text(row["file_name"]))
        has_style = bool(style or source.options.style)
        style = (style or source.options.style or fallback_style(line)).replace("/", "_")
        picture = PictureFile(PurePath("/", style, name.replace("/", "_")), style, name, line=line, follows_stamp=True)
        picture.label, picture.may_replace = f"{source.name} line {line}", has_style
        try:
            if not locate(picture, row):
                listing.rows_without_picture += 1
                continue
            if picture.names and not picture.name:
                listing.rename(picture, picture.names[1])
                picture.names = ()
            if not picture.name:
                raise InputError("its file_name is empty")
            if max(len(style), len(picture.name)) > MAX_NAME_CHARACTERS:
                raise InputError(f"its style or name is longer than {MAX_NAME_CHARACTERS} characters")
        except InputError as error:
            listing.skip(picture.shown, str(error))
            continue
        earlier = listing.by_key.get(listing.key_of(style, picture.name))
        if earlier and earlier.stamp == picture.stamp:  # catalogues repeat a row for each keyword or owner
            listing.repeated_lines[line] = earlier
        else:
            listing.add(picture)
    if not listing.by_key and not listing.skipped:
        raise InputError(f"No row of {source.name} has a picture.", details={"mend": "columns"})
    return listing


def _style_and_name(style: str, file_name: str) -> tuple[str, str]:
    """Split `style/name.jpg`. In an inventory number such as RP-P/4/1, the slashes are part of the name."""
    *folders, name = file_name.replace("\\", "/").split("/")
    is_path = folders and (folders[-1] == style or name.lower().endswith(PICTURE_SUFFIXES))
    if is_path:
        return style or folders[-1].strip(), without_suffix(name)
    return style, without_suffix(file_name)


def style_from_name(path: Path) -> str:
    """Return a file's name without its suffixes, as the style of its pictures."""
    return clean_text(SUFFIXES.sub("", path.name)) or "pictures"
