"""Which anchors to hand out next: those whose answers are expected to cut neighbourhood bias most.

Arrays in, arrays out. Painting arrays are indexed by id. Arrays of twice that length hold negative
votes first, then positive ones: what positive and negative anchors add.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from collector.balance.grids import Grids
from collector.labels.poles import on_pole

# Rounds off |x| near 0, so that a nearly balanced neighbourhood does not look worth a whole vote.
SMOOTHING = 0.005
# What a vote past the limit per painting costs, in average votes. Grids that are open together can bring several.
OVERFLOW_COST = 4
SHORTEST_PLAN, LONGEST_PLAN = 64, 4096


@dataclass
class Plan:
    anchors: np.ndarray  # row numbers
    turns: np.ndarray  # where each first comes
    strides: np.ndarray  # how much later it comes again


class Planner:
    def __init__(
        self,
        *,
        averaging: csr_array,
        scope: np.ndarray,
        first: np.ndarray,
        poles: np.ndarray,
        grids: Grids,
    ) -> None:
        size = len(first)
        self.averaging, self.drawn_from = averaging[scope].astype(np.float32), grids
        self.grids = self._as_matrix(np.zeros(2 * size, int))
        # How readily each painting gives either feeling, judged by its first impressions...
        wanted = np.concatenate([on_pole(first, poles, -1), on_pole(first, poles, 1)]).astype(np.float32) + 1
        self.prior = wanted / (wanted + np.roll(wanted, size))
        # ...and how many picks that judgement is worth.
        self.prior_strength = wanted / (1 - self.prior)

    def _as_matrix(self, picks: np.ndarray) -> csr_array:
        """The grids after these picks: a row for each anchor, with a 1 for each vote that it can bring."""
        candidates, signs = self.drawn_from.draw(picks), self.drawn_from.signs
        shown = candidates > 0
        columns = (candidates + len(picks) // 2 * (signs[:, None] < 0))[shown]
        starts = np.concatenate([[0], shown.sum(1).cumsum()])
        return csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(signs), len(picks)))

    def appeal(self, answered: np.ndarray, picks: np.ndarray) -> np.ndarray:
        """Corrects the prior by how often each painting was picked, against how often it was expected to be."""
        appeal = self.prior
        for _ in range(3 if picks.any() else 0):
            expected = self.prior * (self.grids.T @ (answered / self._totals(appeal)).astype(np.float32))
            ratio = (self.prior_strength + picks) / (self.prior_strength + expected)
            appeal = np.minimum(self.prior * ratio, 1).astype(np.float32)
        return appeal

    def plan(
        self,
        *,
        lean: np.ndarray,
        votes: np.ndarray,
        answered: np.ndarray,
        picks: np.ndarray,
        leased: np.ndarray,
        free: np.ndarray,
        length: int = SHORTEST_PLAN,
    ) -> Plan:
        """Choose the next anchors.

        Greedy, in rounds: each round assumes the expected answers of open leases and of earlier rounds.

        `lean` is positive minus negative votes, and `votes` all votes, of each painting.
        """
        room = np.full(len(picks), np.inf, np.float32)
        if limit := self.drawn_from.limit:
            self.grids, piles = self._as_matrix(picks), self.drawn_from.piles(picks)
            np.copyto(room, limit - piles, where=piles < limit)  # a full one is shown only for lack of others
        appeal = self.appeal(answered, picks)
        totals, free = self._totals(appeal), free.copy()
        lean, votes = lean.astype(np.float32), votes.astype(np.float32)
        order: list[int] = []
        taken, times = np.flatnonzero(leased), leased[leased > 0]
        while len(order) < length and (available := int(np.count_nonzero(free))):
            expected = appeal * (self.grids[taken].T @ (times / totals[taken]).astype(np.float32))
            negative, positive = np.split(expected, 2)
            lean += positive - negative
            votes += positive + negative
            room -= expected
            gains = np.where(free > 0, self.gains(lean, votes, appeal, room) / totals, -np.inf)
            count = min(max(4, length // 16, len(order) // 2), available)
            best = np.argpartition(-gains, count - 1)[:count]
            taken, times = best[np.argsort(-gains[best], kind="stable")], np.ones(count)
            free[taken] -= 1
            order += taken.tolist()
        return _as_turns(order)

    def gains(self, lean: np.ndarray, votes: np.ndarray, appeal: np.ndarray, room: np.ndarray) -> np.ndarray:
        """For each anchor, the fall in summed bias from a vote on each candidate, weighted by its appeal.

        A candidate counts for less if it has no `room` for another vote below the limit.
        """
        scores = lean / np.maximum(votes, 1)
        means = self.averaging @ scores
        slope = self.averaging.T @ (means / np.sqrt(means**2 + SMOOTHING**2)) / (votes + 1)
        worth = np.concatenate([slope * (1 + scores), -slope * (1 - scores)])
        worth -= OVERFLOW_COST * np.abs(worth).mean() * np.maximum(1 - room, 0)
        return self.grids @ (appeal * worth)

    def _totals(self, appeal: np.ndarray) -> np.ndarray:
        return np.maximum(self.grids @ appeal, 1e-9)


def _as_turns(order: list[int]) -> Plan:
    turns: dict[int, list[int]] = {}
    for turn, anchor in enumerate(order):
        turns.setdefault(anchor, []).append(turn)
    # An anchor that comes k times is spaced so that its next lease after those falls past the plan's end.
    strides = [(len(order) - each[0]) / len(each) + 1 for each in turns.values()]
    return Plan(np.array(list(turns), int), np.array([each[0] for each in turns.values()], float), np.array(strides))
