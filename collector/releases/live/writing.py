"""Writes the live files. This is the heavy work, which `process` keeps out of the web server."""

import shutil
from collections.abc import Callable
from typing import Any, BinaryIO

import polars as pl

from collector.annotations import live_cache
from collector.core.database import snapshot
from collector.models import Installation
from collector.releases.dataset import Dataset
from collector.releases.embeddings import embedding_table
from collector.releases.live.cached_dataset import CachedDataset
from collector.releases.live.filters import Filters
from collector.releases.live.state import current_state, forget_outdated
from collector.releases.tables import annotation_table

ROWS_PER_GROUP = 20_000  # a page of JSON decodes one


def write_annotations(target: BinaryIO, **filters: Any) -> None:
    conditions = Filters(**filters).conditions()
    if conditions and (kept := live_cache.open_table(current_state().is_covered_by)):
        with kept:
            _write(pl.scan_parquet(kept).filter(conditions), target)
        return
    with snapshot():
        state = current_state()
        dataset, demo = CachedDataset(state), Installation.objects.filter(demo=True).exists()
        dataset.read()
    table = annotation_table(dataset, demo=demo, ids=dataset.annotations["annotation_id"])
    _write(table.filter(True, *conditions), target)
    dataset.remember()
    if not conditions:
        live_cache.empty(spare=lambda name: name.endswith(".arrow"))
        target.seek(0)
        live_cache.keep(state.table_name, lambda file: shutil.copyfileobj(target, file, 2**20))
    forget_outdated()  # a text may have been withdrawn since the snapshot


def write_embeddings(target: BinaryIO) -> None:
    with snapshot():
        table = embedding_table(Dataset())
    _write(table.lazy(), target)


def _write(table: pl.LazyFrame, target: BinaryIO) -> None:
    table.sink_parquet(target, row_group_size=ROWS_PER_GROUP, compression_level=1)


WRITERS: dict[str, Callable[..., None]] = {"annotations": write_annotations, "embeddings": write_embeddings}
