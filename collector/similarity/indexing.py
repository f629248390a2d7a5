"""Brings the stored neighbour lists and duplicate groups up to date with the embeddings."""

from itertools import batched

import numpy as np

from collector.core.database import bulk_step, execute_many, snapshot
from collector.core.progress import Progress
from collector.models import Embedding, Neighbourhood, Painting
from collector.pictures.hiding import set_hidden
from collector.similarity import search
from collector.similarity.stored import encoder_name, load_vectors


def update_neighbours(progress: Progress) -> None:
    """Safe to interrupt: embeddings are marked as indexed only once every list is written."""
    with snapshot():
        ids, vectors = load_vectors()
        rows = list(Embedding.objects.filter(encoder=encoder_name()).order_by("pk").values_list("indexed", "sketch"))
        before = _stored_lists(ids)
    fresh = np.array([not indexed for indexed, _ in rows], bool)
    if not fresh.any():
        return
    sketches = np.frombuffer(b"".join(sketch for _, sketch in rows), np.uint8).reshape(len(ids), -1)
    after = search.update(
        vectors, sketches, fresh, before, lambda done, total: progress("Finding neighbours", done, total)
    )

    changed = np.flatnonzero(fresh | (after.neighbours != before.neighbours).any(1))
    lengths = (after.neighbours >= 0).sum(1)
    execute_many(
        """INSERT INTO collector_neighbourhood (painting_id, ids, similarities) VALUES {rows}
        ON CONFLICT (painting_id) DO UPDATE SET ids = excluded.ids, similarities = excluded.similarities""",
        (
            (
                int(ids[row]),
                ids[after.neighbours[row, : lengths[row]]].astype("<i4").tobytes(),
                after.similarities[row, : lengths[row]].astype("<f4").tobytes(),
            )
            for row in changed
        ),
    )
    _store_groups(ids, after.groups)
    for batch in batched(ids[fresh].tolist(), 1000):
        with bulk_step():
            Embedding.objects.filter(pk__in=batch).update(indexed=True)


def _stored_lists(ids: np.ndarray) -> search.Lists:
    size = len(ids)
    lists = search.Lists(
        np.full((size, search.KEPT), -1, np.int32), np.zeros((size, search.KEPT), np.float32), np.arange(size)
    )
    row_of = np.full(max(Painting.objects.order_by("-pk").values_list("pk", flat=True)[:1], default=0) + 1, -1)
    row_of[ids] = np.arange(size)
    for painting_id, neighbours, similarities in Neighbourhood.objects.values_list().iterator(5000):
        rows = row_of[np.frombuffer(neighbours, "<i4")]
        if row_of[painting_id] >= 0 and (rows >= 0).all():
            lists.neighbours[row_of[painting_id], : len(rows)] = rows
            lists.similarities[row_of[painting_id], : len(rows)] = np.frombuffer(similarities, "<f4")
    for painting_id, group in Painting.objects.filter(twin_group__isnull=False).values_list("pk", "twin_group"):
        if min(row_of[painting_id], row_of[group]) >= 0:
            lists.groups[row_of[painting_id]] = row_of[group]
    return lists


def _store_groups(ids: np.ndarray, groups: np.ndarray) -> None:
    in_company = np.bincount(groups)[groups] > 1
    wanted = dict(zip(ids[in_company].tolist(), ids[groups[in_company]].tolist(), strict=True))
    held = dict(Painting.objects.filter(twin_group__isnull=False).values_list("pk", "twin_group"))
    for batch in batched([pk for pk in wanted.keys() | held.keys() if wanted.get(pk) != held.get(pk)], 200):
        with bulk_step():
            for pk in batch:
                Painting.objects.filter(pk=pk).update(twin_group=wanted.get(pk))
    # Staff's own hiding first, so that a group keeps it when a tag later lets go.
    for by_tag in (False, True):
        hidden_twins = Painting.objects.filter(hidden=True, hidden_by_tag=by_tag, twin_group__isnull=False)
        set_hidden(list(hidden_twins.values_list("pk", flat=True)), hidden=True, by_tag=by_tag)
