"""Which candidates each anchor shows, as paintings reach a study's limit. Arrays in, arrays out.

This is the rule of `Contrastive.draw_grid`, for many anchors at once.
"""

from dataclasses import dataclass

import numpy as np

ABSENT = np.iinfo(np.uint8).max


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
        offsets = np.where(self.signs[anchors] < 0, len(self.groups), 0).astype(np.int32)
        crowding = self._crowding(picks).take(candidates + offsets[:, None])
        order = np.argsort(crowding, axis=1, kind="stable")
        return np.take_along_axis(candidates, order[:, : self.size], 1)

    def piles(self, picks: np.ndarray) -> np.ndarray:
        """The picks of each painting and its duplicates together."""
        by_group = np.stack([np.bincount(self.groups, side, len(side)) for side in np.split(picks, 2)])
        return by_group.take(self.groups, axis=1).ravel()

    def _crowding(self, picks: np.ndarray) -> np.ndarray:
        """0 for a painting below the limit, 1 for one at it, and so on. One byte each, which sorts fastest."""
        crowding = np.clip(self.piles(picks) - (self.limit - 1), 0, ABSENT - 1).astype(np.uint8)
        crowding[[0, len(self.groups)]] = ABSENT
        return crowding
