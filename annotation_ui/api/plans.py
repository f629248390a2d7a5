"""What a study would cost, and its draft at the recruiter."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from django.http import HttpRequest
from ninja import Field, Path, Query, Router, Schema

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.parsing import Asked, Slug
from annotation_ui.api.studies import find
from collector.balance.freshness import study_report
from collector.balance.stored_forecasts import latest_forecast
from collector.core.errors import Conflict
from collector.crowd.prices import TimesFrom
from collector.crowd.recruiter_drafts import (
    MOST_MINUTES,
    MOST_PLACES,
    Outcome,
    refuse_unless_it_takes_drafts,
    send_draft,
    standing_terms,
)
from collector.crowd.recruiting import standing_at_recruiter
from collector.models import Report, Study

router = Router()


class Cost(Schema):
    tasks: int
    people: int
    hours: float
    fee: Decimal
    money: Decimal = Field(description="With the recruiter's fee, in the study's currency.")


class RangedCost(Cost):
    low: Cost
    high: Cost


class Round(RangedCost):
    kind: str
    is_this_study: bool


class Budget(Cost):
    bias: float
    bias_low: float
    bias_high: float


class Plan(RangedCost):
    heading: str = Field(description="What the tasks, people, hours and money are for.")
    as_of: datetime
    currency: str
    target: float | None
    reach: Literal["met", "yes", "maybe", "no"] | None = Field(description="Whether the target can be reached.")
    over_budget: bool
    bias_now: float | None
    bias: float | None = Field(description="Expected after these tasks. Null if the simulation stops sooner.")
    bias_low: float | None
    bias_high: float | None
    done: int = Field(description="Tasks so far. A budget from the curve is this plus its tasks.")
    places_left: int = Field(description="Tasks that its anchors still have room for.")
    places: int = Field(description="People to recruit: those of the task budget, if there is one.")
    pay: Decimal = Field(description="For a visit. It is the proposed pay if a Prolific study has none.")
    proposed_pay: Decimal | None
    recommended_hourly_pay: Decimal | None
    fee_percent: float
    tasks_per_visit: int
    minutes_per_visit: float
    whole_minutes: int = Field(description="Rounded up, for the recruiter.")
    seconds_per_task: float
    times_from: TimesFrom
    no_image_rate: float | None
    curve: list[Budget]
    rounds: list[Round] = Field(description="Both rounds, for pictures that have no first impressions yet.")
    assumptions: list[str]
    warnings: list[str]


class Planning(Schema):
    up_to_date: bool = Field(description="If false, a newer plan is being made. Ask again in a few seconds.")
    plan: Plan | None = Field(description="Null until there is one for the study's present settings.")


class WantedBalance(Schema):
    target: float | None = Field(None, ge=0, le=1, description="The bias to reach. By default, the study's target.")


class CheckEstimate(Schema):
    pairs: int
    enough: bool = Field(description="False if all the pairs that there can be would not detect the gap.")
    smallest_gap: float = Field(description="That these pairs detect in four checks of five.")
    ratings: int
    visits: int
    cost: Decimal = Field(description="With the recruiter's fee.")


class WantedDraft(Asked):
    places: int | None = Field(None, ge=1, le=MOST_PLACES, description="By default as before, or else the plan's.")
    minutes: int | None = Field(None, ge=1, le=MOST_MINUTES, description="By default as before, or else the plan's.")
    seen_settings: str | None = None


class SentDraft(Schema):
    outcome: Outcome
    id: str
    url: str
    places: int
    minutes: int
    reward: Decimal
    total: Decimal = Field(description="The recruiter's own, with its fee and tax.")


def _planning(study: Study, target: float | None = None) -> dict[str, Any]:
    from collector.balance.plan import plan_of, refuse_if_closed

    refuse_if_closed(study)
    forecast, is_current = latest_forecast(study)
    if forecast is None or (forecast.problem and not is_current):
        return {"up_to_date": False, "plan": None}
    figures = Report.objects.filter(name=study_report(study.pk)).values_list("data", flat=True).first()
    return {"up_to_date": is_current, "plan": plan_of(study, forecast, now=figures, target=target)}


@router.get("/studies/{slug}/plan", response=Planning, auth=READ)
def study_plan(request: HttpRequest, slug: Path[Slug], wanted: Query[WantedBalance]) -> dict[str, Any]:
    """The tasks, people, hours and money that a draft or an open study needs."""
    return _planning(find(slug), wanted.target)


@router.get("/studies/{slug}/blind-checks/plan", response=CheckEstimate, auth=READ)
def check_plan(request: HttpRequest, slug: Path[Slug], gap: float) -> dict[str, Any]:
    """The pairs that a blind check needs to detect a gap, such as 0.15 for 15 points, and what they cost."""
    from collector.balance.blind_check import pairs_needed

    return pairs_needed(find(slug), gap)


@router.put("/studies/{slug}/recruiter-draft", response=SentDraft, auth=WRITE)
def recruiter_draft(request: HttpRequest, slug: Path[Slug], wanted: WantedDraft) -> dict[str, Any]:
    """Create the study's draft at Prolific, or bring it up to date. A repeat makes no other. Nothing is published."""
    study = find(slug)
    refuse_unless_it_takes_drafts(study)
    earlier = standing_terms(study)
    places, minutes = wanted.places or earlier.get("places"), wanted.minutes or earlier.get("minutes")
    if not (places and minutes):
        if (plan := _planning(study)["plan"]) is None:
            raise Conflict("The plan is being made. Ask again in a few seconds, or give the places and minutes.")
        places, minutes = places or plan["places"], minutes or plan["whole_minutes"]
    outcome = send_draft(study, places=places, minutes=minutes, seen_settings=wanted.seen_settings)
    return standing_at_recruiter(study)["draft"] | {"outcome": outcome}
