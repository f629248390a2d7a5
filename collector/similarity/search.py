"""Nearest neighbours with FAISS. Arrays in, arrays out; rows are numbered from 0, and -1 pads a list."""

from collections.abc import Callable
from dataclasses import dataclass

import faiss
import numpy as np

from collector.similarity import duplicates

KEPT = 100
MARGIN = 12  # room for the painting itself and for duplicates, which are dropped
EXACT_UP_TO = 200_000
QUERIES_PER_STEP = 8192


@dataclass
class Lists:
    neighbours: np.ndarray
    similarities: np.ndarray
    groups: np.ndarray  # the lowest row among each row's duplicates


def build_index(vectors: np.ndarray, queries: int) -> faiss.Index:
    """Build an exact index, or an approximate graph if there are enough queries to repay building one."""
    index: faiss.Index = faiss.IndexFlatIP(vectors.shape[1])
    if len(vectors) * queries > EXACT_UP_TO**2:
        index = graph = faiss.IndexHNSWFlat(vectors.shape[1], 32, faiss.METRIC_INNER_PRODUCT)
        graph.hnsw.efConstruction, graph.hnsw.efSearch = 80, 192
    index.add(vectors)
    return index


def update(
    vectors: np.ndarray,
    sketches: np.ndarray,
    fresh: np.ndarray,
    before: Lists,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Lists:
    """Bring the neighbour lists up to date, searching only for what `fresh` rows can change.

    The result is what a search from scratch would give.
    """
    size = len(vectors)
    # A changed picture may have been what linked its old group, so the group is looked at again.
    fresh = fresh | np.isin(before.groups, before.groups[fresh])
    new, old = np.flatnonzero(fresh), np.flatnonzero(~fresh)
    index = build_index(vectors, len(new))
    found, closeness = _search(index, vectors, new, KEPT + MARGIN, progress)

    rows, columns = np.nonzero((closeness > duplicates.LEAST_COSINE) & (found != new[:, None]))
    first, second = new[rows], found[rows, columns]
    same = duplicates.are_twins(first, second, closeness[rows, columns], sketches)
    groups = duplicates.groups(
        size, np.concatenate([first[same], old]), np.concatenate([second[same], before.groups[old]])
    )

    after = Lists(before.neighbours.copy(), before.similarities.copy(), groups)
    _keep_distinct(after, new, found, closeness)
    redo = np.zeros(size, bool)
    if len(old) and len(new):
        redo[old] = _merge_new_into_old(after, vectors, old, new, fresh)

    # Lists that duplicates have thinned out, or that held a changed picture, are searched in full.
    wanted = min(KEPT, len(np.unique(groups)) - 1)
    depth = KEPT + MARGIN
    while len(short := np.flatnonzero(redo | ((after.neighbours >= 0).sum(1) < wanted))):
        depth *= 2
        for part in np.array_split(short, 1 + len(short) * depth // 4_000_000):
            _keep_distinct(after, part, *_search(index, vectors, part, depth))
        redo[:] = False
        if depth >= size:
            break
    return after


def _merge_new_into_old(
    lists: Lists, vectors: np.ndarray, old: np.ndarray, new: np.ndarray, fresh: np.ndarray
) -> np.ndarray:
    """Merge the new rows into the old rows' lists. Returns which old rows need a full search instead."""
    held, held_closeness = lists.neighbours[old], lists.similarities[old]
    stale = ((held >= 0) & fresh[held]).any(1)
    found, closeness = _search(build_index(vectors[new], len(old)), vectors, old, KEPT + MARGIN)
    # Nothing is known about paintings farther than the last of either full list.
    horizon = np.where(held[:, -1] >= 0, held_closeness[:, -1], -np.inf)
    if len(new) > KEPT + MARGIN:
        horizon = np.maximum(horizon, closeness[:, -1])
    found_rows = np.where(found >= 0, new[found], -1)
    merged = np.hstack([held, found_rows])
    merged_closeness = np.hstack([held_closeness, closeness])
    merged[merged_closeness < horizon[:, None]] = -1
    order = np.argsort(-np.where(merged >= 0, merged_closeness, -np.inf), axis=1, kind="stable")
    _keep_distinct(lists, old, np.take_along_axis(merged, order, 1), np.take_along_axis(merged_closeness, order, 1))
    return stale


def _search(
    index: faiss.Index,
    vectors: np.ndarray,
    rows: np.ndarray,
    depth: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[np.ndarray, np.ndarray]:
    depth = min(depth, index.ntotal)
    found, closeness = np.empty((len(rows), depth), np.int32), np.empty((len(rows), depth), np.float32)
    for start in range(0, len(rows), QUERIES_PER_STEP):
        part = slice(start, start + QUERIES_PER_STEP)
        queries = vectors[rows[part]]
        closeness[part], found[part] = index.search(queries, depth)
        progress(min(part.stop, len(rows)), len(rows))
    return found, closeness


def _keep_distinct(lists: Lists, rows: np.ndarray, found: np.ndarray, closeness: np.ndarray) -> None:
    """Store the nearest of each duplicate group, leaving out the row's own group."""
    group = np.where(found >= 0, lists.groups[found], -1)
    order = np.argsort(group, axis=1, kind="stable")
    ordered = np.take_along_axis(group, order, 1)
    nearest_of_group = np.empty(found.shape, bool)
    np.put_along_axis(nearest_of_group, order, np.diff(ordered, axis=1, prepend=-2) != 0, 1)
    keep = nearest_of_group & (found >= 0) & (group != lists.groups[rows, None])
    place = keep.cumsum(1, dtype=np.int32) - 1
    row, column = np.nonzero(keep & (place < KEPT))
    lists.neighbours[rows], lists.similarities[rows] = -1, 0
    lists.neighbours[rows[row], place[row, column]] = found[row, column]
    lists.similarities[rows[row], place[row, column]] = closeness[row, column]
