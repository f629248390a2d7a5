"""Measures of emotional balance. Arrays in, numbers out; docs/methods.md defines each."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from collector.emotions import LABELS, NEGATIVE, POSITIVE


def neighbourhoods(neighbours: np.ndarray, takes_part: np.ndarray) -> csr_array:
    """Row i averages over painting i and those of its neighbours that take part. Empty if i does not."""
    size = len(neighbours)
    members = np.hstack([np.arange(size, dtype=np.int32)[:, None], neighbours])
    present = takes_part[members] & takes_part[:, None]
    counts = present.sum(1)
    weights = np.repeat(1 / np.maximum(counts, 1), counts)
    return csr_array((weights, members[present], np.concatenate([[0], counts.cumsum()])), shape=(size, size))


def local_bias(averaging: csr_array, scores: np.ndarray) -> np.ndarray:
    return np.abs(averaging @ scores)


def local_entropy(averaging: csr_array, counts: np.ndarray) -> np.ndarray:
    """Of the nine emotions, pooled over each neighbourhood: 0 for one emotion, 1 for all alike."""
    pooled = averaging @ counts.astype(float)
    shares = pooled / np.maximum(pooled.sum(1, keepdims=True), 1e-12)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(1) / np.log(counts.shape[1])


def distribution(totals: np.ndarray) -> dict[str, Any]:
    size = int(totals.sum())
    return {
        "annotations": size,
        "emotions": dict(zip(LABELS, totals.tolist(), strict=True)),
        "positive": float(totals[POSITIVE].sum() / max(size, 1)),
        "negative": float(totals[NEGATIVE].sum() / max(size, 1)),
    }
