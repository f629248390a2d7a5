"""Keeps visits in step with their submissions at Prolific, and sends the approvals that staff asked for."""

from collections import Counter
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from collector.crowd import pay, prolific
from collector.database import exclusive, writing
from collector.errors import InputError
from collector.models import Report, Study, Visit
from collector.progress import Progress, silent


def syncable() -> QuerySet[Study]:
    studies = Study.objects.filter(recruiter=Study.Recruiter.PROLIFIC, ids_purged_at=None).exclude(
        recruiter_study_id=""
    )
    return studies if settings.PROLIFIC_TOKEN else studies.none()


def studies_to_sync() -> QuerySet[Study]:
    """A return can follow completion, so a closed study is followed until every submission is settled."""
    settled = Q(remote_state__in=["APPROVED", "REJECTED", "RETURNED", "TIMED-OUT", "SCREENED OUT", pay.NOT_FOUND])
    unsettled = Visit.objects.filter(~settled | Q(payment=Visit.Payment.OWED), study=OuterRef("pk"))
    return syncable().filter(Q(state__in=[Study.State.OPEN, Study.State.PAUSED]) | Exists(unsettled))


def sync_report(study_id: int) -> str:
    return f"prolific:{study_id}"


def sync_studies(*, study_id: int | None = None, progress: Progress = silent) -> None:
    failures = []
    with exclusive("prolific"):
        for study in studies_to_sync() if study_id is None else syncable().filter(pk=study_id):
            outcome: dict[str, Any]
            try:
                outcome = {"strangers": _read_states(study)}
            except prolific.ProlificError as error:
                outcome = {"error": str(error)}
                failures.append(f"{study}: {error}")
            _approve(study, progress)
            with writing():
                Report(sync_report(study.pk), outcome, timezone.now()).save()
    if failures:
        raise InputError(" ".join(failures))


def _read_states(study: Study) -> dict[str, int]:
    """Returns how many submissions in each state have no visit here."""
    # Read first, so that a visit that begins during the listing is not taken for one that Prolific lacks.
    visits = list(study.visits.exclude(submission_id=""))
    remote = {item["id"]: item for item in prolific.submissions(study.recruiter_study_id)}
    for visit in visits:
        item = remote.pop(visit.submission_id, None)
        is_theirs = item and item.get("participant_id") == visit.recruiter_participant_id
        state = str(item.get("status") or "UNKNOWN")[:30] if item and is_theirs else visit.remote_state or pay.NOT_FOUND
        if state != visit.remote_state or pay.reconciled(visit) != visit.payment:
            pay.update_visit(study, visit.pk, remote_state=state)
    return dict(Counter(str(item.get("status")) for item in remote.values()))


def _approve(study: Study, progress: Progress) -> None:
    """Approving is idempotent. One that fails stays owed, with its error, and is tried at the next sync."""
    wanted = list(study.visits.filter(approval_wanted=True, payment=Visit.Payment.OWED).order_by("pk"))
    for done, visit in enumerate(wanted):
        progress("Approving", done, len(wanted))
        if visit.remote_state == pay.NOT_FOUND:
            pay.update_visit(study, visit.pk, approval_wanted=False, payment_error="Not approved.")
            continue
        try:
            state = prolific.approve(visit.submission_id)
        except prolific.ProlificError as error:
            hopeless = visit.remote_state in ("REJECTED", "RETURNED", "TIMED-OUT", "SCREENED OUT")
            pay.update_visit(study, visit.pk, payment_error=f"Approval failed. {error}", approval_wanted=not hopeless)
        else:
            pay.update_visit(study, visit.pk, remote_state=state)
