"""The frozen features that the research tools train on."""

from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

import numpy as np

from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.models import Painting
from collector.research.features import GRID_SIDE, cached, store
from collector.research.messages import say
from collector.similarity.embedding import configured_encoder, open_picture
from collector.similarity.stored import encoder_name, load_vectors

Computed = Iterator[tuple[Sequence[str], np.ndarray]]  # some pictures' digests, and their features


class Features(NamedTuple):
    whole: np.ndarray  # the embedding of each painting
    parts: np.ndarray  # its grid, or its objects


def load_features(
    painting_ids: Sequence[int], reduce: Callable[[np.ndarray], np.ndarray] = np.asarray, progress: Progress = silent
) -> Features:
    """Return the paintings' embeddings and grids in the order given, and compute the grids that are not stored yet."""

    def compute(digests: Sequence[str]) -> Computed:
        encoder = configured_encoder(for_patches=True)

        def prepare(batch: Sequence[str]) -> list[Any]:
            return [encoder.whole_picture(open_picture(digest, encoder.side)) for digest in batch]

        return encoder.in_batches(prepare, lambda pixels: encoder.patches(pixels, GRID_SIDE), digests)

    return _load(painting_ids, encoder_name(), compute, reduce, progress, "Computing patch features")


def load_objects(painting_ids: Sequence[int], progress: Progress = silent) -> Features:
    from collector.core.devices import chosen_device  # these two import torch, which stored grids do not need
    from collector.research import detector

    def compute(digests: Sequence[str]) -> Computed:
        model = detector.load_detector(chosen_device())
        for batch in batched(digests, 2 if model.device == "cpu" else 32):
            yield batch, model.objects([open_picture(digest, model.side) for digest in batch])

    return _load(painting_ids, detector.MODEL, compute, np.asarray, progress, "Detecting objects")


def _load(
    painting_ids: Sequence[int],
    model: str,
    compute: Callable[[Sequence[str]], Computed],
    reduce: Callable[[np.ndarray], np.ndarray],
    progress: Progress,
    step: str,
) -> Features:
    digests: dict[int, str] = {}
    vectors: dict[int, np.ndarray] = {}
    for batch in batched(painting_ids, 5000):
        digests |= Painting.objects.filter(pk__in=batch).values_list("pk", "digest")
        ids, found = load_vectors(batch)
        vectors |= zip(ids.tolist(), found, strict=True)
    if missing := len(set(painting_ids) - vectors.keys()):
        raise InputError(say(f"Paintings with no picture or embedding: {missing:,}. Run import_paintings first."))

    reduced: dict[str, np.ndarray] = {}
    distinct = list(dict.fromkeys(digests[pk] for pk in painting_ids))
    for done, digest in enumerate(distinct, 1):
        if (stored := cached(model, digest)) is not None:
            reduced[digest] = reduce(stored)
        if done % 500 == 0:
            progress("Reading stored features", done, len(distinct))
    if unseen := [digest for digest in distinct if digest not in reduced]:
        for part, computed in compute(unseen):
            for digest, features in zip(part, computed.astype(np.float16), strict=True):
                store(model, digest, features)
                reduced[digest] = reduce(features)
            progress(step, len(reduced), len(distinct))
    return Features(
        np.array([vectors[pk] for pk in painting_ids]), np.array([reduced[digests[pk]] for pk in painting_ids])
    )
