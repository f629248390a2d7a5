"""The frozen features that the research tools train on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from collector.database import batched
from collector.errors import InputError
from collector.models import Painting
from collector.progress import Progress, silent
from collector.research.features import GRID_SIDE, cached_grid, store_grid
from collector.similarity.embedding import configured_encoder, open_picture
from collector.similarity.stored import load_vectors


class Features(NamedTuple):
    whole: np.ndarray  # the embedding of each painting
    cells: np.ndarray  # its grid


def load_features(
    painting_ids: Sequence[int], reduce: Callable[[np.ndarray], np.ndarray] = np.asarray, progress: Progress = silent
) -> Features:
    """In the order given. Grids that are not stored yet are computed, which takes about as long as embedding."""
    digests: dict[int, str] = {}
    vectors: dict[int, np.ndarray] = {}
    for batch in batched(painting_ids, 5000):
        digests |= Painting.objects.filter(pk__in=batch).values_list("pk", "digest")
        ids, found = load_vectors(batch)
        vectors |= zip(ids.tolist(), found, strict=True)
    if missing := len(set(painting_ids) - vectors.keys()):
        raise InputError(f"Paintings with no picture or embedding: {missing:,}. Run import_paintings first.")
    places = defaultdict(list)
    for place, pk in enumerate(painting_ids):
        places[digests[pk]].append(place)

    whole = np.array([vectors[pk] for pk in painting_ids])
    shape = reduce(np.zeros((GRID_SIDE**2, whole.shape[1]), np.float16)).shape
    cells, unseen = np.empty((len(painting_ids), *shape), np.float16), []
    for done, digest in enumerate(places, 1):
        if (grid := cached_grid(digest)) is None:
            unseen.append(digest)
        else:
            cells[places[digest]] = reduce(grid)
        if done % 500 == 0:
            progress("Reading stored features", done, len(places))
    if unseen:
        encoder, done = configured_encoder(for_patches=True), 0

        def prepare(batch: list[str]) -> list[Any]:
            return [encoder.whole_picture(open_picture(digest, encoder.side)) for digest in batch]

        for part, grids in encoder.in_batches(prepare, lambda pixels: encoder.patches(pixels, GRID_SIDE), unseen):
            for digest, grid in zip(part, grids.astype(np.float16), strict=True):
                store_grid(digest, grid)
                cells[places[digest]] = reduce(grid)
            done += len(part)
            progress("Computing patch features", done, len(unseen))
    return Features(whole, cells)
