"""A study's plan: the tasks, people, hours and money that it still needs, read from its forecast."""

import math
from copy import copy
from dataclasses import replace
from decimal import Decimal
from itertools import count
from typing import Any

from collector.balance.curves import Curves, tasks_to_reach
from collector.balance.plan_notes import NO_BALANCE, assumptions, heading, warnings
from collector.balance.stored_forecasts import Forecast
from collector.collecting.kinds.contrastive import Contrastive
from collector.collecting.kinds.first_impression import FirstImpression
from collector.core.errors import InputError
from collector.crowd import prices
from collector.crowd.pay import CENT
from collector.crowd.prices import Prices
from collector.crowd.recruiters import recruiter_for
from collector.models import Study

Plan = dict[str, Any]
BIASED_SHARE = 52_933 / 80_031  # of ArtEmis's paintings
MOST_BUDGETS = 16


def refuse_if_closed(study: Study) -> None:
    if study.state == Study.State.CLOSED:
        raise InputError(f"{study} is closed, so there is nothing to plan.")


def plan_of(
    study: Study, forecast: Forecast, *, now: dict[str, Any] | None = None, target: float | None = None
) -> Plan:
    """Plan to reach `target` or else the study's own. With neither, plan its budget or else all its tasks.

    `now` holds the study's figures, if they may be newer than the forecast's.
    """
    if forecast.problem:
        raise InputError(forecast.problem)
    figures = forecast.figures | (now or {})
    # Nobody gets an anchor twice, so in a tiny study a visit is shorter.
    length = max(1, min(study.tasks_per_visit, figures["anchors"]))
    pace = prices.pace_of(study, tasks=length, median_seconds=figures["median_seconds"], answers=figures["answers"])
    recommended = prices.recommended_hourly(study)
    # Recruiters take a study's length in whole minutes.
    proposed = prices.pay_at(recommended, math.ceil(pace.minutes)) if recommended else None
    pay = proposed if proposed and not study.pay and recruiter_for(study).hourly_pay else study.pay.quantize(CENT)
    priced = Prices(length, pace.minutes, pay, prices.fee_percent(study))
    plan: Plan = {
        "slug": study.slug,
        "state": study.state,
        "as_of": forecast.as_of,
        "currency": study.currency,
        "pay": pay,
        "proposed_pay": proposed,
        "recommended_hourly_pay": recommended,
        "fee_percent": priced.fee_percent,
        "tasks_per_visit": length,
        "minutes_per_visit": round(pace.minutes, 2),
        "whole_minutes": math.ceil(pace.minutes),
        "seconds_per_task": round(pace.seconds_per_task, 1),
        "times_from": pace.source,
        "no_image_rate": forecast.no_image_rate,
        "answers": forecast.figures["answers"],
        "done": figures["done"],
        "places_left": figures["places_left"],
        **dict.fromkeys(["target", "reach", "bias_now", "bias", "bias_low", "bias_high"]),
        "curve": [],
        "rounds": [],
    }
    left = figures["places_left"]
    allowed = left if study.task_budget is None else min(left, max(0, study.task_budget - figures["done"]))
    plan |= _ranged(priced, allowed, allowed, allowed)
    if forecast.both_rounds:
        plan |= _both_rounds(study, priced, forecast)
    elif forecast.curves:
        done_since = max(0, forecast.figures["places_left"] - left)
        curves = Curves(**forecast.curves).from_here(done_since, figures["bias"])
        plan |= {"bias_now": figures["bias"], "curve": _budgets(curves, priced)}
        if forecast.curves["tasks"][-1] >= min(allowed + done_since, forecast.figures["places_left"]):
            plan |= curves.at(allowed)
        if (target := study.balance_target if target is None else target) is not None:
            plan |= _to_target(curves, priced, target)
    own = next((each for each in plan["rounds"] if each["is_this_study"]), plan)
    plan["places"] = own["people"] if study.task_budget is None else priced.people(allowed)
    plan["over_budget"] = plan["target"] is not None and plan["tasks"] > allowed
    return plan | {
        "heading": heading(study, plan, is_capped=allowed < left),
        "assumptions": assumptions(study, plan, forecast),
        "warnings": warnings(study, plan, forecast) + ([NO_BALANCE] if target != plan["target"] else []),
    }


def _ranged(priced: Prices, tasks: float, low: float, high: float) -> Plan:
    return priced.cost(tasks) | {"low": priced.cost(low), "high": priced.cost(high)}


def _to_target(curves: Curves, priced: Prices, target: float) -> Plan:
    """A target that is out of reach gets the cost of the lowest bias that is not."""
    aim = max(target, min(curves.expected))
    tasks, low, high = (tasks_to_reach(curves.tasks, each, aim) for each in (curves.expected, curves.low, curves.high))
    reach = "met" if tasks == 0 and aim == target else "no" if aim > target else "maybe" if high is None else "yes"
    costs = _ranged(priced, tasks or 0, low or 0, curves.tasks[-1] if high is None else high)
    return costs | curves.at(tasks or 0) | {"target": target, "reach": reach}


def _budgets(curves: Curves, priced: Prices) -> list[Plan]:
    """The cost and the bias at round numbers of people, from none to all that the study has work for."""
    last = curves.tasks[-1]
    round_numbers = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(people for people in round_numbers if people * MOST_BUDGETS >= priced.people(last))
    counts = sorted({step // 5, step // 2, *range(0, priced.people(last), step)})  # finer at first, where bias falls
    steps = [*(tasks for people in counts if (tasks := people * priced.tasks_per_visit) < last), last]
    return [priced.cost(tasks) | curves.at(tasks) for tasks in steps]


def _both_rounds(study: Study, priced: Prices, forecast: Forecast) -> Plan:
    """With no votes there is nothing to simulate, so the second round is costed in full, for ArtEmis's share."""
    is_first, pictures = study.kind == FirstImpression.name, forecast.figures["anchors"]
    first = pictures * (study.per_anchor if is_first else forecast.votes_missing)
    per_anchor = Study().per_anchor if is_first else study.per_anchor
    second = round(pictures * BIASED_SHARE) * per_anchor
    rounds = []
    for kind, tasks, most in ((FirstImpression.name, first, first), (Contrastive.name, second, pictures * per_anchor)):
        if kind == study.kind and study.task_budget is not None:
            tasks, most = min(tasks, study.task_budget), min(most, study.task_budget)
        own = priced if kind == study.kind else _at_the_same_rate(study, kind, priced)
        rounds.append({"kind": kind, "is_this_study": kind == study.kind, **_ranged(own, tasks, tasks, most)})
    ends = {end: _summed([each[end] for each in rounds]) for end in ("low", "high")}
    return ends["low"] | ends | {"rounds": rounds}


def _at_the_same_rate(study: Study, kind: str, priced: Prices) -> Prices:
    other = copy(study)
    other.kind, other.seconds_per_task = kind, None
    minutes = prices.pace_of(other, tasks=priced.tasks_per_visit).minutes
    return replace(priced, minutes=minutes, pay=prices.pay_at(priced.pay * 60 / Decimal(priced.minutes), minutes))


def _summed(costs: list[Plan]) -> Plan:
    return {name: round(sum(cost[name] for cost in costs), 2) for name in costs[0]}
