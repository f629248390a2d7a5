"""Reviewers' decisions about answers. They change the dataset, and never what anybody is paid."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.crowd import bulk_settling, inclusion, review_filters
from collector.crowd.rulings import standing_rulings
from collector.models import Assignment, CoveredAnswer, Decision, Study, Visit

Review = Assignment.Review
MAX_REASON_CHARACTERS = 500


def unreviewed() -> QuerySet[Assignment]:
    """The answers in the dataset that nobody has reviewed."""
    return Assignment.objects.filter(
        review=Review.UNREVIEWED, dropped=False, ended_at__isnull=False, status__in=Assignment.ANSWERS
    )


def queue(study: Study, flag: str | None = None) -> QuerySet[Assignment]:
    """The study's unreviewed answers, or those with one flag, the most flagged first."""
    return review_filters.narrow(_undecided(study), study, flag).order_by("-suspicion", "pk")


def flag_counts(study: Study) -> dict[str, int]:
    """How long the queue is under each filter that matches anything."""
    return review_filters.count_each(_undecided(study), study)


def _undecided(study: Study) -> QuerySet[Assignment]:
    """Leaves out the answers that a bulk exclusion has taken and not yet reached."""
    under_way = list(bulk_settling.in_progress(study).filter(undone_at=None).values_list("pk", flat=True))
    if not under_way:
        return unreviewed()
    return unreviewed().exclude(pk__in=CoveredAnswer.objects.filter(decision__in=under_way).values("assignment"))


@dataclass
class Seen:
    """What a reviewer's page showed of an answer."""

    version: str
    last_decision: int
    their_answers: str | None = None


def decisions_about(study: Study, participant_id: int) -> QuerySet[Decision]:
    """The decisions on this person, or on one answer of theirs, that have not been undone, oldest first."""
    return Decision.objects.filter(study=study, participant=participant_id, undone_at=None).order_by("pk")


def decisions_on(answer: Assignment) -> QuerySet[Decision]:
    """The decisions that cover this answer and have not been undone, oldest first."""
    rulings = standing_rulings(answer.study, [answer.participant_id])[answer.participant_id]
    ids = [ruling.decision_id for ruling in rulings if ruling.answer_id in (answer.pk, None)]
    return Decision.objects.filter(pk__among=ids).select_related("reviewer").order_by("pk")


def describe(decision: Decision) -> str:
    subject = "this answer" if decision.assignment_id else "this participant"
    if decision.is_bulk:
        subject = f"this answer with all under “{review_filters.LABELS[decision.flag]}”"
    reason = f" (“{decision.reason}”)" if decision.reason else ""
    return f"{decision.reviewer} {decision.verdict} {subject}{reason}"


def answer_version(answer: Assignment) -> str:
    """Return a version of the answer, which changes when its author replaces it."""
    return version_of([answer.status, str(answer.ended_at)])


def by_same_author(answer: Assignment) -> QuerySet[Assignment]:
    theirs = Assignment.objects.filter(participant=answer.participant_id, study=answer.study_id)
    return theirs.filter(status__in=Assignment.ANSWERS)


def their_answers(answer: Assignment) -> str:
    """Return a version of all its author's answers in the study, which changes when they give or replace one."""
    return _authors_versions(answer.study, [answer.participant_id])[answer.participant_id]


def _authors_versions(study: Study, people: list[int]) -> dict[int, str]:
    # By their visits: given the study, SQLite would walk through all its answers.
    visits = list(Visit.objects.filter(participant__in=people, study=study).values_list("pk", flat=True))
    answers = Assignment.objects.filter(visit__in=visits, status__in=Assignment.ANSWERS)
    totals = answers.values_list("participant").annotate(Count("pk"), Max("ended_at"))
    return {person: version_of([count, str(latest)]) for person, count, latest in totals}


