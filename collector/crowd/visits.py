"""A visit's path from the tutorial to completion. Every step is safe to post twice."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db.models import F, QuerySet
from django.utils import timezone

from collector.annotations.tallies import recount
from collector.collecting import answers, leases, queries, study_texts
from collector.collecting.answers import Answer, Saving
from collector.collecting.tasks import Task
from collector.collecting.typing_evidence import Typing
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.crowd import checks, erasure, inclusion, pay, steps
from collector.models import Assignment, Check, Study, UpsettingPainting, Visit

Stage = Visit.Stage
# Somebody who is paid by the visit must not be kept waiting for other people's leases.
PATIENCE = timedelta(minutes=2)
MAX_REPLY_CHARACTERS = 2000


class Withdrawn(Exception):
    """The person has withdrawn, so nothing more of this visit is saved."""


def _at(visit: Visit, stage: Visit.Stage) -> QuerySet[Visit]:
    return Visit.objects.filter(pk=visit.pk, stage=stage)


def finish_tutorial(visit: Visit, *, attempt: int = 1, passed: bool = True) -> None:
    with writing(Affects.NOTHING):
        queries.lock_visit(visit)
        if visit.stage != Stage.TUTORIAL:
            return
        if visit.study.has_checks:
            if attempt != comprehension_tries_used(visit) + 1:
                return
            Check.objects.create(visit=visit, kind=Check.Kind.COMPREHENSION, number=attempt, passed=passed)
        stage = steps.after_tutorial(passed=passed, attempt=attempt)
        _at(visit, Stage.TUTORIAL).update(stage=stage)
        if stage == Stage.FAILED_CHECK:
            pay.update_visit(visit.study, visit.pk, cut_short=False)


def comprehension_tries_used(visit: Visit) -> int:
    return visit.checks.filter(kind=Check.Kind.COMPREHENSION).count()


def answer_attention_check(visit: Visit, *, number: int, reply: str) -> None:
    if checks.attention_check_due(visit) != number:
        return
    with writing(Affects.NOTHING):
        if _at(visit, Stage.TASKS).filter(attention_done=number - 1).update(attention_done=F("attention_done") + 1):
            passed = reply in checks.attention_question(number).right
            Check.objects.create(visit=visit, kind=Check.Kind.ATTENTION, number=number, passed=passed)
            if not passed:  # screening an answer again takes in all that follow it
                first = visit.assignments.filter(status__in=Assignment.ANSWERS).order_by("pk").values("pk")[:1]
                Assignment.objects.filter(pk__in=first).update(screened=False)


def submit(
    visit: Visit,
    task: Task,
    answer: Answer,
    *,
    device: str = "",
    pasted: int | None = None,
    typing: Typing | None = None,
    replacing: str = "",
) -> Answer | None:
    """Save the answer and take the next lease, in one transaction.

    If the task has a different answer already, that one stands and is returned, unless `replacing` is its version.
    """
    save = partial(answers.save_answer, visit, task, answer, device=device, pasted=pasted, typing=typing)
    with writing(Affects.NOTHING):
        _lock_to_write(visit)
        if answer.upsetting:
            _remember_upsetting(visit, answer.upsetting)
        saving, replaced = save(hold_back=visit.sidelined), None
        if saving is Saving.ENDED_BEFORE:
            saved = answers.saved_answer(task)
            if saved.version == answer.version:
                return None
            if saved.version != replacing:
                return saved
            replaced = erasure.erase_answers(visit, Assignment.objects.filter(pk=task.id), Assignment.Status.EXPIRED)
            if visit.stage == Stage.TASKS or saved.skipped or not answer.skipped:  # a finished visit stays finished
                answers.count_answer(visit, saved, -1)
            save(hold_back=True)  # a reviewer may have excluded this answer
        if saving is not Saving.DONE:
            inclusion.settle(visit.study, visit.participant_id)
            recount(replaced or [])
        _move_on(visit)
    return None


def _lock_to_write(visit: Visit) -> None:
    queries.lock_visit(visit)
    if visit.stage == Stage.WITHDRAWN:
        raise Withdrawn


def _remember_upsetting(visit: Visit, painting_ids: Sequence[int]) -> None:
    UpsettingPainting.objects.bulk_create(
        (
            UpsettingPainting(participant_id=visit.participant_id, study=visit.study, painting_id=pk)
            for pk in painting_ids
        ),
        ignore_conflicts=True,
    )


def _move_on(visit: Visit) -> None:
    if visit.stage != Stage.TASKS:
        return
    if visit.tasks_done >= visit.tasks_due:
        finish_tasks(visit)
    elif not (
        visit.study.state == Study.State.CLOSED or checks.attention_check_due(visit) or queries.assignment(visit.pk)
    ):
        leases.lease_next(visit)


def finish_tasks(visit: Visit) -> None:
    """End a visit's tasks, since they are done or there are no more. From here on, it is owed its full pay."""
    study = visit.study
    with writing(Affects.VISITS):
        queries.lock_visit(visit)
        stage = steps.after(Stage.TASKS, visit)
        if _at(visit, Stage.TASKS).update(stage=stage, completed_at=timezone.now()):
            leases.end_leases(visit.assignments.all())
            if (study.recruited or visit.pay) and not study.ids_purged_at:
                pay.update_visit(study, visit.pk)


def has_lapsed(visit: Visit) -> bool:
    """Whether the visit was abandoned before its study closed. Closing completes only those under way."""
    if visit.study.state != Study.State.CLOSED or visit.stage not in Visit.WORKING or visit.counts_as_finished:
        return False
    return visit.remote_state == "TIMED-OUT" or timezone.now() - visit.consented_at > pay.ABANDONED_AFTER


def start_waiting(visit: Visit) -> None:
    if visit.waiting_since is None:
        visit.waiting_since = timezone.now()
        with writing(Affects.NOTHING):
            _at(visit, Stage.TASKS).update(waiting_since=visit.waiting_since)


def may_stop_waiting(visit: Visit) -> bool:
    return visit.waiting_since is not None and timezone.now() - visit.waiting_since >= PATIENCE


def stop_waiting_for_work(visit: Visit) -> None:
    if visit.waiting_since is not None:
        with writing(Affects.NOTHING):
            _at(visit, Stage.TASKS).update(waiting_since=None)


def answer_questions(visit: Visit, replies: Sequence[str], *, replacing: str = "") -> dict[str, str] | None:
    """Save a reply to each question. One that is empty, or not among its question's choices, counts as none.

    If different replies are saved already, they stand and are returned, unless `replacing` is their version.
    """
    questions, given = steps.questions_of(visit), {}
    for question, heading, reply in zip(questions, study_texts.headings(questions), replies, strict=True):
        reply = reply.replace("\0", "").strip()
        if reply and (not question["choices"] or reply in question["choices"]):
            given[heading] = reply
    with writing(Affects.NOTHING):
        _lock_to_write(visit)
        if visit.stage == Stage.QUESTIONS:
            _at(visit, Stage.QUESTIONS).update(stage=steps.after(Stage.QUESTIONS, visit), replies=given)
        elif visit.stage in (Stage.DEBRIEF, Stage.COMPLETE):
            visit.refresh_from_db(fields=["replies"])
            if given == visit.replies:
                return None
            if visit.replies and replacing != version_of(visit.replies):
                return visit.replies
            Visit.objects.filter(pk=visit.pk).update(replies=given)
    return None


def finish_debrief(visit: Visit) -> None:
    with writing(Affects.NOTHING):
        _at(visit, Stage.DEBRIEF).update(stage=steps.after(Stage.DEBRIEF, visit))
