"""Staff's actions on visits in the ledger. Each visit is changed or left alone, with the reason."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.crowd import inclusion, pay
from collector.models import Study, Visit

Payment, Trial = Visit.Payment, Visit.Trial
Changes = dict[str, Any]
# Skipping is a right, but a visit that ended that way should be looked at before it is paid.
MOSTLY_SKIPPED = (
    Q(tasks_done__lt=F("tasks_due"))
    & Q(tasks_skipped__gt=2)
    & Q(tasks_skipped__gt=F("tasks_done"))
    & Q(tasks_due__lt=2 * F("tasks_skipped"))
)
LONGEST_APPROVAL = timedelta(minutes=10)  # after which the process that sent it has died


@dataclass
class Outcome:
    changed: int = 0
    left_alone: dict[str, list[Visit]] = field(default_factory=lambda: defaultdict(list))  # by reason

    @contextmanager
    def about(self, visit: Visit) -> Iterator[None]:
        """Record an InputError as the reason why this visit was left alone, so that the others go on."""
        try:
            yield
        except InputError as error:
            self.left_alone[str(error)].append(visit)


def version(visit: Visit) -> str:
    returned = visit.remote_state == "RETURNED"
    return version_of([visit.payment, visit.marked_owed, visit.trial, returned, visit.keep_if_returned])


def mark(study: Study, action: str, seen: Mapping[int, str | None]) -> Outcome:
    """Apply one of MARKS. `seen` has each visit's id, with the version that the user's page showed."""
    outcome = Outcome()
    for listed in study.visits.filter(pk__in=seen).select_related("participant").order_by("pk"):
        with outcome.about(listed), pay.locked(study, listed.pk) as visit:
            outcome.changed += _mark_one(study, visit, MARKS[action](visit), seen[visit.pk])
    return outcome


def _mark_one(study: Study, visit: Visit, wanted: Changes, seen: str | None) -> bool:
    if all(getattr(visit, name) == value for name, value in wanted.items()):
        return False
    if seen not in (None, version(visit)):
        raise Conflict(f"Changed since your page showed it, and now {_condition(visit)}")
    if visit.approval_sent_at and timezone.now() - visit.approval_sent_at < LONGEST_APPROVAL:
        raise Conflict("Its approval is on its way to Prolific")
    pay.update_locked(study, visit, **wanted)
    if wanted.get("approval_wanted"):
        jobs.request(jobs.Kind.SYNC_PROLIFIC, study_id=study.pk)
    return True


def _condition(visit: Visit) -> str:
    payment = "not owed" if visit.payment == Payment.WAIVED else visit.get_payment_display().lower()
    return f"returned and {payment}" if visit.remote_state == "RETURNED" else payment


def _approve(visit: Visit) -> Changes:
    if visit.payment != Payment.OWED:
        raise InputError("Paid already" if visit.payment == Payment.PAID else "Not owed")
    if visit.remote_state == pay.NOT_FOUND:
        raise InputError("Prolific has no such submission")
    return {"approval_wanted": True}


def _paid(visit: Visit) -> Changes:
    if visit.payment not in pay.DUE:
        raise InputError("Not owed (to pay such a visit, first mark it as owed)")
    if visit.approval_wanted and not visit.payment_error:
        raise Conflict("Its approval is about to be sent, and will mark it as paid")
    return {"payment": Payment.PAID}


def _owed(visit: Visit) -> Changes:
    if visit.payment == Payment.PAID:
        raise InputError("Paid already")
    if visit.trial == Trial.HELD:
        raise InputError("A trial (first keep it)")
    if visit.payment == Payment.OWED:
        return {}
    return {"payment": Payment.NOT_DUE, "marked_owed": not pay.has_earned(visit)}


def _waive(visit: Visit) -> Changes:
    if visit.payment == Payment.PAID:
        raise InputError("Paid already")
    return {"payment": Payment.WAIVED}


def _unmark(visit: Visit) -> Changes:
    """Take back the latest mark only, so a visit that was marked as owed and then as paid is owed again."""
    if visit.remote_state == "APPROVED":
        raise InputError("Approved at Prolific, and so paid")
    return {"payment": Payment.NOT_DUE} if visit.payment in (Payment.PAID, Payment.WAIVED) else {"marked_owed": False}


def _trial(wanted: Visit.Trial) -> Callable[[Visit], Changes]:
    def changes(visit: Visit) -> Changes:
        if visit.trial == Trial.NO:
            raise InputError("Not a trial")
        return {"trial": wanted}

    return changes


MARKS: dict[str, Callable[[Visit], Changes]] = {
    "approve": _approve,
    "paid": _paid,
    "owed": _owed,
    "waive": _waive,
    "unmark": _unmark,
    "returned": lambda visit: {"remote_state": "RETURNED"},
    "not-returned": lambda visit: {"remote_state": ""} if visit.remote_state == "RETURNED" else {},
    "keep": lambda visit: {"keep_if_returned": True},
    "leave-out": lambda visit: {"keep_if_returned": False},
    "keep-trial": _trial(Trial.KEPT),
    "hold-trial": _trial(Trial.HELD),
}


def approvable(study: Study) -> QuerySet[Visit]:
    """The visits that “Approve all owed” would approve."""
    judged = ("PARTIALLY APPROVED", "REJECTED", "SCREENED OUT")  # by somebody at Prolific, whom it must not overrule
    owed = study.visits.filter(payment=Payment.OWED, approval_wanted=False)
    return owed.exclude(MOSTLY_SKIPPED).exclude(remote_state__in=[pay.NOT_FOUND, *judged])


def approve_all(study: Study, *, shown_at: datetime) -> int:
    """Ask to approve the visits that were owed when the user's page was shown, since they agreed to that sum."""
    with writing(Affects.NOTHING):
        shown = inclusion.lock_people(approvable(study).exclude(owed_at__gt=shown_at))
        if count := shown.update(approval_wanted=True):
            jobs.request(jobs.Kind.SYNC_PROLIFIC, study_id=study.pk)
    return count


def remark(visit: Visit, *, mostly_skipped: bool = False) -> str:
    """Describe anything about the visit that staff should check, such as a difference from the recruiter's record."""
    remote = visit.remote_state
    if visit.trial == Trial.HELD:
        return "No submission is behind it, as with Prolific's Preview. Its answers are out of the dataset."
    if remote == pay.NOT_FOUND:
        return "Prolific does not list this submission."
    if visit.payment == Payment.PAID:
        return "" if remote in ("", "APPROVED") else "Marked as paid here, but not approved at Prolific."
    if remote == "PARTIALLY APPROVED":
        return "Paid in part at Prolific. Settle the rest, then mark it as paid."
    if visit.payment == Payment.OWED:
        return _remark_on_owed(visit, mostly_skipped)
    if remote == "AWAITING REVIEW" and not visit.completed_at:
        return "Submitted at Prolific without finishing here."
    return "Returned, so the answers are out of the dataset." if inclusion.is_returned(visit) else ""


def _remark_on_owed(visit: Visit, mostly_skipped: bool) -> str:
    remote = visit.remote_state
    if mostly_skipped:
        return "Ended early after skipping most of its tasks. Look at it before you pay."
    if remote in ("RETURNED", "TIMED-OUT"):
        return f"{remote.capitalize()} at Prolific. Approve it there by hand."
    if remote in ("REJECTED", "SCREENED OUT"):
        return f"Owed here, but {remote.lower()} at Prolific."
    if visit.marked_owed:
        return "Marked as owed by staff."
    if not visit.completed_at:
        return "Under way when the study closed."
    return "Finished here, but has not submitted the code yet." if remote == "ACTIVE" else ""
