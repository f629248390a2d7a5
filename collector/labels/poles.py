"""Which way votes lean. `counts` has a column for each label, and `poles` is 1, -1 or 0 for each."""

import numpy as np

BIAS_THRESHOLD = 0.3


def on_pole(counts: np.ndarray, poles: np.ndarray, pole: int) -> np.ndarray:
    return counts @ (poles == pole).astype(int)


def lean(counts: np.ndarray, poles: np.ndarray) -> np.ndarray:
    """Positive votes minus negative ones."""
    return counts @ poles


def scores(counts: np.ndarray, poles: np.ndarray) -> np.ndarray:
    """The lean as a share of all votes, and 0 with no votes."""
    return lean(counts, poles) / np.maximum(counts.sum(-1), 1)


def is_biased(score: np.ndarray) -> np.ndarray:
    return np.abs(score) > BIAS_THRESHOLD