def as_seen(study: Study, answers: Sequence[Assignment]) -> dict[int, Seen]:
    """Describe each of the study's answers as it is now, for `decide` to tell whether it has changed since."""
    people = [answer.participant_id for answer in answers]
    versions = _authors_versions(study, people)
    latest = {
        (person, ruling.answer_id): ruling.decision_id
        for person, rulings in standing_rulings(study, people).items()
        for ruling in rulings
    }
    return {
        answer.pk: Seen(
            answer_version(answer),
            max(latest.get((answer.participant_id, subject), 0) for subject in (answer.pk, None)),
            versions.get(answer.participant_id),
        )
        for answer in answers
    }


def checked_reason(reason: str, verdict: str) -> str:
    reason = reason.replace("\0", "").strip()
    if verdict == Review.EXCLUDED and not reason:
        raise InputError("Give a reason for excluding.")
    if len(reason) > MAX_REASON_CHARACTERS:
        raise InputError(f"Keep the reason to {MAX_REASON_CHARACTERS} characters.")
    return reason


def decide(
    answer: Assignment,
    verdict: str,
    *,
    reviewer: User,
    reason: str = "",
    whole_participant: bool = False,
    seen: Seen | None = None,
) -> Decision:
    if verdict not in (Review.ACCEPTED, Review.EXCLUDED):
        raise InputError("An answer can only be accepted or excluded.")
    reason = checked_reason(reason, verdict)
    subject = None if whole_participant else answer
    with writing(Affects.NOTHING):
        inclusion.lock_person(answer.study, answer.participant_id)
        current = Assignment.objects.select_related("study").get(pk=answer.pk)
        if current.status not in Assignment.ANSWERS:
            raise Conflict("There is no such answer to review. Its author may have withdrawn it.")
        if seen:
            _check_unchanged(current, verdict, seen, whole_participant)
        earlier = decisions_about(answer.study, answer.participant_id) if whole_participant else decisions_on(answer)
        last = earlier.last()
        # A key pressed twice, or a script run twice, must not take two undos.
        # Accepting a person again takes in their newer answers.
        asked = (subject, verdict, reason, reviewer)
        if last and (last.assignment, last.verdict, last.reason, last.reviewer) == asked and current.review == verdict:
            return last
        decision = Decision.objects.create(
            study=answer.study,
            participant_id=answer.participant_id,
            assignment=subject,
            verdict=verdict,
            reason=reason,
            reviewer=reviewer,
        )
        inclusion.settle(answer.study, answer.participant_id)
    return decision


def _check_unchanged(answer: Assignment, verdict: str, seen: Seen, whole_participant: bool) -> None:
    if seen.version != answer_version(answer):
        raise Conflict("Its author has replaced this answer since your page showed it. Read it, and decide again.")
    if opposed := decisions_on(answer).filter(pk__gt=seen.last_decision).exclude(verdict=verdict).last():
        raise Conflict(
            f"Meanwhile, {describe(opposed)}. Your decision was not saved. To overrule theirs, decide again."
        )
    if whole_participant and verdict == Review.ACCEPTED and seen.their_answers not in (None, their_answers(answer)):
        raise Conflict("This participant has answered since your page showed them. Read that, and decide again.")


def undo(decision: Decision, *, reviewer: User) -> bool:
    """Undo a decision, which stays in the audit trail. Returns False if it was undone already.

    A restored answer whose place has gone is surplus.
    """
    standing_still = Decision.objects.filter(pk=decision.pk, undone_at=None)
    if decision.participant_id is None:
        with writing(Affects.NOTHING):
            if undone := standing_still.update(undone_at=timezone.now(), undone_by=reviewer):
                bulk_settling.begin(decision)
        bulk_settling.advance(decision)
        return bool(undone)
    with writing(Affects.NOTHING):
        inclusion.lock_person(decision.study, decision.participant_id)
        undone = standing_still.update(undone_at=timezone.now(), undone_by=reviewer)
        inclusion.settle(decision.study, decision.participant_id)
    return bool(undone)
