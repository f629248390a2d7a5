"""Runs the planner against simulated participants, in memory. It says nothing about real people."""

import heapq
from typing import Any

import numpy as np

from collector.balance.campaign import Campaign, imagined_campaign
from collector.balance.priority import SHORTEST_PLAN, Plan
from collector.balance.snapshot import load_snapshot
from collector.core.database import snapshot
from collector.core.progress import Progress, silent
from collector.labels.poles import is_biased, on_pole
from collector.models import Study

NO_IMAGE_RATE = 0.03
REFRESH_EVERY = 32
# The power to which a participant raises a candidate's weight.
PARTICIPANTS = {"standard": 1, "random": 0, "selective": 4, "reluctant": 1}
# A reluctant participant finds no image if none of this many candidates gives them the wanted feeling.
LOOKS_AT = 8
# In a large collection, more grids are drawn at once, which is faster and passes the limit no more often.
PAINTINGS_PER_OPEN_GRID = 50


class Crowd:
    """Simulated participants, who go by each painting's chance of giving a negative feeling. No planner sees it."""

    def __init__(self, campaign: Campaign, kind: str, no_image_rate: float, rng: np.random.Generator) -> None:
        counts, poles = campaign.balance.votes.first, campaign.balance.poles
        self.grids, self.kind, self.no_image_rate, self.rng = campaign.grids, kind, no_image_rate, rng
        self.negativity = rng.beta(on_pole(counts, poles, -1) + 0.5, on_pole(counts, poles, 1) + 1)
        self.picked, self.summed_fit = 0, 0.0

    def answer(self, anchors: np.ndarray, picks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The paintings picked, and whether each got a positive vote. These grids are all open at once."""
        if self.kind != "reluctant":
            anchors = anchors[self.rng.random(len(anchors)) >= self.no_image_rate]
        grids, wants_positive = self.grids.draw(picks, anchors), self.grids.signs[anchors] < 0
        negativity, shown = self.negativity[grids], grids > 0
        chances = np.where(wants_positive[:, None], 1 - negativity, negativity) * shown
        running = (chances ** PARTICIPANTS[self.kind] * shown).cumsum(1)
        columns = (running < self.rng.random((len(anchors), 1)) * running[:, -1:]).sum(1)
        found = running[:, -1] > 0
        if self.kind == "reluctant":
            mean_chance = chances.sum(1) / np.maximum(shown.sum(1), 1)
            found &= self.rng.random(len(anchors)) >= (1 - mean_chance) ** LOOKS_AT
        chosen = np.flatnonzero(found), columns[found]
        self.picked += int(found.sum())
        self.summed_fit += float(chances[chosen].sum())
        return grids[chosen], wants_positive[found]


def simulate(
    campaign: Campaign,
    *,
    adaptive: bool,
    tasks: int,
    rng: np.random.Generator,
    participant: str = "standard",
    no_image_rate: float = NO_IMAGE_RATE,
    refresh_every: int = REFRESH_EVERY,
    growth: float = 0,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """The balance at the start and after every refresh, until the tasks or the places run out.

    With `growth`, refreshes lie that share of the tasks so far apart, once that is more than `refresh_every`.
    """
    crowd, planner = Crowd(campaign, participant, no_image_rate, rng), campaign.planner()
    lean, votes = campaign.lean_and_votes()
    free, answered, picks = campaign.free + campaign.leased, campaign.answered, campaign.picks.copy()
    scope, totals = campaign.scope, campaign.balance.votes.combined.sum(0)
    before = np.array([on_pole(totals, campaign.balance.poles, pole) for pole in (-1, 1)]) - picks.reshape(2, -1).sum(1)
    open_at_once = max(REFRESH_EVERY, len(votes) // PAINTINGS_PER_OPEN_GRID)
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
                "fit": crowd.summed_fit / crowd.picked if crowd.picked else None,
                "no_image_rate": 1 - crowd.picked / done if done else None,
            }
        )
        progress("Simulating", done, tasks)
        if done == tasks:
            return curve
        count, plan = min(max(refresh_every, int(growth * done)), tasks - done), None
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
        for start in range(0, count, open_at_once):
            paintings, is_positive = crowd.answer(anchors[start : start + open_at_once], picks)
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


def simulate_study(
    *,
    policy: str,
    per_anchor: int = 5,
    tasks: int | None = None,
    seed: int = 0,
    participant: str = "standard",
    candidates: str = "nearest",
    most_per_painting: int | None = None,
    votes_from: list[str] | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Simulate a new study on the installation's data. With one seed, both policies face the same participants."""
    rng = np.random.default_rng(seed)
    study = Study(
        order=policy,
        per_anchor=per_anchor,
        candidates=candidates,
        most_per_painting=most_per_painting,
        votes_from=votes_from or [],
    )
    with snapshot():
        campaign = imagined_campaign(study, load_snapshot(), rng)
    curve = simulate(
        campaign,
        adaptive=policy == Study.Order.ADAPTIVE,
        tasks=tasks or 5 * len(campaign.ids),
        rng=rng,
        participant=participant,
        progress=progress,
    )
    settings = {"policy": policy, "per_anchor": per_anchor, "seed": seed, "participant": participant}
    return settings | {"most_per_painting": study.painting_limit or None, "anchors": len(campaign.ids), "curve": curve}
