"""Carries out a bulk exclusion, or its undo, a few people at a time, so that no participant's answer waits long.

The decision's row says how far that has got. The request that decides does the first steps, and a job the rest.
"""

import logging
import time
from typing import Any

from django.db import OperationalError
from django.db.models import Count, QuerySet, Sum

from collector.core import jobs
from collector.core.database import bulk_step
from collector.core.progress import Progress, silent
from collector.crowd import inclusion
from collector.crowd.study_rows import of_study
from collector.models import Decision, Study, Visit

log = logging.getLogger("diptych.review")

SECONDS_IN_REQUEST = 1.0
# Settling reads all of a person's answers, and moving one costs about as much as reading ten.
WORK_PER_STEP = 3000
WORK_PER_MOVE = 10
MOST_PEOPLE_PER_STEP = 100


def in_progress(study: Study) -> QuerySet[Decision]:
    return study.decisions.filter(settled_through__isnull=False)


def begin(decision: Decision) -> None:
    """Call in the transaction that makes or undoes the decision, so that the job finishes it after any crash."""
    Decision.objects.filter(pk=decision.pk).update(settled_through=0)
    jobs.request(jobs.Kind.SETTLE_BULK, decision_id=decision.pk)


def advance(decision: Decision) -> None:
    """Do as much as a request has time for, and refresh the decision."""
    deadline = time.monotonic() + SECONDS_IN_REQUEST
    try:
        while time.monotonic() < deadline and _step(decision.pk):
            pass
    except OperationalError:  # such as a deadlock with screening; the decision is saved all the same
        log.exception("Decision %s is left to its job", decision.pk)
    decision.refresh_from_db()


def finish(*, decision_id: int, progress: Progress = silent) -> None:
    while _step(decision_id):
        pass


def people_left(decision: Decision) -> int:
    return _waiting(decision).count() if decision.in_progress else 0


def _step(decision_id: int) -> bool:
    """Settle the next few people. Returns whether any are left."""
    decisions = Decision.objects.filter(pk=decision_id, settled_through__isnull=False)
    if not decisions.exists():
        return False
    # Every step moves the revision: live rows show an answer's review, which can change while it stays dropped.
    with bulk_step():
        # The request, the job and an undo take turns at this row. Nobody asks for it while holding another lock.
        decision = decisions.select_for_update(no_key=True, of=["self"]).select_related("study").first()
        if decision is None:
            return False
        waiting = dict(_waiting(decision)[: MOST_PEOPLE_PER_STEP + 1])
        people = _next_people(decision.study, waiting)
        inclusion.settle_people(decision.study, people)
        more = len(people) < len(waiting)
        decisions.update(settled_through=people[-1] if more else None)
    return more


def _waiting(decision: Decision) -> QuerySet[Any, tuple[int, int]]:
    """The people who are not done yet, in order, each with how many of their answers the decision covers."""
    covered = decision.covered.filter(participant__gt=decision.settled_through)
    return covered.values_list("participant").annotate(answers=Count("*")).order_by("participant_id")


def _next_people(study: Study, waiting: dict[int, int]) -> list[int]:
    visits = of_study(Visit.objects.filter(participant__among=waiting), study)
    answered = dict(visits.values_list("participant").annotate(Sum("tasks_done")))
    people: list[int] = []
    work = 0
    for person, covered in waiting.items():
        work += answered[person] + WORK_PER_MOVE * covered
        if people and (work > WORK_PER_STEP or len(people) == MOST_PEOPLE_PER_STEP):
            break
        people.append(person)
    return people
