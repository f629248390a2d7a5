"""Length, vocabulary and specificity of paired texts. Arrays in, numbers out."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from collector.reporting.intervals import Clusters, Estimate, compare

VOCABULARY_SAMPLES = (1000, 500, 200, 100, 50, 20)  # in words: the largest that the texts allow

Texts = Sequence[Sequence[str]]  # each as its words


def compare_means(
    first: np.ndarray, contrastive: np.ndarray, clusters: Clusters, *, most: float = np.inf
) -> dict[str, Estimate]:
    one, other = (csr_array(np.column_stack([values, np.ones(len(values))])) for values in (first, contrastive))
    return compare(lambda totals: totals[:, 0] / totals[:, 1], one, other, clusters, most=most)


def compare_length(first: Texts, contrastive: Texts, clusters: Clusters) -> dict[str, Estimate]:
    return compare_means(_lengths(first), _lengths(contrastive), clusters)


def compare_vocabulary(first: Texts, contrastive: Texts, clusters: Clusters) -> dict[str, Any] | None:
    """Compare the different words among equally many words of each side. None if there are too few to draw from."""
    available = min(
        lengths.sum() - np.bincount(np.unique(grouping, return_inverse=True)[1], lengths).max()
        for lengths in (_lengths(first), _lengths(contrastive))
        for grouping in clusters.groupings
    )
    if not (drawn := next((size for size in VOCABULARY_SAMPLES if size <= available), 0)):
        return None
    statistic = partial(different_words, drawn=drawn)
    return {"words": drawn} | compare(statistic, _word_counts(first), _word_counts(contrastive), clusters, most=drawn)


def different_words(counts: np.ndarray, drawn: int) -> np.ndarray:
    """For each row of word counts, how many different words a random draw holds on average (rarefaction)."""
    totals = counts.sum(1, keepdims=True)
    sizes = np.arange(drawn, totals.max() + 1)
    # The logarithm of the number of ordered draws from a pool of each size. A pool that is too small has none.
    draws = np.concatenate([np.full(drawn, -np.inf), gammaln(sizes + 1) - gammaln(sizes - drawn + 1)])
    return (1 - np.exp(draws[totals - counts] - draws[totals])).sum(1)


def outranked(texts: np.ndarray, own: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """For each text's vector, the share of the neighbours that fit it worse than its painting. A tie counts half."""
    leads = texts @ (own - neighbours).T
    return (np.sign(leads).mean(1) + 1) / 2


def _lengths(texts: Texts) -> np.ndarray:
    return np.array([len(words) for words in texts])


def _word_counts(texts: Texts) -> csr_array:
    """A row for each text, and a column for each different word."""
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(word, len(numbers)) for words in texts for word in words]
    rows = np.repeat(np.arange(len(texts)), _lengths(texts))
    return csr_array((np.ones(len(rows), int), (rows, columns)), shape=(len(texts), len(numbers)))
