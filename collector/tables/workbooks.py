"""Reads Excel workbooks, both .xlsx and .xls."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import polars as pl

from collector.core.errors import InputError
from collector.tables.layout import HEADER_WITHIN, Layout, Problems, Table, best_header, collect
from collector.tables.limits import check_size
from collector.tables.sheet_extent import check_extent

Sheet = tuple[str, Sequence[Sequence[str]]]  # name, rows
BEFORE_1900 = r"^(0\d|1[0-8])\d\d-\d\d-\d\d \d\d:\d\d:\d\d$"


def read_xlsx(path: Path, layout: Layout) -> Table:
    return _only_table(xlsx_sheets(path), layout)


def read_xls(path: Path, layout: Layout) -> Table:
    return _only_table(xls_sheets(path), layout)


def xlsx_sheets(path: Path) -> Iterator[Sheet]:
    import fastexcel

    with ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        check_extent(archive)
    try:
        workbook = fastexcel.read_excel(path.read_bytes())  # given a path, it would go by the suffix
        for name in workbook.sheet_names:
            # Raw cells: a reader that infers types would take the text "NA" for a missing value.
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            yield name, _with_early_dates(sheet.to_polars().fill_null(""), workbook, name).rows()
    except fastexcel.FastExcelError as error:
        raise OSError(error) from None


def _with_early_dates(cells: pl.DataFrame, workbook: Any, name: str) -> pl.DataFrame:
    """Correct the dates before 1900, which fastexcel reads a day late, and take the date off a time of day."""
    columns = [column for column in cells.columns if cells[column].str.contains(BEFORE_1900).any()]
    if not columns:
        return cells
    # Read again, since a text that only looks like such a date is right as it is.
    dates = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="datetime").to_polars()
    for column in columns:
        date = pl.lit(dates[column])
        is_time = date.dt.date() == pl.date(1899, 12, 31)
        text = pl.when(is_time).then(date.dt.strftime("%T")).otherwise(date.dt.offset_by("-1d").dt.strftime("%F %T"))
        is_early = pl.col(column).str.contains(BEFORE_1900) & date.is_not_null()
        cells = cells.with_columns(pl.when(is_early).then(text).otherwise(pl.col(column)).alias(column))
    return cells


def xls_sheets(path: Path) -> Iterator[Sheet]:
    """Yield each sheet of an .xls file, using xlrd because fastexcel would allocate every cell up to the farthest."""
    import xlrd

    try:
        with xlrd.open_workbook(path, logfile=io.StringIO(), on_demand=True, ragged_rows=True) as workbook:
            for name in workbook.sheet_names():
                sheet = workbook.sheet_by_name(name)
                rows = [[_text(cell, workbook.datemode) for cell in row] for row in sheet.get_rows()]
                width = max(map(len, rows[:HEADER_WITHIN]), default=0)
                yield name, [row and row + [""] * (width - len(row)) for row in rows]
                workbook.unload_sheet(name)
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise OSError(f"it is damaged, has a password, or is no workbook ({error})") from None


def _text(cell: Any, datemode: int) -> str:
    """Write an .xls cell as the same cell of an .xlsx file is read."""
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "true" if cell.value else "false"
    if cell.ctype == xlrd.XL_CELL_DATE and cell.value >= 0:
        with suppress(OverflowError):
            moment = xlrd.xldate_as_datetime(cell.value, datemode)
            return moment.strftime("%H:%M:%S" if cell.value < 1 else "%Y-%m-%d %H:%M:%S")
    return cell.value if isinstance(cell.value, str) else repr(cell.value).removesuffix(".0")


def _only_table(sheets: Iterable[Sheet], layout: Layout) -> Table:
    tables, refusals = {}, {}
    for name, rows in sheets:
        if not any(cell.strip() for row in rows for cell in row):
            continue
        try:
            start = best_header(rows[:HEADER_WITHIN], layout)
        except InputError as refusal:
            refusals[name] = refusal
        else:
            tables[name] = collect(rows[start], enumerate(rows[start + 1 :], start + 2), layout, Problems())
    if len(tables) > 1:
        raise InputError(f"The sheets {' and '.join(tables)} each hold a table. Save each as a file of its own.")
    if not tables:
        raise next(iter(refusals.values()), InputError("The file is empty."))
    [table] = tables.values()
    table.unused_sheets = list(refusals)
    return table
