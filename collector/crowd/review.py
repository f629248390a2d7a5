"""People's decisions about answers. They change the dataset, and never what anybody is paid."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from collector.crowd import standing
from collector.database import writing
from collector.errors import InputError
from collector.models import Assignment, Decision, Study

Review = Assignment.Review
MAX_REASON_CHARACTERS = 500


def unreviewed() -> QuerySet[Assignment]:
    return Assignment.objects.filter(review=Review.UNREVIEWED, ended_at__isnull=False, status__in=Assignment.ANSWERS)


def queue(study: Study) -> QuerySet[Assignment]:
    """The most flagged first."""
    return unreviewed().filter(study=study).order_by("-suspicion", "pk")


def decide(
    answer: Assignment, verdict: str, *, reviewer: User, reason: str = "", whole_participant: bool = False
) -> Decision:
    reason = reason.replace("\0", "").strip()
    if verdict not in (Review.ACCEPTED, Review.EXCLUDED) or answer.status not in Assignment.ANSWERS:
        raise InputError("Only an answer can be reviewed, and only as accepted or excluded.")
    if verdict == Review.EXCLUDED and not reason:
        raise InputError("Give a reason for excluding.")
    if len(reason) > MAX_REASON_CHARACTERS:
        raise InputError(f"Keep the reason to {MAX_REASON_CHARACTERS} characters.")
    subject = None if whole_participant else answer
    with writing():
        standing.lock_person(answer.study, answer.participant_id)
        theirs = Decision.objects.filter(study=answer.study, participant=answer.participant_id, undone_at=None)
        last = theirs.order_by("pk").last()
        # A key pressed twice must not take two undos. Accepting a person again takes in their newer answers.
        repeats = last and (last.assignment, last.verdict, last.reason) == (subject, verdict, reason)
        if last and repeats and Assignment.objects.filter(pk=answer.pk, review=verdict).exists():
            return last
        decision = Decision.objects.create(
            study=answer.study, participant_id=answer.participant_id, assignment=subject, verdict=verdict,
            reason=reason, reviewer=reviewer,
        )  # fmt: skip
        standing.settle(answer.study, answer.participant_id)
    return decision


def undo(decision: Decision, *, reviewer: User) -> None:
    """The decision stays in the trail. A restored answer whose place has been taken becomes surplus."""
    with writing():
        standing.lock_person(decision.study, decision.participant_id)
        Decision.objects.filter(pk=decision.pk, undone_at=None).update(undone_at=timezone.now(), undone_by=reviewer)
        standing.settle(decision.study, decision.participant_id)
