"""Reads Parquet files."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from collector.tables.layout import Layout, Table, best_header, without_filler
from collector.tables.limits import check_rows, check_size


def read_parquet(path: Path, layout: Layout) -> Table:
    scan = pl.scan_parquet(path, glob=False)
    header = scan.collect_schema().names()
    best_header([header], layout)
    check_rows(scan.select(pl.len()).collect().item())
    rows = scan.select(pl.nth(place).alias(name) for name, place in layout.locate(header).items())
    rows = rows.with_columns(cs.float().fill_nan(None)).select(pl.all().cast(pl.String).fill_null(""))
    # Parquet stores a repeated value once, so its size on disk says little.
    size = rows.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64)).sum())
    check_size(size.collect(engine="streaming").item() or 0)
    numbered = rows.with_row_index("line", 1).cast({"line": pl.Int32}).collect()
    return Table(without_filler(numbered, header, layout), [], layout.unused(header))
