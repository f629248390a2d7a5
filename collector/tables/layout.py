"""Finds the wanted columns under a header, and gathers their cells."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched
from operator import itemgetter
from typing import Any

import polars as pl

from collector.core.errors import InputError
from collector.tables import limits
from collector.tables.extras import SCHEMA, Extras

HEADER_WITHIN = 50
ROWS_PER_BATCH = 20_000

Record = tuple[int, Sequence[Any]]  # line, cells


class Problems(list[tuple[int, str]]):
    """The line and cause of each row that cannot be read."""

    def add(self, line: int, cause: str) -> None:
        self.append((line, cause))
        if len(self) > limits.MAX_BAD_ROWS:
            line, cause = self[0]
            raise InputError(f"More than {limits.MAX_BAD_ROWS:,} rows cannot be read. Line {line}: {cause}.")


@dataclass
class Table:
    rows: pl.DataFrame  # `line`, and a text column for each of the layout's that the file has
    problems: list[tuple[int, str]] = field(default_factory=list)
    unused_columns: list[str] = field(default_factory=list)
    unused_sheets: list[str] = field(default_factory=list)
    extra_columns: list[str] = field(default_factory=list)  # only if the layout keeps them
    extra_cells: pl.DataFrame = field(default_factory=SCHEMA.to_frame)  # `line`, `column` and `value`
    headings: dict[str, str] = field(default_factory=dict)  # the file's own, for each column of `rows`

    def keep(self, extras: Extras) -> None:
        self.extra_columns, self.unused_columns = list(extras.columns.values()), list(extras.left_out)
        self.extra_cells = extras.cells_on(self.rows["line"])


@dataclass(frozen=True)
class Layout:
    """The columns to look for. Each has the headings it may go by, the preferred one first."""

    columns: Mapping[str, Sequence[str]]
    required: Sequence[str]
    is_row: Callable[[Mapping[str, str]], bool]  # tells a row from a line of prose with as many commas
    keeps_extras: bool = False  # whether to read the other columns too
    keeps_blank_rows: bool = False  # where a row stands for a picture, even with no cell filled
    chosen: Mapping[str, str] = field(default_factory=dict)  # the user's own heading for a column, or "" for none
    free_form: Sequence[str] = ()  # the columns in which a list or an object is read as text

    def mapped(self, pairs: Iterable[Sequence[str]]) -> Layout:
        """Return the layout with the user's pairs of one of its columns and a heading of their file."""
        ours_by_plain, chosen = {plain(column): column for column in self.columns}, dict[str, str]()
        for given, theirs in pairs:
            if not (ours := ours_by_plain.get(plain(given))):
                raise InputError(
                    f'"{given[:40]}" is not one of the columns that Diptych reads ({", ".join(self.columns)}).',
                    by_command="Write --column OURS=THEIRS.",
                )
            if chosen.setdefault(ours, theirs.strip()) != theirs.strip():
                raise InputError(f'{ours} is mapped to both "{chosen[ours][:40]}" and "{theirs[:40]}".')
        return replace(self, chosen=chosen)

    def locate(self, header: Sequence[Any]) -> dict[str, int]:
        chosen = {column: places_of(heading, header) for column, heading in self.chosen.items()}
        taken = {found[0] for found in chosen.values() if found}
        headings = ["" if place in taken else plain(cell) for place, cell in enumerate(header)]
        places = {}
        for column, names in self.columns.items():
            known = [headings.index(name) for name in map(plain, names) if name in headings]
            if found := chosen.get(column, known):
                places[column] = found[0]
        return places

    def missing(self, header: Sequence[Any]) -> list[str]:
        """Return the headings that the header must have, and lacks."""
        places = self.locate(header)
        wanted = dict.fromkeys([*self.required, *(column for column, heading in self.chosen.items() if heading)])
        return [self.chosen.get(column) or column for column in wanted if column not in places]

    def headings(self, header: Sequence[Any]) -> dict[str, str]:
        return {column: str(header[place]).strip() for column, place in self.locate(header).items()}

    def takes_lists(self, column: str) -> bool:
        """Whether a cell may hold several values, as a catalogue lists several artists."""
        return column in self.free_form or (self.keeps_extras and column not in self.required)

    def unused(self, header: Sequence[Any]) -> list[str]:
        used = set(self.locate(header).values())
        return [str(cell).strip()[:60] for place, cell in enumerate(header) if place not in used and plain(cell)]


