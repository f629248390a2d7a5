"""Proposes which of a table's columns is which of ours. A proposal is only ever shown, and the user decides."""

import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from collector.core.errors import InputError
from collector.fetching.addresses import is_address
from collector.tables.first_rows import FirstRows, first_rows
from collector.tables.layout import Layout, Table, plain
from collector.tables.reading import read_table

Test = Callable[[str], bool]  # whether one cell could be of a column

PICTURE_ADDRESS = r"(?i)^\s*https?://\S+\.(jpe?g|png|webp|tiff?|gif|jp2|avif)(\?\S*)?\s*$"
NAMES = "filename|imagename|imagefile|stimul|picture$|photo$|painting|artwork$|accession|objectnumber|referencenumber"
# Patterns for a heading in lower case and without punctuation, the likeliest first.
LIKELY_HEADINGS = {
    "url": ["image.*(web|url|link)|primaryimage$", "image|picture|photo|thumb|media", "url|link"],
    "file_name": [NAMES, "(object|item|work)id$", "^id$", "(image|img)id$|^name$"],
    "painting": [NAMES, "(object|image|img|item|work)id$", "image|^img|^item$"],
    "emotion": ["emotion", "feel|mood|affect", "label|choice|sentiment|category"],
    "utterance": ["utterance|caption|explanation", "why|reason|comment|text$"],
    "rater": ["^rater|^annotator|^worker|^participant|prolificpid", "^(subject|user|respondent|response)(id)?$"],
    "title": ["^(object|work|artwork|primary|main|image)title$|^title|^objectname$"],
    "artist": ["^artist(title|name|displayname)?$|^creators?$|^maker$", "^author$|^photographer$"],
    "rights": ["licen[cs]e|^rights", "copyright"],
    "style": ["^style(title|name)?$|^movement$"],
    "art_style": ["^style(title|name)?$|^movement$"],
    "language": ["^lang$|^userlanguage$|^locale$"],
}
CELL_TESTS: dict[str, Test] = {"url": lambda cell: bool(re.match(PICTURE_ADDRESS, cell))}


def propose(table: FirstRows, layout: Layout, tests: Mapping[str, Test] = {}) -> dict[str, str]:
    """Return a heading for each of the layout's columns that the table has, or seems to have."""
    tests = CELL_TESTS | dict(tests)
    places = layout.locate(table.header)
    # A column called "image" holds names in one table, and addresses in another.
    is_addresses = "url" in layout.columns and "file_name" in places and _fits(table, places["file_name"], is_address)
    if is_addresses and "file_name" not in layout.chosen:
        del places["file_name"]
    proposed = dict(places)
    for column in sorted(layout.columns, key=lambda column: column != "url"):
        if column in layout.chosen:
            continue
        free = [place for place, heading in enumerate(table.header) if heading and place not in proposed.values()]
        if column == "url":
            free = [place for place in free if _fits(table, place, is_address)]
        own = [places[column]] if column in places else []
        by_heading = [
            place
            for pattern in LIKELY_HEADINGS.get(column, [])
            for place in free
            if re.search(pattern, plain(table.header[place])) and table.column(place)
        ]
        by_cells = [
            place for place in own + by_heading + free if column in tests and _fits(table, place, tests[column])
        ]
        if found := by_cells or own or by_heading:
            proposed[column] = found[0]
    return {column: table.header[proposed[column]] for column in layout.columns if column in proposed}


def _fits(table: FirstRows, place: int, test: Test) -> bool:
    cells = table.column(place)
    return 2 * sum(map(test, cells)) > len(cells)


def read_mapped(path: Path, layout: Layout, *, encoding: str = "utf-8") -> Table:
    """As `read_table`. Where a column is missing, a command's user is told the likely ones."""
    try:
        return read_table(path, layout, encoding=encoding)
    except InputError as error:
        raise with_likely_columns(error, path, layout, encoding) from None


def with_likely_columns(error: InputError, path: Path, layout: Layout, encoding: str) -> InputError:
    if (error.details or {}).get("mend") == "columns":
        with suppress(InputError):
            table = first_rows(path, layout, encoding=encoding)
            known = {column: table.header[place] for column, place in layout.locate(table.header).items()}
            new = [pair for pair in propose(table, layout).items() if pair not in known.items()]
            flags = " ".join(f"--column {ours}={shlex.quote(theirs)}" for ours, theirs in new)
            error.by_command += f"\nIts columns: {', '.join(filter(None, table.header[:60]))}."
            if flags:
                error.by_command += f"\nLikely: {flags}"
    return error
