"""95% intervals for paired texts that share paintings and writers. Arrays in, numbers out.

The clusters cross: a person writes about many paintings, and a painting has many writers. So whole clusters are left
out in turn (the jackknife), along each grouping, and what two groupings both count is taken off again. A bootstrap
would count that part twice, and its repeated texts would shrink the vocabulary.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

CLUSTERS_AT_ONCE = 256

Statistic = Callable[[np.ndarray], np.ndarray]  # from rows of column totals, to a value for each row
Estimate = dict[str, float]  # value, low and high


@dataclass(frozen=True)
class Clusters:
    """Whole numbers that name, for each pair, its painting and the writers of its two texts."""

    paintings: np.ndarray
    first_writers: np.ndarray
    contrastive_writers: np.ndarray

    def __getitem__(self, pairs: np.ndarray) -> Clusters:
        return Clusters(*(grouping[pairs] for grouping in self.groupings))

    @property
    def groupings(self) -> list[np.ndarray]:
        return [self.paintings, self.first_writers, self.contrastive_writers]

    @property
    def counts(self) -> list[int]:
        return [len(np.unique(grouping)) for grouping in self.groupings]


def compare(
    statistic: Statistic, first: csr_array, contrastive: csr_array, clusters: Clusters, *, most: float = np.inf
) -> dict[str, Estimate]:
    """Estimate a statistic, from 0 to `most`, on both sides, and their difference. A side has a row for each pair."""
    whole = [float(statistic(side.sum(0)[None])[0]) for side in (first, contrastive)]
    variances = {}
    for size in (1, 2, 3):
        for crossed in combinations(range(3), size):
            groups = np.unique([clusters.groupings[each] for each in crossed], axis=1, return_inverse=True)[1].ravel()
            one, other = (_without_each(statistic, side, groups) for side in (first, contrastive))
            variances[crossed] = np.var([one, other, other - one], axis=1) * (len(one) - 1)

    def estimate(value: float, column: int, groupings: Sequence[int], least: float) -> Estimate:
        own = {crossed: each[column] for crossed, each in variances.items() if set(crossed) <= set(groupings)}
        combined = sum(variance if len(crossed) % 2 else -variance for crossed, variance in own.items())
        # By chance the subtraction can leave less than one grouping gives alone, or less than nothing.
        variance = max(combined, *(own[each,] for each in groupings))
        margin = float(stdtrit(min(clusters.counts[each] for each in groupings) - 1, 0.975) * np.sqrt(variance))
        bounds = {"value": value, "low": max(value - margin, least), "high": min(value + margin, most)}
        return {name: round(number, 4) for name, number in bounds.items()}

    return {
        "first_impressions": estimate(whole[0], 0, (0, 1), 0),
        "contrastive": estimate(whole[1], 1, (0, 2), 0),
        "difference": estimate(whole[1] - whole[0], 2, (0, 1, 2), -most),
    }


def _without_each(statistic: Statistic, rows: csr_array, groups: np.ndarray) -> np.ndarray:
    """The statistic with each group's rows left out in turn."""
    members = csr_array((np.ones(len(groups), rows.dtype), (groups, np.arange(len(groups)))))
    sums, total = members @ rows, rows.sum(0)
    starts = range(0, sums.shape[0], CLUSTERS_AT_ONCE)
    return np.concatenate([statistic(total - sums[start : start + CLUSTERS_AT_ONCE].toarray()) for start in starts])
