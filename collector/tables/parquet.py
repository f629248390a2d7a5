"""Reads Parquet files."""

from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from collector.tables.extras import CELLS_PER_BATCH, Extras, as_text
from collector.tables.layout import Layout, Table, best_header, without_filler
from collector.tables.limits import check_rows, check_size


def read_parquet(path: Path, layout: Layout) -> Table:
    scan = pl.scan_parquet(path, glob=False)
    header = scan.collect_schema().names()
    best_header([header], layout)
    check_rows(scan.select(pl.len()).collect().item())
    rows = scan.select(pl.nth(place).alias(name) for name, place in layout.locate(header).items())
    if lists := list(filter(layout.takes_lists, layout.locate(header))):
        nested = cs.nested() & cs.by_name(lists)
        rows = rows.with_columns(nested.map_batches(_as_texts, pl.String, is_elementwise=True))
    rows = rows.with_columns(cs.float().fill_nan(None)).select(pl.all().cast(pl.String).fill_null(""))
    _check_text_size(rows)
    numbered = rows.with_row_index("line", 1).cast({"line": pl.Int32}).collect()
    table = Table(without_filler(numbered, header, layout), [], layout.unused(header), headings=layout.headings(header))
    if layout.keeps_extras:
        table.keep(_read_extras(scan, layout))
    return table


def _check_text_size(rows: pl.LazyFrame) -> None:
    # Parquet stores a repeated value once, so its size on disk says little.
    sizes = rows.select(cs.string().str.len_bytes().cast(pl.Int64).sum()).collect(engine="streaming")
    check_size(sum(column.item() for column in sizes))


def _as_texts(values: pl.Series) -> pl.Series:
    return pl.Series([as_text(value) for value in values.to_list()], dtype=pl.String)


def _read_extras(scan: pl.LazyFrame, layout: Layout) -> Extras:
    schema, extras = scan.collect_schema(), Extras(layout.columns)
    names = extras.name_columns(schema.names(), layout.locate(schema.names()).values())
    # Binary columns often hold whole pictures.
    binary = {place for place, kind in enumerate(schema.dtypes()) if is_binary(kind)}
    names = {place: name for place, name in names.items() if place not in binary}
    if not names:
        return extras
    cells = scan.select(pl.nth(place).alias(str(place)) for place in names).with_columns(
        # Python would show a 32-bit 73.7 as 73.69999694824219, and has no dates before the year 1.
        cs.float().fill_nan(None).cast(pl.String).str.strip_suffix(".0"),
        (cs.date() | cs.datetime()).cast(pl.String).str.replace(r"\.0+($|\+|-)", "${1}"),
    )
    _check_text_size(cells)
    in_order = dict(enumerate(names.values()))
    batches = cells.collect_batches(chunk_size=CELLS_PER_BATCH // len(names))
    for line, row in enumerate((row for batch in batches for row in batch.iter_rows(buffer_size=16)), 1):
        extras.add(line, row, in_order)
    return extras


def is_binary(kind: Any) -> bool:
    if isinstance(kind, pl.Struct):
        return any(is_binary(field.dtype) for field in kind.fields)
    return is_binary(kind.inner) if isinstance(kind, pl.List | pl.Array) else kind == pl.Binary