def plain(heading: Any) -> str:
    return re.sub(r"[\W_]+", "", str(heading).casefold()) if heading else ""


def places_of(heading: str, header: Sequence[Any]) -> list[int]:
    """Return where a user's heading stands. Its exact spelling comes first, as surveys have both Q1_1 and Q11."""
    exact = [place for place, cell in enumerate(header) if heading and str(cell).strip() == heading]
    return exact or [place for place, cell in enumerate(header) if plain(heading) and plain(cell) == plain(heading)]


def columns_error(message: str) -> InputError:
    by_command = "Say which of your columns is which with --column OURS=THEIRS."
    return InputError(message, by_command=by_command, details={"mend": "columns"})


def width_of(header: Sequence[Any]) -> int:
    return max(place for place, cell in enumerate(header) if str(cell).strip()) + 1


def best_header(rows: Sequence[Sequence[Any]], layout: Layout) -> int:
    if not any(plain(cell) for row in rows for cell in row):
        raise InputError("The file is empty.")
    # A title can be the word "Painting": of the rows that would do, the header names the most columns.
    best = min(range(len(rows)), key=lambda n: (len(layout.missing(rows[n])), -len(layout.locate(rows[n]))))
    header = rows[best]
    if missing := layout.missing(header):
        lacks_ours = set(missing) & set(layout.required)
        needed = f" The header must have {', '.join(layout.required)}." if lacks_ours else ""
        raise columns_error(f"No column is called {' or '.join(missing)}.{needed}")
    headings = [plain(cell) for cell in header]
    for column, place in layout.locate(header).items():
        alike = places_of(layout.chosen[column], header) if column in layout.chosen else []
        if (len(alike) or headings.count(headings[place])) > 1:
            raise InputError(f"Two columns are called {str(header[place]).strip()}. Remove or rename one.")
    return best


def collect(header: Sequence[Any], records: Iterable[Record], layout: Layout, problems: Problems) -> Table:
    places, width = layout.locate(header), width_of(header)
    needed = max(places.values()) + 1
    parts = [pl.DataFrame(schema={"line": pl.Int32} | dict.fromkeys(places, pl.String))]
    wanted = itemgetter(*places.values(), 0)  # one more, so that it always gives a tuple
    extras = Extras(layout.columns)
    extra_names = extras.name_columns(header[:width], places.values()) if layout.keeps_extras else {}

    def usable() -> Iterator[Record]:
        """Yield the wanted cells of each well-formed row, and report the other rows."""
        most_rows = limits.MAX_ROWS
        for count, (line, cells) in enumerate(records, 1):
            if count > most_rows:
                limits.check_rows(count)
            if len(cells) == width or (len(cells) >= needed and not "".join(cells[width:]).strip()):
                if extra_names:
                    extras.add(line, cells, extra_names)
                yield line, wanted(cells)
            elif "".join(cells).strip():
                hint = "; quote a cell that contains the delimiter" if len(cells) > width else ""
                problems.add(line, f"has {len(cells)} cells where the header has {width}{hint}")

    for batch in batched(usable(), ROWS_PER_BATCH):
        lines, rows = zip(*batch, strict=True)
        columns = dict(zip(places, zip(*rows, strict=True), strict=False))
        parts.append(pl.DataFrame({"line": lines} | columns, parts[0].schema))
    table = Table(without_filler(pl.concat(parts), header, layout), problems, layout.unused(header))
    table.headings = layout.headings(header)
    if layout.keeps_extras:
        table.keep(extras)
    return table


def without_filler(rows: pl.DataFrame, header: Sequence[Any], layout: Layout) -> pl.DataFrame:
    """Drop blank rows, and the repeated headers of files that were joined end to end."""
    if layout.keeps_blank_rows:
        return rows
    places = layout.locate(header)
    blank = pl.all_horizontal(pl.col(name).str.strip_chars() == "" for name in places)
    repeated = pl.all_horizontal(
        pl.col(name).str.strip_chars_start("\ufeff") == str(header[place]) for name, place in places.items()
    )
    return rows.filter(~blank & ~repeated)
