"""Runs the planner against simulated participants, in memory. It says nothing about real people."""

import heapq
from typing import Any

import numpy as np

from collector.balance.campaign import Campaign
from collector.balance.priority import SHORTEST_PLAN, Plan
from collector.core.progress import Progress, silent
from collector.labels.poles import is_biased, on_pole

NO_IMAGE_RATE = 0.03
REFRESH_EVERY = 32
# The power to which a participant raises a candidate's weight.
PARTICIPANTS = {"standard": 1, "random": 0, "selective": 4}


class Crowd:
    """Simulated participants, who go by each painting's chance of giving a negative feeling. No planner sees it."""

    def __init__(self, campaign: Campaign, kind: str, rng: np.random.Generator) -> None:
        counts, poles = campaign.balance.votes.first, campaign.balance.poles
        self.campaign, self.power, self.rng = campaign, PARTICIPANTS[kind], rng
        self.negativity = rng.beta(on_pole(counts, poles, -1) + 0.5, on_pole(counts, poles, 1) + 1)

    def answer(self, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The paintings picked, and whether each got a positive vote."""
        anchors = anchors[self.rng.random(len(anchors)) >= NO_IMAGE_RATE]
        grids, wants_positive = self.campaign.candidates[anchors], self.campaign.signs[anchors] < 0
        chances = self.negativity[grids]
        weights = np.where(wants_positive[:, None], 1 - chances, chances) ** self.power * (grids > 0)
        running = weights.cumsum(1)
        columns = (running < self.rng.random((len(anchors), 1)) * running[:, -1:]).sum(1)
        found = running[:, -1] > 0
        return grids[np.arange(len(anchors)), columns][found], wants_positive[found]


def simulate(
    campaign: Campaign,
    *,
    adaptive: bool,
    tasks: int,
    rng: np.random.Generator,
    participant: str = "standard",
    refresh_every: int = REFRESH_EVERY,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """The balance at the start and after every refresh, until the tasks or the places run out."""
    crowd, planner = Crowd(campaign, participant, rng), campaign.planner()
    lean, votes = campaign.lean_and_votes()
    free, answered, picks = campaign.free + campaign.leased, campaign.answered, campaign.picks.copy()
    scope, totals = campaign.scope, campaign.balance.votes.combined.sum(0)
    before = np.array([on_pole(totals, campaign.balance.poles, pole) for pole in (-1, 1)]) - picks.reshape(2, -1).sum(1)
    tasks, done, curve = min(tasks, int(free.sum())), 0, []
    while True:
        scores, (negative, positive) = lean / np.maximum(votes, 1), before + picks.reshape(2, -1).sum(1)
        curve.append(
            {
                "tasks": done,
                "neighbourhood_bias": float(np.abs(planner.averaging @ scores).sum() / max(scope.sum(), 1)),
                "positive": float(positive / votes.sum()),
                "negative": float(negative / votes.sum()),
                "biased_share": float(is_biased(scores)[scope].sum() / max(scope.sum(), 1)),
                "most_on_one": int(picks.reshape(2, -1).sum(0).max()),
            }
        )
        progress("Simulating", done, tasks)
        if done == tasks:
            return curve
        count, plan = min(refresh_every, tasks - done), None
        if adaptive:
            plan = planner.plan(
                lean=lean,
                votes=votes,
                answered=answered,
                picks=picks,
                leased=np.zeros_like(free),
                free=free,
                length=max(SHORTEST_PLAN, count),
            )
        anchors = lease(plan, free, count)
        np.add.at(answered, anchors, 1)
        paintings, is_positive = crowd.answer(anchors)
        np.add.at(lean, paintings, np.where(is_positive, 1, -1))
        np.add.at(votes, paintings, 1)
        np.add.at(picks, paintings + len(votes) * is_positive, 1)
        done += count


def lease(plan: Plan | None, free: np.ndarray, count: int) -> np.ndarray:
    """Take places as task requests do: the lowest turn first, then the anchors at rest, each until it is full."""
    taken: list[int] = []
    queue = sorted(zip(plan.turns, plan.strides, plan.anchors.tolist(), strict=True)) if plan else []
    while queue and len(taken) < count:
        turn, stride, anchor = heapq.heappop(queue)
        taken.append(anchor)
        free[anchor] -= 1
        if free[anchor]:
            heapq.heappush(queue, (turn + stride, stride, anchor))
    resting = np.flatnonzero(free)[: count - len(taken)]
    rest = np.repeat(resting, free[resting])[: count - len(taken)]
    np.subtract.at(free, rest, 1)
    return np.concatenate([np.array(taken, int), rest])


def tasks_to_reach(curve: list[dict[str, Any]], bias: float) -> float | None:
    """Where the curve first falls to this bias, between two of its points."""
    for index, point in enumerate(curve):
        if point["neighbourhood_bias"] <= bias:
            if index == 0:
                return 0
            last = curve[index - 1]
            share = (last["neighbourhood_bias"] - bias) / (last["neighbourhood_bias"] - point["neighbourhood_bias"])
            return last["tasks"] + share * (point["tasks"] - last["tasks"])
    return None
