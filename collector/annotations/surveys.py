"""Leaves out the rows that Qualtrics writes under its header: each question's text and, in CSV, its import id."""

from dataclasses import replace

import polars as pl

from collector.tables.layout import Layout, Table

MARKER = "start_date"
EXTRA_HEADERS = 2


def watching(layout: Layout) -> Layout:
    """Return the layout with the first column of every such export. A workbook has nothing else to tell it by."""
    return replace(layout, columns={**layout.columns, MARKER: ["StartDate"]}, free_form=[*layout.free_form, MARKER])


def drop_extra_headers(table: Table) -> None:
    cell = pl.col(pl.String)
    is_header = pl.any_horizontal(cell.str.starts_with('{"ImportId":') | (cell == "Start Date"))
    if last := table.rows.head(EXTRA_HEADERS).filter(is_header)["line"].max():
        table.rows = table.rows.filter(pl.col("line") > last)
    if heading := table.headings.pop(MARKER, None):
        table.rows = table.rows.drop(MARKER)
        table.unused_columns.insert(0, heading)
