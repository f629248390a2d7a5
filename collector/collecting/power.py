"""How small a gap a blind check can detect. Arrays in, numbers out."""

from collections import Counter

import numpy as np

POWER = 0.8
# The correlation between two people's signs for one painting. It is 0.18 in a sample of ArtEmis.
ALIKE = 0.2


def smallest_gaps(pairs: list[list[int]], ratings_each: int) -> np.ndarray:
    """For the first 1, 2, ... pairs, the true gap whose 95% interval would lie above 0 in four checks of five.

    A pair is a chosen id, an unchosen id and the wanted sign. A painting that is in several pairs is rated no more
    often, so its error counts several times over.
    """
    from scipy.special import stdtrit

    weights: Counter[int] = Counter()
    chosen, squares, summed_squares, freedom = set(), 0, [], []
    for first, second, sign in pairs:
        for painting, step in ((first, sign), (second, -sign)):
            squares += 2 * step * weights[painting] + 1
            weights[painting] += step
        chosen.add(first)
        summed_squares.append(squares)
        freedom.append(max(1, len(chosen) - 1))
    # Of one painting's share of ratings. It is largest where half the ratings have the wanted sign.
    variance = 0.25 * (1 + (ratings_each - 1) * ALIKE) / ratings_each
    errors = np.sqrt(variance * np.array(summed_squares)) / np.arange(1, len(pairs) + 1)
    return errors * (stdtrit(freedom, 0.975) + stdtrit(freedom, POWER))
