"""Reads a table, however it was saved, into text columns with the line that each row came from."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, islice, product
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO
from zipfile import BadZipFile, ZipFile

import polars as pl

from collector.catalog.sheet_extent import check_extent
from collector.database import batched
from collector.errors import InputError
from collector.frames import without_collections

MAX_BYTES = 2 * 2**30
MAX_ROWS = 10_000_000
MAX_LINE_CHARACTERS = 1_000_000
HEADER_WITHIN, HEADER_CHARACTERS = 50, 10_000
DELIMITERS = ",;\t|"
ROWS_PER_BATCH = 20_000

csv.field_size_limit(MAX_LINE_CHARACTERS)

Record = tuple[int, Sequence[Any]]  # line, cells


@dataclass(frozen=True)
class Layout:
    """The columns to look for. Each has the headings it may go by, the preferred one first."""

    columns: Mapping[str, Sequence[str]]
    required: Sequence[str]

    def locate(self, header: Sequence[Any]) -> dict[str, int]:
        headings = [_plain(cell) for cell in header]
        places = {}
        for column, names in self.columns.items():
            if name := next((name for name in map(_plain, names) if name in headings), None):
                places[column] = headings.index(name)
        return places

    def missing(self, header: Sequence[Any]) -> list[str]:
        places = self.locate(header)
        return [column for column in self.required if column not in places]


@dataclass
class Table:
    rows: pl.DataFrame  # `line`, and a text column for each of the layout's that the file has
    problems: list[tuple[int, str]] = field(default_factory=list)


def read_table(path: Path, layout: Layout, *, encoding: str = "utf-8") -> Table:
    """CSV with any common delimiter, or JSON Lines (either may be gzipped); .xlsx; Parquet."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    _check_size(path.stat().st_size)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    try:
        if suffix in (".xlsx", ".xlsm"):
            return _read_workbook(path, layout)
        if suffix in (".parquet", ".pq"):
            return _read_parquet(path, layout)
        with _open_text(path, encoding) as lines, without_collections():
            return (_read_json_lines if suffix in (".jsonl", ".ndjson") else _read_delimited)(lines, layout)
    except UnicodeError:
        raise InputError(
            f"{path.name} is not {encoding} text. Name its encoding with --encoding "
            "(cp1252 for Excel's plain CSV, utf-16 for its Unicode text), or save it as UTF-8."
        ) from None
    except (OSError, EOFError, zlib.error, BadZipFile, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path.name} cannot be read: {str(error).splitlines()[0]}") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _plain(heading: Any) -> str:
    return re.sub(r"[\W_]+", "", str(heading or "").casefold())


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The table holds more than the limit of {MAX_BYTES // 2**30} GB. Split it.")


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Split it.")


@contextmanager
def _open_text(path: Path, encoding: str) -> Iterator[Iterator[str]]:
    opener: Callable[..., Any] = open
    if path.suffix.lower() == ".gz":
        opener = gzip.open
        # Measured first, so that a bomb is refused before any of it is held in memory.
        with gzip.open(path) as packed:
            _check_size(packed.seek(MAX_BYTES + 1))
    try:
        file = opener(path, "rt", encoding=encoding, newline="")
    except LookupError:
        raise InputError(f"{encoding} is not a known text encoding.") from None
    with file:
        lines = _bounded_lines(file)
        yield chain([next(lines, "").removeprefix("\ufeff")], lines)


def _bounded_lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"A line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _read_delimited(lines: Iterator[str], layout: Layout) -> Table:
    top = list(islice(lines, HEADER_WITHIN))
    if top and "\0" in top[0]:
        raise UnicodeError

    def cells_of(line: str, delimiter: str) -> list[str]:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])

    guesses = list(product(range(len(top)), DELIMITERS))
    beginnings = [cells_of(top[number][:HEADER_CHARACTERS], delimiter) for number, delimiter in guesses]
    number, delimiter = guesses[_best_header(beginnings, layout)]
    header = cells_of(top[number], delimiter)
    # A file that pads its header after each delimiter pads its cells too.
    padded = top[number].count(f"{delimiter} ") >= max(1, len(header) - 1)
    body = chain(top[number + 1 :], lines)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=padded, strict=True)
    problems: list[tuple[int, str]] = []

    def records() -> Iterator[Record]:
        line = number + 2
        while True:
            try:
                for cells in reader:
                    yield line, cells
                    line = number + 2 + reader.line_num
                return
            except csv.Error:
                last = number + 1 + reader.line_num
                reach = f", so the row runs on to line {last}" if last > line else ""
                problems.append((line, f'a quotation mark is unclosed or not doubled ("") inside a cell{reach}'))
                _check_problems(problems)
                line = last + 1

    return _collect(header, records(), layout, problems)


def _best_header(rows: Sequence[Sequence[Any]], layout: Layout) -> int:
    if not any(_plain(cell) for row in rows for cell in row):
        raise InputError("The file is empty.")
    # A title can be the word "Painting": of the rows that would do, the header names the most columns.
    best = min(range(len(rows)), key=lambda n: (len(layout.missing(rows[n])), -len(layout.locate(rows[n]))))
    header = rows[best]
    if missing := layout.missing(header):
        raise InputError(
            f"No column is called {' or '.join(missing)}. The header must have {', '.join(layout.required)}."
        )
    headings = [_plain(cell) for cell in header]
    for place in layout.locate(header).values():
        if headings.count(headings[place]) > 1:
            raise InputError(f"Two columns are called {str(header[place]).strip()}. Remove or rename one.")
    return best


