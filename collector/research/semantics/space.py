"""Summaries of multi-label scores. Arrays in, numbers out."""

from typing import Any

import numpy as np


def summarise(scores: np.ndarray, weights: np.ndarray) -> dict[str, Any]:
    """Return the scores' means and correlations. The weights let samples stand for their groups' real sizes."""
    covariance = np.cov(scores, rowvar=False, aweights=weights, bias=True)
    spread = np.sqrt(np.diag(covariance))
    varies = spread > 1e-9
    correlations = covariance / np.outer(*[np.where(varies, spread, np.inf)] * 2)
    pairs = np.outer(varies, varies) & ~np.eye(len(spread), dtype=bool)
    return {
        "means": np.average(scores, axis=0, weights=weights).round(5).tolist(),
        "correlations": correlations.round(3).tolist(),
        "mean_absolute_correlation": float(np.abs(correlations[pairs]).mean()) if pairs.any() else None,
    }
