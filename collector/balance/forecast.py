"""Simulations on the installation's own data: a study's forecast, and the `simulate` command."""

import math
from statistics import fmean
from typing import Any

import numpy as np
from django.utils import timezone

from collector.balance.campaign import imagined_campaign, load_campaign
from collector.balance.freshness import forecast_report
from collector.balance.progress import load_answers, picks_of
from collector.balance.simulation import REFRESH_EVERY, simulate, tasks_to_reach
from collector.balance.snapshot import load_snapshot
from collector.core.database import Affects, snapshot, writing
from collector.core.progress import Progress, silent
from collector.models import Report, Study

FORECAST_STEPS = 30


def simulate_study(
    *,
    policy: str,
    per_anchor: int = 5,
    tasks: int | None = None,
    seed: int = 0,
    participant: str = "standard",
    candidates: str = "nearest",
    votes_from: list[str] | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Simulate a new study. With one seed, both policies face the same participants."""
    rng = np.random.default_rng(seed)
    with snapshot():
        study = Study(per_anchor=per_anchor, candidates=candidates, votes_from=votes_from or [])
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
    return settings | {"anchors": len(campaign.ids), "curve": curve}


def refresh_forecasts(*, progress: Progress = silent) -> None:
    for study in Study.running_contrastive():
        as_of = timezone.now()
        with snapshot():
            campaign = load_campaign(study, load_snapshot(), picks_of(load_answers(study)))
        tasks = int((campaign.free + campaign.leased).sum())
        runs = [
            simulate(
                campaign,
                adaptive=study.order == Study.Order.ADAPTIVE,
                tasks=tasks,
                rng=np.random.default_rng(seed),
                refresh_every=max(REFRESH_EVERY, math.ceil(tasks / FORECAST_STEPS)),
                progress=progress,
            )
            # Chance evens out within one run of a large study.
            for seed in range(5 if tasks < 20_000 else 1)
        ]
        curve = [
            {"tasks": points[0]["tasks"], "neighbourhood_bias": fmean(point["neighbourhood_bias"] for point in points)}
            for points in zip(*runs, strict=True)
        ]
        with writing(Affects.NOTHING):
            Report(forecast_report(study.pk), {"curve": curve}, as_of).save()


def from_here(curve: list[dict[str, Any]], bias: float) -> list[dict[str, Any]]:
    """The stored curve from today's bias on, so that a forecast is as fresh as the statistics."""
    lowest = min(point["neighbourhood_bias"] for point in curve)
    here = math.floor(tasks_to_reach(curve, max(bias, lowest)) or 0)
    ahead = [point | {"tasks": point["tasks"] - here} for point in curve if point["tasks"] > here]
    return [{"tasks": 0, "neighbourhood_bias": bias}, *ahead]


def still_needed(study: Study, figures: dict[str, Any], curve: list[dict[str, Any]]) -> dict[str, Any]:
    lowest = min(point["neighbourhood_bias"] for point in curve)
    target = lowest if study.balance_target is None else max(study.balance_target, lowest)
    tasks = math.ceil(tasks_to_reach(curve, target) or 0)
    return {
        "tasks": tasks,
        "money": math.ceil(tasks / study.tasks_per_visit) * study.pay,
        "bias": target,
        "reachable": study.balance_target is None or lowest <= study.balance_target,
        "over_budget": study.task_budget is not None and figures["done"] + tasks > study.task_budget,
    }
