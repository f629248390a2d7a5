"""Quick ways to widen a frame of hundreds of thousands of rows."""

import numpy as np
import polars as pl


def looked_up(table: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The table's other columns for each of these ids, or nulls. Several times as quick as joining the whole rows."""
    places = table.select(ids.name).with_row_index("place")
    return table.drop(ids.name)[ids.to_frame().join(places, on=ids.name, how="left", maintain_order="left")["place"]]


def unpacked(packed: pl.Series, kind: str) -> tuple[pl.Series, pl.Series]:
    """Read cells of packed numbers: all the numbers in order, and how many each cell has."""
    values = np.frombuffer(b"".join(packed.drop_nulls().to_list()), kind)
    return pl.Series(values), packed.bin.size().fill_null(0) // values.itemsize


def as_lists(values: pl.Series, lengths: pl.Series) -> pl.Series:
    """Cut the values into lists of these lengths, in order. A length of 0 gives null."""
    sizes = lengths.to_numpy().astype(np.int64)
    starts, empty = sizes.cumsum() - sizes, pl.Series(values.name, dtype=pl.List(values.dtype))
    # Nearly all are of one length, and reshaping is much quicker than grouping.
    parts, order = [], []
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        own = values if len(rows) == len(sizes) else values.gather((starts[rows, None] + np.arange(size)).ravel())
        parts.append(own.reshape((-1, size)).arr.to_list() if size else empty.extend_constant(None, len(rows)))
        order.append(rows)
    if len(parts) < 2:
        return parts[0] if parts else empty
    return pl.concat(parts).gather(np.argsort(np.concatenate(order)))
