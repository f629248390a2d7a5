"""Keeps visits in step with their submissions at the recruiter, and sends the approvals that staff asked for."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from collector.core.database import Affects, exclusive, writing
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.crowd import pay, recruiters
from collector.crowd.recruiters import RECRUITERS, RecruiterError, Submission, prolific, recruiter_for
from collector.models import Report, Study, Visit

SYNC_EVERY = timedelta(minutes=5)
SETTLED = ("APPROVED", *prolific.UNPAID, pay.NOT_FOUND)


def syncable() -> QuerySet[Study]:
    names = [name for name, recruiter in RECRUITERS.items() if recruiter.can_sync()]
    return Study.objects.filter(recruiter__in=names, ids_purged_at=None)


def sync_report(study_id: int) -> str:
    return f"prolific:{study_id}"


def due_for_sync() -> list[Study]:
    """List the studies to sync now. A closed one is synced until all is settled, since a return can come late."""
    recent = Report.objects.filter(name__startswith="prolific:", as_of__gt=timezone.now() - SYNC_EVERY)
    tried = set(recent.values_list("name", flat=True))
    unsettled = Visit.objects.filter(~Q(remote_state__in=SETTLED) | Q(payment=Visit.Payment.OWED), study=OuterRef("pk"))
    followed = syncable().filter(Q(state__in=[Study.State.OPEN, Study.State.PAUSED]) | Exists(unsettled))
    return [study for study in followed if sync_report(study.pk) not in tried]


def sync_studies(*, study_id: int | None = None, progress: Progress = silent) -> None:
    """Read submissions' states and send approvals, for one study or for all that are due."""
    failures = []
    with exclusive("prolific"):
        for study in due_for_sync() if study_id is None else syncable().filter(pk=study_id):
            outcome = _read_states(study)
            if "error" in outcome:
                failures.append(f"{study}: {outcome['error']}")
            _approve(study, progress)
            with writing(Affects.NOTHING):
                Report(sync_report(study.pk), outcome, timezone.now()).save()
    if failures:
        raise InputError(" ".join(failures))


def _read_states(study: Study) -> dict[str, Any]:
    """Update visits from their submissions. Returns the error, or a count by state of submissions with no visit."""
    # Read first, so that a visit that begins during the listing is not taken for one that Prolific lacks.
    visits = list(study.visits.exclude(submission_id=""))
    # A parent's listing may lack its children's submissions, so every id that came is listed too.
    came = {recruiter_study for recruiter_study, *_ in recruiters.ids_that_came(study)}
    listed: dict[str, Submission] = {}
    refusals: list[RecruiterError] = []
    try:
        for recruiter_study in sorted(came.union(study.recruiter_study_ids)):
            with _going_on_if_refused(refusals):
                listed |= recruiter_for(study).submissions(recruiter_study)
        for visit in visits:
            with _going_on_if_refused(refusals):
                _follow(study, visit, listed.pop(visit.submission_id, None))
    except RecruiterError as error:
        return {"error": str(error)}
    if refusals:
        return {"error": f"{refusals[0]} Check the study ids in the settings."}
    return {"strangers": dict(Counter(remote.state for remote in listed.values()))}


@contextmanager
def _going_on_if_refused(refusals: list[RecruiterError]) -> Iterator[None]:
    """Collect the error if the recruiter refuses an id, so that one bad id does not stop the rest."""
    try:
        yield
    except RecruiterError as error:
        if error.status not in (400, 403, 404):
            raise
        refusals.append(error)


def _follow(study: Study, visit: Visit, remote: Submission | None) -> None:
    # A trial is asked about again, since a token of the wrong account makes one of every visit.
    unconfirmed = not visit.remote_state or visit.trial != Visit.Trial.NO
    may_be_child = unconfirmed and visit.recruiter_study_id not in study.recruiter_study_ids
    if may_be_child or (remote is None and (unconfirmed or visit.remote_state not in SETTLED)):
        changes = _look_up(study, visit, unconfirmed=unconfirmed)
    else:
        changes = _changes_from(visit, remote) if remote else {}
    if any(getattr(visit, name) != value for name, value in changes.items()):
        with pay.locked(study, visit.pk) as current:
            pay.update_locked(study, current, **changes)
            if visit.trial and changes.get("trial") == Visit.Trial.NO:
                recruiters.recognise(study, visit)


def _look_up(study: Study, visit: Visit, *, unconfirmed: bool) -> dict[str, Any]:
    """Fetch one visit's submission, and return the changes to make. The visit may become a trial, or stop being one."""
    remote = recruiter_for(study).submission(visit.submission_id)
    if remote is None:
        if visit.remote_state:
            return {}
        is_trial = visit.payment != Visit.Payment.PAID
        return {"remote_state": pay.NOT_FOUND, "trial": Visit.Trial.HELD if is_trial else Visit.Trial.NO}
    # The link's own id was checked at the entrance, unless it began a trial.
    as_linked = not visit.trial and visit.recruiter_study_id in (remote.study, remote.parent_study)
    if unconfirmed and not (as_linked or recruiters.admits(study, remote.study, remote.parent_study)):
        return {"remote_state": pay.NOT_FOUND}
    ids = {"recruiter_study_id": remote.study, "recruiter_parent_id": remote.parent_study}
    return _changes_from(visit, remote) | ids


def _changes_from(visit: Visit, remote: Submission) -> dict[str, Any]:
    if remote.participant != visit.recruiter_participant_id:
        return {"remote_state": visit.remote_state or pay.NOT_FOUND}
    return {"remote_state": remote.state, "trial": Visit.Trial.NO}


def _approve(study: Study, progress: Progress) -> None:
    """Send the approvals that staff asked for. One that fails stays owed, and is tried at the next sync."""
    # A submission that Prolific has never confirmed may be somebody else's, and waits for a sync that does.
    wanted = study.visits.filter(approval_wanted=True, payment=Visit.Payment.OWED).exclude(remote_state="")
    ids = list(wanted.order_by("pk").values_list("pk", flat=True))
    for done, pk in enumerate(ids):
        progress("Approving", done, len(ids))
        # Staff may have changed their mind since the list was read. From here until the reply, they cannot.
        with pay.locked(study, pk) as visit:
            claimed = wanted.filter(pk=pk).update(approval_sent_at=timezone.now())
        if claimed:
            pay.update_visit(study, pk, approval_sent_at=None, **_send_approval(study, visit))


def _send_approval(study: Study, visit: Visit) -> dict[str, Any]:
    if visit.remote_state == pay.NOT_FOUND:
        return {"approval_wanted": False, "payment_error": "Not approved."}
    try:
        return {"remote_state": recruiter_for(study).approve(visit.submission_id)}
    except RecruiterError as error:
        hopeless = visit.remote_state in prolific.ENDED
        return {"approval_wanted": not hopeless, "payment_error": f"Approval failed. {error}"}
