"""How often things are mentioned when present, with intervals. Arrays in, numbers out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import norm

from collector.research.reporting_bias.model import Fitted

RANGE = (2.5, 97.5)
FEWEST_CHANCES = 10  # answers about a painting that shows the thing


def _figure(name: str, value: float, drawn: np.ndarray, digits: int) -> dict[str, float]:
    low, high = np.percentile(drawn, RANGE)
    figures = {name: value, f"{name}_low": min(low, value), f"{name}_high": max(high, value)}
    return {key: round(float(each), digits) for key, each in figures.items()}


def by_anyone(fitted: Fitted, said: np.ndarray, columns: Any) -> dict[str, float]:
    """Estimate how often these things together are present, and the share that at least one person names."""
    presence = fitted.presence[:, columns]
    noticed, drawn = presence[said[:, columns] > 0].sum(), fitted.unsaid[:, columns].sum(1)
    share = noticed / presence.sum()
    return _figure("present", presence.sum(), noticed + drawn, 1) | _figure(
        "by_anyone", share, noticed / (noticed + drawn), 4
    )


def by_answer(fitted: Fitted, said: np.ndarray, answers: np.ndarray) -> list[float | None]:
    """Estimate for each thing the share of answers that name it, of those about a picture that shows it."""
    chances, named = answers @ fitted.presence, (said * fitted.presence).sum(0)
    return [
        round(float(times / size), 4) if size >= FEWEST_CHANCES else None
        for times, size in zip(named, chances, strict=True)
    ]


def of_thing(fitted: Fitted, said: np.ndarray, column: int, share: float | None) -> dict[str, float | None]:
    """Return one thing's figures with intervals. `share`, that of all answers, is as uncertain as its presence."""
    found = by_anyone(fitted, said, [column])
    ends = {"all_low": found["present_high"], "all_high": found["present_low"]}
    return {**found, "all": share} | {
        name: share and round(min(1, share * found["present"] / max(end, 1)), 4) for name, end in ends.items()
    }


def difference(fitted: Fitted, said: Sequence[np.ndarray], answers: Sequence[np.ndarray]) -> np.ndarray:
    """Measure for each thing how far apart two groups' shares are. Chance takes any above 1 in 5% of runs."""
    chances = [(each @ fitted.presence).clip(1e-9) for each in answers]
    share = (sum(said) * fitted.presence).sum(0) / sum(chances)
    first, second = (
        fitted.presence * (times - share * asked[:, None]) / size
        for times, asked, size in zip(said, answers, chances, strict=True)
    )
    # One picture's answers resemble each other, so pictures are the units. With few mentions, that variance is too low.
    variance = np.maximum(((first - second) ** 2).sum(0), share * (1 - share) * (1 / chances[0] + 1 / chances[1]))
    return abs((first - second).sum(0)) / np.sqrt(variance.clip(1e-12)) / norm.isf(0.025 / len(share))
