"""Which candidates each anchor shows, as paintings reach a study's limit. Arrays in, arrays out.

This is the rule of `Contrastive.draw_grid`, for many anchors at once.
"""

from dataclasses import dataclass

import numpy as np

ABSENT = np.iinfo(np.uint16).max


@dataclass
class Grids:
    """Arrays of twice the paintings' number hold negative votes first, then positive ones."""

    candidates: np.ndarray  # a row of painting ids for each anchor, in order of preference, padded with 0
    signs: np.ndarray
    groups: np.ndarray  # for each painting, the id that it shares with its duplicates
    limit: int  # 0 for none
    size: int  # of a grid

    def draw(self, picks: np.ndarray, anchors: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The grids of these anchors after these picks, padded with 0."""
        candidates = self.candidates[anchors]
        if not self.limit:
            return candidates[:, : self.size]
        crowding, sides = self._crowding(picks), (self.signs[anchors, None] < 0).astype(np.int8)
        grids = candidates[:, : self.size].copy()
        rows = np.flatnonzero(crowding[sides, grids].any(1))
        order = np.argsort(crowding[sides[rows], candidates[rows]], axis=1, kind="stable")
        grids[rows] = np.take_along_axis(candidates[rows], order[:, : self.size], 1)
        return grids

    def _crowding(self, picks: np.ndarray) -> np.ndarray:
        """For each sign and painting: 0 below the limit, and from there on its answers."""
        by_group = np.stack([np.bincount(self.groups, side, len(side)) for side in np.split(picks, 2)])
        piles = np.minimum(by_group[:, self.groups], ABSENT - 1).astype(np.uint16)
        piles[piles < self.limit] = 0
        piles[:, 0] = ABSENT
        return piles