def _collect(
    header: Sequence[Any], records: Iterable[Record], layout: Layout, problems: list[tuple[int, str]]
) -> Table:
    places = layout.locate(header)
    width = max(index for index, cell in enumerate(header) if _plain(cell)) + 1
    needed = max(places.values()) + 1
    parts = [pl.DataFrame(schema={"line": pl.Int32} | dict.fromkeys(places, pl.String))]
    wanted = itemgetter(*places.values(), 0)  # one more, so that it always gives a tuple

    def usable() -> Iterator[Record]:
        """Only the wanted cells are kept, since a row can have thousands."""
        for count, (line, cells) in enumerate(records, 1):
            if count > MAX_ROWS:
                _check_rows(count)
            if len(cells) == width or (len(cells) >= needed and not "".join(cells[width:]).strip()):
                yield line, wanted(cells)
            elif "".join(cells).strip():
                hint = "; quote a cell that contains the delimiter" if len(cells) > width else ""
                problems.append((line, f"has {len(cells)} cells where the header has {width}{hint}"))
                _check_problems(problems)

    for batch in batched(usable(), ROWS_PER_BATCH):
        lines, rows = zip(*batch, strict=True)
        columns = dict(zip(places, zip(*rows, strict=True), strict=False))
        parts.append(pl.DataFrame({"line": lines} | columns, parts[0].schema))
    return _without_filler(pl.concat(parts), {name: header[place] for name, place in places.items()}, problems)


def _check_problems(problems: list[tuple[int, str]]) -> None:
    if len(problems) > 100_000:
        line, cause = problems[0]
        raise InputError(f"More than 100,000 rows cannot be read. Line {line}: {cause}.")


def _without_filler(rows: pl.DataFrame, headings: Mapping[str, Any], problems: list[tuple[int, str]]) -> Table:
    """Drop blank rows, and the repeated headers of files that were joined end to end."""
    blank = pl.all_horizontal(pl.col(name).str.strip_chars() == "" for name in headings)
    repeated = pl.all_horizontal(
        pl.col(name).str.strip_chars_start("\ufeff") == str(heading) for name, heading in headings.items()
    )
    return Table(rows.filter(~blank & ~repeated), problems)


def _read_json_lines(lines: Iterator[str], layout: Layout) -> Table:
    problems: list[tuple[int, str]] = []
    names = list(layout.columns)
    seen: set[str] = set()
    places_by_keys: dict[tuple[str, ...], dict[str, int]] = {}

    def records() -> Iterator[Record]:
        for line, text in enumerate(lines, 1):
            if not text.strip():
                continue
            try:
                item = json.loads(text, parse_int=str, parse_float=str)
                keys, values = tuple(item), list(item.values())
                if keys not in places_by_keys:
                    places_by_keys[keys] = layout.locate(keys)
                    seen.update(places_by_keys[keys])
                found = {name: values[place] for name, place in places_by_keys[keys].items()}
                cells = ["" if found.get(name) is None else str(found[name]) for name in names]
                "".join(cells).encode()
            except (ValueError, TypeError, AttributeError, RecursionError):
                problems.append((line, "is not a JSON object of valid text"))
                _check_problems(problems)
            else:
                yield line, cells

    table = _collect(names, records(), layout, problems)
    _best_header([sorted(seen) or ["no columns"]], layout)
    return Table(table.rows.select("line", *(name for name in names if name in seen)), problems)


def _read_parquet(path: Path, layout: Layout) -> Table:
    scan = pl.scan_parquet(path, glob=False)
    header = scan.collect_schema().names()
    _best_header([header], layout)
    _check_rows(scan.select(pl.len()).collect().item())
    places = layout.locate(header)
    rows = scan.select(pl.nth(place).cast(pl.String).fill_null("").alias(name) for name, place in places.items())
    # Parquet stores a repeated value once, so its size on disk says little.
    size = rows.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64)).sum())
    _check_size(size.collect(engine="streaming").item() or 0)
    numbered = rows.with_row_index("line", 1).cast({"line": pl.Int32}).collect()
    return _without_filler(numbered, {name: header[place] for name, place in places.items()}, [])


def _read_workbook(path: Path, layout: Layout) -> Table:
    import fastexcel

    with ZipFile(path) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        check_extent(archive)
    tables, refusals = {}, []
    try:
        workbook = fastexcel.read_excel(path)
        for name in workbook.sheet_names:
            # Raw cells: a reader that infers types would take the text "NA" for a missing value.
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            rows = sheet.to_polars().fill_null("").rows()
            try:
                start = _best_header(rows[:HEADER_WITHIN], layout)
            except InputError as refusal:
                refusals.append(refusal)
            else:
                tables[name] = _collect(rows[start], enumerate(rows[start + 1 :], start + 2), layout, [])
    except fastexcel.FastExcelError as error:
        raise OSError(error) from None
    if len(tables) > 1:
        raise InputError(f"The sheets {' and '.join(tables)} each hold a table. Save each as a file of its own.")
    if not tables:
        raise refusals[0]
    return next(iter(tables.values()))
