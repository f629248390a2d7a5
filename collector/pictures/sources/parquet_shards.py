"""Reads Parquet files that hold pictures, as Hugging Face stores them."""

import json
from collections.abc import Iterator, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS_PER_BATCH = 4
DAMAGE = (pa.ArrowException, OSError, pl.exceptions.PolarsError)


def open_shard(path: Path) -> pq.ParquetFile:
    # With a buffer, pages are read as they are needed. Without, a whole row group is read at once.
    return pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False)


def picture_columns(schema: pa.Schema) -> list[str]:
    """Return the columns that can hold pictures: those of `bytes` and `path` first, and then plain bytes."""
    structs = [
        field.name
        for field in schema
        if pa.types.is_struct(field.type) and any(part.name == "bytes" and _is_bytes(part.type) for part in field.type)
    ]
    plain = [field.name for field in schema if _is_bytes(field.type)]
    return structs + [name for name in plain if name.lower() in ("image", "img", "jpg", "jpeg", "png", "webp", "bytes")]


def _is_bytes(kind: pa.DataType) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind)


def _is_bulk(kind: pa.DataType) -> bool:
    """Whether a column holds bytes or vectors, which are no metadata."""
    if pa.types.is_struct(kind):
        return any(_is_bulk(part.type) for part in kind)
    inner = getattr(kind, "value_type", None)
    return _is_bytes(kind) or (inner is not None and (pa.types.is_floating(inner) or _is_bulk(inner)))


def class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Return the names of the class numbers in each column that has them."""
    found = {}
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        for column, feature in json.loads(schema.metadata[b"huggingface"])["info"]["features"].items():
            inner = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
            if isinstance(inner, dict) and inner.get("_type") == "ClassLabel" and inner.get("names"):
                found[column] = [str(name) for name in inner["names"]]
    return found


def read_metadata(shard: pq.ParquetFile) -> pl.DataFrame:
    """Return every column but the pictures, with names in place of class numbers."""
    schema = shard.schema_arrow
    wanted = [field.name for field in schema if not _is_bulk(field.type)]
    frame = pl.DataFrame(shard.read(wanted)) if wanted else pl.DataFrame()
    for column, names in class_names(schema).items():
        by_number = dict(enumerate(names))
        if column in frame and frame[column].dtype.is_integer():
            frame = frame.with_columns(pl.col(column).replace_strict(by_number, default=None))
        elif column in frame and frame[column].dtype == pl.List:
            frame = frame.with_columns(pl.col(column).list.eval(pl.element().replace_strict(by_number, default=None)))
    return frame


def read_paths(shard: pq.ParquetFile, column: str) -> list[str]:
    """Return the file name that each picture had, or "" where none was kept."""
    kind = shard.schema_arrow.field(column).type
    if not pa.types.is_struct(kind) or kind.get_field_index("path") < 0:
        return [""] * shard.metadata.num_rows
    return [path or "" for path in shard.read([f"{column}.path"]).flatten().column(0).to_pylist()]


def read_pictures(shard: pq.ParquetFile, column: str, rows: Set[int]) -> Iterator[tuple[int, Any]]:
    """Yield each of these rows with its picture's bytes, or with the error that kept it from being read."""
    first = 0
    for group in range(shard.num_row_groups):
        numbers = range(first, first := first + shard.metadata.row_group(group).num_rows)
        left = {number for number in numbers if number in rows}
        batches = shard.iter_batches(ROWS_PER_BATCH, [group], [column], use_threads=False) if left else ()
        try:
            cells = (cell for batch in batches for cell in batch.column(0).to_pylist())
            for number, cell in zip(numbers, cells, strict=False):
                if number in left:
                    left.remove(number)
                    yield number, cell.get("bytes") if isinstance(cell, dict) else cell
        except DAMAGE as error:
            yield from ((number, error) for number in sorted(left))
