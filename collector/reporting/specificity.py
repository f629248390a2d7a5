"""How high CLIP ranks a text's own painting among its neighbours. Loads the model, so only heavy work calls it."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from collector.core.progress import Progress, silent
from collector.models import Neighbourhood
from collector.reporting.measures import outranked
from collector.similarity.stored import GRID, encoder_name, load_vectors

AT_ONCE = 256


def neighbours_of(paintings: np.ndarray) -> dict[int, np.ndarray]:
    """The nearest of each painting that has any. The stored lists hold no duplicate of it, and no picture twice."""
    lists = Neighbourhood.objects.filter(
        pk__among=paintings, painting__embedding__encoder=encoder_name(), painting__embedding__indexed=True
    )
    return {pk: np.frombuffer(ids, "<i4")[:GRID] for pk, ids in lists.values_list("pk", "ids") if len(ids)}


def embed_texts(texts: Sequence[str], progress: Progress = silent) -> np.ndarray:
    from collector.similarity.embedding import configured_encoder

    encoder, parts = configured_encoder(), []
    # A batch costs as much as its longest text, so texts of one length go together.
    order = np.argsort([len(text) for text in texts], kind="stable")
    for number, batch in enumerate(batched(order.tolist(), AT_ONCE)):
        progress("Comparing texts with paintings", number * AT_ONCE, len(texts))
        parts.append(encoder.texts([texts[place] for place in batch]))
    return np.concatenate(parts)[np.argsort(order)]


def specificity(texts: np.ndarray, paintings: np.ndarray, neighbours: dict[int, np.ndarray]) -> np.ndarray:
    """Score text vectors, given as sides × paintings × width, in a sides × paintings array.

    A painting gets NaN if its embedding, or those of all its neighbours, have gone since the lists were read.
    """
    scores = np.full(texts.shape[:2], np.nan)
    for batch in batched(enumerate(paintings.tolist()), AT_ONCE):
        ids, vectors = load_vectors({pk for _, own in batch for pk in (own, *neighbours[own].tolist())})
        row_of = {pk: row for row, pk in enumerate(ids.tolist())}
        for place, own in batch:
            others = [row_of[pk] for pk in neighbours[own].tolist() if pk in row_of]
            if own in row_of and others:
                scores[:, place] = outranked(texts[:, place], vectors[row_of[own]], vectors[others])
    return scores
