"""A visit's path from the tutorial to completion. Every step is safe to post twice."""

from collections.abc import Mapping
from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from collector import jobs, results
from collector.catalog.tallies import recount
from collector.collecting import answers, leases, queries
from collector.collecting.tasks import Task
from collector.crowd import checks, pay, standing
from collector.database import writing
from collector.models import Annotation, Assignment, Check, Dissent, Flag, Study, Visit

Stage = Visit.Stage
# Somebody who is paid by the visit must not be kept waiting for other people's leases.
PATIENCE = timedelta(minutes=2)
MAX_REPLY_CHARACTERS = 2000


def _at(visit: Visit, stage: Visit.Stage) -> QuerySet[Visit]:
    return Visit.objects.filter(pk=visit.pk, stage=stage)


def finish_tutorial(visit: Visit, *, attempt: int = 1, passed: bool = True) -> None:
    with writing():
        queries.lock_visit(visit)
        if visit.stage != Stage.TUTORIAL:
            return
        if visit.study.has_checks:
            if attempt != comprehension_tries_used(visit) + 1:
                return
            Check.objects.create(visit=visit, kind=Check.Kind.COMPREHENSION, number=attempt, passed=passed)
        if passed:
            _at(visit, Stage.TUTORIAL).update(stage=Stage.TASKS)
        elif attempt == checks.COMPREHENSION_TRIES:
            _at(visit, Stage.TUTORIAL).update(stage=Stage.FAILED_CHECK)


def comprehension_tries_used(visit: Visit) -> int:
    return visit.checks.filter(kind=Check.Kind.COMPREHENSION).count()


def answer_attention_check(visit: Visit, *, number: int, reply: str) -> None:
    if checks.attention_check_due(visit) != number:
        return
    with writing():
        if _at(visit, Stage.TASKS).filter(attention_done=number - 1).update(attention_done=F("attention_done") + 1):
            passed = reply in checks.attention_question(number).right
            Check.objects.create(visit=visit, kind=Check.Kind.ATTENTION, number=number, passed=passed)


def submit(visit: Visit, task: Task, answer: answers.Answer, *, device: str = "", pasted: int | None = None) -> None:
    """Save the answer and take the next lease, in one transaction."""
    with writing():
        queries.lock_visit(visit)
        if not answers.save_answer(visit, task, answer, device=device, pasted=pasted):
            return
        if visit.sidelined:
            standing.settle(visit.study, visit.participant_id)
        if visit.stage != Stage.TASKS:
            return
        if visit.tasks_done >= visit.tasks_due:
            finish_tasks(visit)
        elif not (
            visit.study.state == Study.State.CLOSED or checks.attention_check_due(visit) or queries.assignment(visit.pk)
        ):
            leases.lease_next(visit)


def finish_tasks(visit: Visit) -> None:
    """The work is done, or there is no more: from here on the visit is owed its full pay."""
    study = visit.study
    with writing():
        queries.lock_visit(visit)
        stage = Stage.QUESTIONS if visit.wording.texts["questions"] else _after_questions(study)
        if _at(visit, Stage.TASKS).update(stage=stage, completed_at=timezone.now()):
            leases.end_leases(visit.assignments.all())
            if (study.recruited or visit.pay) and not study.ids_purged_at:
                pay.update_visit(study, visit.pk)


def has_lapsed(visit: Visit) -> bool:
    """Closing a study completes the visits under way, but not those that were abandoned before."""
    if visit.study.state != Study.State.CLOSED or visit.stage not in (Stage.TUTORIAL, Stage.TASKS):
        return False
    return visit.remote_state == "TIMED-OUT" or timezone.now() - visit.consented_at > pay.ABANDONED_AFTER


def _after_questions(study: Study) -> Visit.Stage:
    # With no recruiter to return to, the debrief is on the last page.
    return Stage.DEBRIEF if study.recruited else Stage.COMPLETE


def start_waiting(visit: Visit) -> None:
    if visit.waiting_since is None:
        visit.waiting_since = timezone.now()
        with writing():
            _at(visit, Stage.TASKS).update(waiting_since=visit.waiting_since)


def may_stop_waiting(visit: Visit) -> bool:
    return visit.waiting_since is not None and timezone.now() - visit.waiting_since >= PATIENCE


def stop_waiting_for_work(visit: Visit) -> None:
    if visit.waiting_since is not None:
        with writing():
            _at(visit, Stage.TASKS).update(waiting_since=None)


def answer_questions(visit: Visit, replies: Mapping[int, str]) -> None:
    """Every question is optional. A reply that is not one of its choices counts as none."""
    kept = {}
    for number, question in enumerate(visit.wording.texts["questions"]):
        reply = replies.get(number, "").replace("\0", "").strip()
        if reply and (not question["choices"] or reply in question["choices"]):
            kept[question["text"]] = reply
    with writing():
        _at(visit, Stage.QUESTIONS).update(stage=_after_questions(visit.study), replies=kept)


def finish_debrief(visit: Visit) -> None:
    with writing():
        _at(visit, Stage.DEBRIEF).update(stage=Stage.COMPLETE)


def withdraw(visit: Visit) -> None:
    """Erase everything that this person gave in this study. What they are owed stands."""
    study = visit.study
    with writing():
        visits = [each.pk for each in standing.lock_person(study, visit.participant_id)]
        assignments = Assignment.objects.filter(visit__in=visits)
        for anchor_id in (
            assignments.select_for_update(no_key=True)
            .filter(holds_place=True)
            .order_by("anchor_id")
            .values_list("anchor", flat=True)
        ):
            leases.give_back_place(study, anchor_id)
        annotations = Annotation.objects.filter(participant=visit.participant_id, assignment__in=assignments)
        paintings = list(annotations.values_list("painting", flat=True))
        Flag.objects.filter(assignment__in=assignments).delete()
        Dissent.objects.filter(assignment__in=assignments).delete()
        if annotations.filter(contrastive=False).exists():
            _redo_disagreement()
        annotations.delete()
        assignments.update(
            status=Assignment.Status.WITHDRAWN, holds_place=False, choice=None, position=None, rank=None,
            seconds=None, device="", pasted=None, wording=None, ended_at=None, suspicion=0, relevance=None,
            resembles=None,
        )  # fmt: skip
        Visit.objects.filter(pk__in=visits, withdrawn_at=None).update(
            withdrawn_at=timezone.now(), stage=Stage.WITHDRAWN, replies={}
        )
        recount(paintings)
        jobs.request(jobs.Kind.STATISTICS)


def _redo_disagreement() -> None:
    """Its table lists each person's first impressions, so it goes at once, and is made again without them."""
    if found := results.discard("disagreement"):
        jobs.request(jobs.Kind.ANALYSE, name="disagreement", labels=found["labels"], seed=found["seed"])
