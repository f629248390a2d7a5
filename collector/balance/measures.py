"""Measures of emotional balance. Arrays in, numbers out; docs/balance.md defines each."""

import numpy as np
from scipy.sparse import csr_array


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
    """The entropy of the labels, pooled over each neighbourhood: 0 for one label, 1 for all alike."""
    pooled = averaging @ counts.astype(float)
    shares = pooled / np.maximum(pooled.sum(1, keepdims=True), 1e-12)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(1) / np.log(counts.shape[1])
