"""What a plan rests on, and what is wrong with it, in sentences for the console, the command and the API."""

from typing import Any

from collector.balance.stored_forecasts import Forecast
from collector.collecting.kinds.contrastive import Contrastive
from collector.core.plurals import counted
from collector.crowd.prices import ENOUGH_ANSWERS, TimesFrom, pay_problem, pay_warnings
from collector.crowd.recruiters import recruiter_for
from collector.models import Study

NOTICEABLE = 0.005  # of bias
OFTEN = 0.25  # of “No Image Available”
NO_BALANCE = "The target is left out, since only a contrastive study with anchors has a balance to plan for."


def heading(study: Study, plan: dict[str, Any], *, is_capped: bool) -> str:
    if plan["rounds"]:
        return "Both rounds"
    if plan["reach"] == "met":
        return f"The bias of {plan['bias_now']:.3f} meets a target of {plan['target']:g} already"
    if plan["target"] is not None and not plan["tasks"]:
        return f"No further task is expected to lower the bias of {plan['bias_now']:.3f}"
    if plan["target"] is not None:
        return f"To bring the bias from {plan['bias_now']:.3f} to {plan['bias']:.3f}"
    if study.state == Study.State.DRAFT:
        return "The study, up to its budget" if is_capped else "The whole study"
    return "The rest of the budget" if is_capped else "The rest of the study"


def assumptions(study: Study, plan: dict[str, Any], forecast: Forecast) -> list[str]:
    notes = [_time(plan), _pay(study, plan)]
    if plan["pay"] and plan["fee_percent"]:
        fee = f"The money includes a fee of {plan['fee_percent']:g}% for the recruiter"
        is_usual = study.fee_percent is None and plan["fee_percent"] == recruiter_for(study).usual_fee_percent
        notes.append(f"{fee}, its academic rate before any VAT." if is_usual else f"{fee}.")
    if plan["rounds"]:
        notes.append(
            "The pictures need a round of first impressions before a contrastive one. The second is costed in full, "
            "as if 66% of them were one-sided, as in ArtEmis, or at most all. Plan it again after the first: a balance "
            "target will cut its cost."
        )
    elif forecast.short_of_votes and study.kind == Contrastive.name:
        notes.append(
            f"Pictures with too few first impressions to be anchors: {forecast.short_of_votes:,}. A first-impression "
            "study would give them more."
        )
    if plan["curve"]:
        rate = f"{plan['no_image_rate']:.0%}"
        source = f"as in this study's {plan['answers']:,} answers"
        if plan["answers"] < ENOUGH_ANSWERS:
            source = "from ArtEmis v2 and this study's first answers" if plan["answers"] else "as in ArtEmis v2"
        notes.append(
            f"The bias comes from a simulation, with {rate} “No Image Available”, {source}. Its range goes from "
            "people who pick at random to very selective ones."
        )
    return notes


def _time(plan: dict[str, Any]) -> str:
    visit = f"A visit of {counted(plan['tasks_per_visit'], 'task')} takes {plan['minutes_per_visit']:.1f} minutes"
    task = f"{plan['seconds_per_task']:.0f} seconds a task"
    return {
        TimesFrom.GUESS: f"{visit}, at a guess of {task}. Time one in the preview, and enter that in the settings.",
        TimesFrom.SETTING: f"{visit}, at the {task} of the settings.",
        TimesFrom.ANSWERS: f"{visit}, at {task}, going by the answers so far.",
        TimesFrom.VISITS: f"{visit}, which is the real median.",
    }[plan["times_from"]]


def _pay(study: Study, plan: dict[str, Any]) -> str:
    if plan["proposed_pay"] is None:
        return f"It pays {plan['pay']} {study.currency}."
    rate = f"Prolific's recommended {plan['recommended_hourly_pay']} {study.currency} an hour"
    if plan["pay"] != study.pay:
        return f"No pay is set, so this uses {plan['pay']} {study.currency} a visit, which is {rate}."
    if study.pay == plan["proposed_pay"]:
        return f"It pays {plan['pay']} {study.currency}, which is {rate}."
    own = f"It pays {plan['pay']} {study.currency}" if study.pay else "It is unpaid"
    return f"{own}. At {rate}, it would pay {plan['proposed_pay']}."


def warnings(study: Study, plan: dict[str, Any], forecast: Forecast) -> list[str]:
    found, minutes = [], plan["minutes_per_visit"]
    if plan["times_from"] == TimesFrom.VISITS:
        found += pay_warnings(study)
    elif problem := pay_problem(study, minutes):
        found.append(f"A visit is expected to take {minutes:.1f} minutes. {problem}")
    if plan["reach"] == "no":
        found.append(
            f"The target is out of reach, so this is the cost of the lowest bias expected. {_remedy(study, plan)}"
        )
    elif plan["reach"] == "maybe":
        found.append("If people are very selective, the target will not be reached.")
    if plan["curve"] and plan["target"] is None:
        best = min(plan["curve"], key=lambda point: point["bias"])
        if best["tasks"] < plan["tasks"] and (plan["bias"] is None or best["bias"] < plan["bias"] - NOTICEABLE):
            found.append(
                f"The bias is expected to be lowest, at {best['bias']:.3f}, after {best['tasks']:,} of these tasks. "
                "The others would hardly help, so set a budget or a target."
            )
    if plan["rounds"] and plan["rounds"][0]["tasks"] < forecast.figures["anchors"] * forecast.votes_missing:
        found.append(
            f"This first round leaves pictures short of the {study.min_first_impressions} first impressions that an "
            "anchor needs, so the second would be smaller, or could not open."
        )
    if plan["over_budget"]:
        found.append("That is more than the task budget allows.")
    return found


def _remedy(study: Study, plan: dict[str, Any]) -> str:
    if plan["no_image_rate"] > OFTEN:
        return "People often answer “No Image Available”, which adds no vote."
    if plan["curve"][-1]["tasks"] < plan["places_left"]:  # it has more places than were simulated
        return "Raise the target."
    return f"Raise the target, or the people per anchor from {study.per_anchor}."
