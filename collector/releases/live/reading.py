"""Gives the live annotations and embeddings as open Parquet files, and the annotations page by page."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import polars as pl
from django.conf import settings
from django.db import connection

from collector.annotations import live_cache
from collector.core import home
from collector.models import Annotation, Painting
from collector.releases.live.filters import Filters
from collector.releases.live.process import write_apart
from collector.releases.live.state import current_edition, current_flags, current_state, table_prefix
from collector.releases.live.writing import WRITERS

MOST_WRITTEN_HERE = 3000  # rows or paintings, for which starting a process would cost more than the work
# Of a web process's six threads, the others stay free for participants.
_places = threading.BoundedSemaphore(3)


class Busy(Exception):
    """Too many requests are waiting for a live file already."""


def open_annotations(filters: Filters) -> BinaryIO:
    """Return the rows that pass. They are never older than the call."""
    filters, state = filters.checked(), current_state()
    if filters.conditions():
        with _turn():
            return _written("annotations", filters.model_dump(mode="json"))
    if file := live_cache.open_table(state.is_covered_by):
        return file
    with _turn():
        # Those who have waited together share one file.
        return live_cache.open_table(state.is_covered_by) or _written("annotations", {})


def open_embeddings() -> BinaryIO:
    with _turn():
        return _written("embeddings", {})


def read_page(filters: Filters, *, after: int, limit: int) -> tuple[pl.DataFrame, bool]:
    """Return the first rows with an id above `after`, and whether more follow."""
    wanted = [pl.col("id") > after, *filters.checked().conditions()]

    def page_in(file: BinaryIO) -> pl.DataFrame:
        with file:
            return pl.scan_parquet(file).filter(wanted).head(limit + 1).collect(engine="streaming")

    # New answers go at the end, so only the last page needs them. The others cost the same while a study runs.
    beginning = table_prefix(current_edition(), current_flags())
    earlier = live_cache.open_table(lambda name: name.startswith(beginning))
    if not earlier or (rows := page_in(earlier)).height <= limit:
        rows = page_in(open_annotations(Filters()))
    return rows.head(limit), rows.height > limit


@contextmanager
def _turn() -> Iterator[None]:
    """One file is written at a time on this machine, so memory does not grow with the number of requests."""
    if not _places.acquire(blocking=False):
        raise Busy
    try:
        with home.lock(settings.HOME, "live"):
            yield
    finally:
        _places.release()


def _written(name: str, options: dict[str, Any]) -> BinaryIO:
    is_small = not any(model.objects.all()[MOST_WRITTEN_HERE:].exists() for model in (Annotation, Painting))
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile(dir=settings.HOME))
        if is_small or connection.in_atomic_block:  # another process would not see this transaction's rows
            WRITERS[name](file, **options)
        else:
            write_apart(name, file, options)
        file.seek(0)
        on_failure.pop_all()
        return file
