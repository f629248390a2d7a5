"""Reads JSON: an array of objects, or one object on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from collector.core.errors import InputError
from collector.tables.extras import Extras, as_text
from collector.tables.layout import Layout, Problems, Record, Table, best_header, collect, columns_error
from collector.tables.limits import MAX_LINE_CHARACTERS

# Numbers keep their spelling, as names such as 1.10 need. Python writes a missing value as NaN.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None)
BETWEEN_ITEMS = re.compile(r"[\s,\ufeff]*")
NOT_ROWS = (
    "The file holds no list of rows. Save it as an array of objects or as JSON Lines: in pandas, "
    'to_json(orient="records").'
)


def read_json(file: TextIO, layout: Layout) -> Table:
    problems, names = Problems(), list(layout.columns)
    places_by_keys: dict[tuple[str, ...], dict[str, int]] = {}
    extras, lists = Extras(layout.columns), set(filter(layout.takes_lists, names))
    extras_by_keys: dict[tuple[str, ...], dict[int, str]] = {}

    def cells_of(line: int, item: Any) -> list[str]:
        keys, values = tuple(item), list(item.values())
        places = places_by_keys.get(keys) or layout.locate(keys)
        found = {name: values[place] for name, place in places.items()}
        if lists:
            found |= {name: as_text(value) for name, value in found.items() if name in lists}
        if not found or any(isinstance(value, dict | list) for value in found.values()):
            raise ValueError
        cells = ["" if found.get(name) is None else str(found[name]) for name in names]
        "".join(cells).encode()  # half of a surrogate pair is no text
        places_by_keys[keys] = places
        if layout.keeps_extras:
            if keys not in extras_by_keys:
                extras_by_keys[keys] = extras.name_columns(keys, places.values())
            extras.add(line, values, extras_by_keys[keys])
        return cells

    def records() -> Iterator[Record]:
        for line, item in items_of(file):
            try:
                yield line, cells_of(line, item)
            except ValueError, TypeError, AttributeError:
                if not places_by_keys and len(problems) > 1000:
                    break
                problems.add(line, f"is not a JSON object with {' and '.join(layout.required)} as valid text")

    as_read = layout.mapped([])  # the records' cells are under the layout's own names
    rows = collect(names, records(), as_read, problems).rows
    if problems and not places_by_keys:
        raise columns_error(f"{NOT_ROWS} Each row must have {', '.join(layout.required)}.")
    seen = {name for places in places_by_keys.values() for name in places}
    best_header([list(dict.fromkeys(name for keys in places_by_keys for name in _located(keys, layout)))], layout)
    unused = dict.fromkeys(name for keys in places_by_keys for name in layout.unused(keys))
    table = Table(rows.select("line", *(name for name in names if name in seen)), problems, list(unused))
    table.headings = {name: heading for keys in places_by_keys for name, heading in layout.headings(keys).items()}
    if layout.keeps_extras:
        table.keep(extras)
    return table


def _located(keys: tuple[str, ...], layout: Layout) -> list[str]:
    """Return the keys that the layout reads, under one spelling for each column."""
    return [layout.chosen.get(column) or layout.columns[column][0] for column in layout.locate(keys)]


def items_of(file: TextIO) -> Iterator[tuple[int, Any]]:
    is_array = file.read(1000).lstrip("\ufeff \t\r\n").startswith("[")
    file.seek(0)
    return _array_items(file) if is_array else _line_items(file)


def _line_items(file: TextIO) -> Iterator[tuple[int, Any]]:
    for line, text in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
        if len(text) == MAX_LINE_CHARACTERS:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters. {NOT_ROWS}")
        if text := text.strip("\ufeff \t\r\n"):
            try:
                yield line, DECODER.decode(text)
            except ValueError, RecursionError:
                yield line, None


def _array_items(file: TextIO) -> Iterator[tuple[int, Any]]:
    """Yield the array's items one at a time. Parsed whole, it would take ten times the file's size."""
    text = file.read(2 * MAX_LINE_CHARACTERS)
    place, number = text.index("[") + 1, 0
    while True:
        if place > MAX_LINE_CHARACTERS:
            text, place = text[place:] + file.read(place), 0
        place = BETWEEN_ITEMS.match(text, place).end()  # type: ignore[union-attr]
        if text.startswith("]", place):
            if (text[place + 1 :] + file.read(MAX_LINE_CHARACTERS)).strip():
                raise InputError(f"More text follows the first array. {NOT_ROWS}")
            return
        number += 1
        try:
            item, place = DECODER.raw_decode(text, place)
        except ValueError, RecursionError:
            raise InputError(
                f"Item {number:,} of the array is cut short, is not valid JSON, or is longer than the limit of "
                f"{MAX_LINE_CHARACTERS:,} characters."
            ) from None
        yield number, item
