"""Simulated blind checks with a known gap."""

import numpy as np

from collector.collecting.contrast import contrast

POLES = np.array([1, -1])
CORRELATION = 0.18  # between two people's signs for one painting, in a sample of ArtEmis


def random_pairs(count, paintings, rng):
    """Chosen paintings have even ids and unchosen ones odd ids. The fewer there are, the more pairs share them."""
    drawn = 2 * rng.integers(paintings, size=(count, 2)) + [0, 1]
    ids = np.unique(drawn, return_inverse=True)[1].reshape(count, 2)
    return np.column_stack([2 * ids + [0, 1], np.ones(count, int)])


def detection_rate(pairs, unchosen, gap, rng, *, checks):
    """The share of checks whose interval lies above 0. `unchosen` is how often those give the wanted sign."""
    means = np.where(np.arange(pairs[:, :2].max() + 1) % 2, unchosen, unchosen + gap)
    strength, found = 1 / CORRELATION - 1, 0
    for _ in range(checks):
        wanted = rng.binomial(2, rng.beta(strength * means, strength * (1 - means)))
        found += contrast(pairs, np.column_stack([wanted, 2 - wanted]), POLES)["low"] > 0
    return found / checks
