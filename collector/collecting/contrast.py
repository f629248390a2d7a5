"""Whether chosen paintings really evoke the wanted sign more often than unchosen ones. Arrays in, numbers out."""

from typing import Any

import numpy as np

from collector.labels.poles import on_pole

FEWEST_PAIRS = 10


def contrast(pairs: np.ndarray, ratings: np.ndarray, poles: np.ndarray) -> dict[str, Any]:
    """Compare the two paintings of each pair, and give the gap with its 95% interval.

    `pairs` has rows of chosen id, unchosen id and wanted sign, and `ratings` the blind counts of each id.
    """
    from scipy.special import stdtrit

    pairs = pairs[(ratings[pairs[:, :2]].sum(2) > 0).all(1)]
    if len(pairs) < FEWEST_PAIRS:
        return {"pairs": len(pairs), "needed": FEWEST_PAIRS}
    paintings, wants_positive = pairs[:, :2], pairs[:, 2] > 0
    counts = ratings[paintings]
    wanted = np.where(wants_positive[:, None], on_pole(counts, poles, 1), on_pole(counts, poles, -1))
    shares = wanted / counts.sum(2)
    chosen, unchosen = shares.mean(0)

    # A popular painting is in many pairs with the same few ratings, so errors are summed by painting.
    residuals = shares.copy()
    for group in (wants_positive, ~wants_positive):
        if group.any():
            residuals[group] -= shares[group].mean(0)
    by_painting = np.bincount(paintings.ravel(), (residuals * [1, -1]).ravel())
    freedom = max(1, len(np.unique(paintings[:, 0])) - 1)
    margin = stdtrit(freedom, 0.975) * np.sqrt((by_painting**2).sum() * (freedom + 1) / freedom) / len(pairs)
    gap = chosen - unchosen
    figures = {
        "chosen": chosen,
        "unchosen": unchosen,
        "gap": gap,
        "low": max(-1, gap - margin),
        "high": min(1, gap + margin),
    }
    return {"pairs": len(pairs)} | {name: float(value) for name, value in figures.items()}
