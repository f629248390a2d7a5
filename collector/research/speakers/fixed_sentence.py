"""The one sentence that scores best when every painting gets it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

LONGEST_PHRASE, LENGTH_SPREAD = 4, 6  # CIDEr's own


def best_sentence(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> str:
    """Return the candidate with the best CIDEr. Without CIDEr's clipping, one product scores all candidates."""
    candidates, texts = sorted(set(candidates)), [text for own in references for text in own]
    painting_of = np.repeat(np.arange(len(references)), [len(own) for own in references])
    split = [text.split() for text in (*texts, *candidates)]
    lengths = np.array([len(words) for words in split])
    # References of one length share a penalty, so they are summed first.
    distinct, length_of = np.unique(lengths[: len(texts)], return_inverse=True)
    by_length = sparse.csr_array((1 / np.bincount(painting_of)[painting_of], (length_of, np.arange(len(texts)))))
    by_painting = sparse.csr_array((np.ones(len(texts)), (painting_of, np.arange(len(texts)))))
    penalties = np.exp(-((lengths[len(texts) :, None] - distinct) ** 2) / (2 * LENGTH_SPREAD**2))

    scores = np.zeros(len(candidates))
    for size in range(1, LONGEST_PHRASE + 1):
        counts = _phrase_counts(split, size)
        paintings_with = (by_painting @ counts[: len(texts)] > 0).sum(0)
        weighted = counts.multiply(np.log(len(references) / np.maximum(paintings_with, 1))).tocsr()
        unit = weighted.multiply(1 / np.maximum(np.sqrt(weighted.power(2).sum(1)), 1e-9)[:, None]).tocsr()
        scores += ((unit[len(texts) :] @ (by_length @ unit[: len(texts)]).T).toarray() * penalties).sum(1)
    return candidates[scores.argmax()]


def _phrase_counts(texts: Sequence[Sequence[str]], size: int) -> sparse.csr_array:
    columns: dict[tuple[str, ...], int] = {}
    counts = Counter(
        (row, columns.setdefault(tuple(words[start : start + size]), len(columns)))
        for row, words in enumerate(texts)
        for start in range(len(words) - size + 1)
    )
    places = np.array(list(counts), int).reshape(-1, 2).T
    return sparse.csr_array(
        (np.array(list(counts.values()), float), tuple(places)), shape=(len(texts), len(columns) + 1)
    )
