"""Krippendorff's alpha for nominal labels (Krippendorff, Content Analysis)."""

import numpy as np


def alpha(counts: np.ndarray) -> float | None:
    """Compute alpha from a row of label counts for each item. It is None where chance disagreement is 0."""
    counts = counts[counts.sum(1) > 1].astype(float)
    per_item, per_label, total = counts.sum(1), counts.sum(0), counts.sum()
    observed = ((per_item**2 - (counts**2).sum(1)) / (per_item - 1)).sum()
    expected = (total**2 - (per_label**2).sum()) / max(total - 1, 1)
    return float(1 - observed / expected) if expected else None


def correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if min(first.std(), second.std()) > 1e-9 else None


def macro_f1(truth: np.ndarray, predicted: np.ndarray) -> float:
    hits = [
        2 * ((truth == label) & (predicted == label)).sum() / ((truth == label).sum() + (predicted == label).sum())
        for label in np.unique(truth)
    ]
    return float(np.mean(hits))
