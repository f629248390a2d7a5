"""How long a visit takes, what it should pay, and what so many tasks cost."""

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum, auto
from statistics import median
from typing import Any

from collector.collecting.kinds import kind_of
from collector.crowd.pay import CENT, timed_visits
from collector.crowd.recruiters import RECRUITERS, recruiter_for
from collector.models import RecruiterDraft, Study

# Guesses, in seconds, of what a visit holds besides its tasks.
CONSENT_AND_TUTORIAL, CHECKS, PER_QUESTION, PER_SCALE = 120, 60, 15, 5
ENOUGH_PEOPLE, ENOUGH_ANSWERS = 5, 10
LATEST_VISITS = 200


class TimesFrom(StrEnum):
    GUESS = auto()
    SETTING = auto()
    ANSWERS = auto()  # the real time of a task, and a guess of the rest
    VISITS = auto()


@dataclass
class Pace:
    minutes: float  # of a visit
    seconds_per_task: float
    source: TimesFrom


def real_minutes(study: Study) -> float | None:
    """The median of the latest whole visits of today's length, once enough people have finished one."""
    visits = timed_visits(study.visits.filter(tasks_due=study.tasks_per_visit), latest=LATEST_VISITS)
    if len({visit.participant for visit in visits}) < ENOUGH_PEOPLE:
        return None
    return median(visit.seconds for visit in visits) / 60


def steadied(real: float, answers: int, expected: float) -> float:
    """A figure from so many answers. Until there are enough, the expected one stands in for those still to come."""
    share = min(1, answers / ENOUGH_ANSWERS)
    return share * real + (1 - share) * expected


def pace_of(study: Study, *, tasks: int, median_seconds: float | None = None, answers: int = 0) -> Pace:
    """The best estimate for a visit of so many tasks. `median_seconds` is the real time of so many answers."""
    seconds: float = study.seconds_per_task or kind_of(study).seconds + PER_SCALE * len(study.scales)
    source = TimesFrom.SETTING if study.seconds_per_task else TimesFrom.GUESS
    if median_seconds is not None:
        seconds, source = steadied(median_seconds, answers, seconds), TimesFrom.ANSWERS
    if study.pk and (minutes := real_minutes(study)):
        return Pace(minutes, seconds, TimesFrom.VISITS)
    questions = max((len(texts.get("questions", [])) for texts in study.texts.values()), default=0)
    besides = CONSENT_AND_TUTORIAL + CHECKS * study.has_checks + PER_QUESTION * questions
    return Pace((besides + tasks * seconds) / 60, seconds, source)


def pay_at(hourly: Decimal, minutes: float) -> Decimal:
    """The least pay that reaches an hourly rate."""
    return (hourly * round(Decimal(minutes), 6) / 60).quantize(CENT, ROUND_CEILING)


def hourly(pay: Decimal, minutes: float) -> Decimal:
    return (pay * 60 / Decimal(minutes)).quantize(CENT)


def recommended_hourly(study: Study) -> Decimal | None:
    """The recruiter's recommended rate or, where it has none, Prolific's as a guide."""
    rates = recruiter_for(study).hourly_pay or RECRUITERS[Study.Recruiter.PROLIFIC].hourly_pay
    return rates[study.currency][1] if study.currency in rates else None


def fee_percent(study: Study) -> float:
    """The study's setting, or else what the recruiter's own total implies, or else its usual fee."""
    if study.fee_percent is not None:
        return study.fee_percent
    recruiter = recruiter_for(study)
    if recruiter.takes_drafts and (draft := RecruiterDraft.objects.filter(study=study.pk).first()):
        return round(float(100 * draft.total / (Decimal(draft.offer["reward"]) * draft.offer["places"])) - 100, 1)
    return recruiter.usual_fee_percent


def pay_problem(study: Study, minutes: float) -> str:
    """Say how the pay falls short of the recruiter's rates, for a visit of this length. Empty if it does not."""
    minimum, recommended = recruiter_for(study).hourly_pay.get(study.currency, (0, 0))
    if not study.pay or not recommended or study.pay >= pay_at(Decimal(recommended), minutes):
        return ""
    is_too_low = study.pay < pay_at(Decimal(minimum), minutes)
    rate = f"minimum of {minimum}" if is_too_low else f"recommended {recommended}"
    return (
        f"The pay of {study.pay} {study.currency} is then {hourly(study.pay, minutes)} an hour, below "
        f"{study.get_recruiter_display()}'s {rate}. A pay of {pay_at(Decimal(recommended), minutes)} would reach the "
        "recommended rate."
    )


def pay_warnings(study: Study) -> list[str]:
    """Check the pay against the time that people really take."""
    minutes = real_minutes(study) if recruiter_for(study).hourly_pay else None
    if minutes and (problem := pay_problem(study, minutes)):
        return [f"People take {minutes:.1f} minutes for a visit, as a median. {problem} Raise it there too."]
    return []


@dataclass
class Prices:
    tasks_per_visit: int
    minutes: float
    pay: Decimal
    fee_percent: float

    def people(self, tasks: float) -> int:
        return math.ceil(tasks / self.tasks_per_visit)

    def cost(self, tasks: float) -> dict[str, Any]:
        """`money` includes the fee. Everybody is paid for a whole visit."""
        people = self.people(tasks)
        fee = (people * self.pay * Decimal(str(self.fee_percent)) / 100).quantize(CENT)
        hours = round(people * self.minutes / 60, 2)
        return {
            "tasks": math.ceil(tasks),
            "people": people,
            "hours": hours,
            "fee": fee,
            "money": people * self.pay + fee,
        }
