"""Pauses or stops a study at its recruiter when it pauses or closes here, and keeps trying until that is done.

It acts on the studies that Diptych created there or that staff listed. An id from a link may be anybody's.
"""

import logging
from datetime import timedelta
from typing import Any

from django.utils import timezone

from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.core.progress import Progress, silent
from collector.crowd import recruiter_drafts
from collector.crowd.recruiters import UNPUBLISHED, RecruiterError, recruiter_for
from collector.crowd.syncing import syncable
from collector.models import RecruiterDraft, Recruiting, Study

log = logging.getLogger("diptych.recruiters")

HALTED = (Study.State.PAUSED, Study.State.CLOSED)
RETRY_AFTER = timedelta(seconds=30)
# A draft can be published later, and a full study recruits again when somebody returns a place.
CHECK_EVERY = timedelta(minutes=5)
NOT_FOUND, LEFT_ALONE = "NOT FOUND", "LEFT ALONE"


def follow_state(study: Study) -> None:
    """Call in the transaction that changes the study's state, so that no crash can lose the call."""
    if recruiter_for(study).takes_drafts:
        Recruiting.objects.update_or_create(study=study, defaults={"handled": ""})
        if recruiter_for(study).can_sync():
            jobs.request(jobs.Kind.FOLLOW_RECRUITING, study_id=study.pk)


def wish_of(study: Study) -> str:
    return version_of([study.state, study.recruiter_study_ids])


def own_ids(study: Study, draft: RecruiterDraft | None) -> list[str]:
    created = [draft.remote_id] if draft and draft.remote_id else []
    return list(dict.fromkeys([*created, *study.recruiter_study_ids]))


def standing_at_recruiter(study: Study) -> dict[str, Any]:
    """What is known of the study at its recruiter. Calls no API."""
    draft, page_of = RecruiterDraft.objects.filter(study=study).first(), recruiter_for(study).study_page
    states = Recruiting.objects.filter(study=study).values_list("states", flat=True).first() or {}
    made = None
    if draft and draft.remote_id:
        made = draft.offer | {"id": draft.remote_id, "url": page_of(draft.remote_id), "total": draft.total}
    is_published = made and states.get(made["id"], UNPUBLISHED) not in (UNPUBLISHED, NOT_FOUND)
    return {
        "studies": [{"id": each, "url": page_of(each), "state": states.get(each)} for each in own_ids(study, draft)],
        "draft": made,
        "is_awaited": bool(draft and not made),
        "can_send": study.state != Study.State.CLOSED and not is_published,
    }


def due_studies() -> list[int]:
    fields = ("handled", "next_check", "study__state", "study__recruiter_study_ids")
    rows = Recruiting.objects.filter(study__in=syncable()).select_related("study").only(*fields)
    now = timezone.now()
    return [row.pk for row in rows if row.handled != wish_of(row.study) or (row.next_check and row.next_check <= now)]


def follow_recruiting(*, study_id: int | None = None, progress: Progress = silent) -> None:
    """Follow one study, or all that are due. A failure is stored for the study's page, and tried again."""
    for study in syncable().filter(pk__in=due_studies() if study_id is None else [study_id]):
        with recruiter_drafts.one_at_a_time(study):
            if current := syncable().filter(pk=study.pk).first():
                _follow(current)


def _follow(study: Study) -> None:
    errors, states = [], {}
    draft = RecruiterDraft.objects.filter(study=study).first()
    if draft and not draft.remote_id:
        try:
            draft = recruiter_drafts.settle_lost_reply(study, draft)
        except RecruiterError as error:
            errors.append(str(error))
    for remote_id in own_ids(study, draft):
        try:
            states[remote_id] = _bring_in_line(study, remote_id)
        except RecruiterError as error:  # one bad id must not leave the others recruiting
            errors.append(str(error))
    is_unsettled = errors or (draft and not draft.remote_id) or "PUBLISHING" in states.values()
    is_over = study.state == Study.State.CLOSED and set(states.values()) <= {"COMPLETED", NOT_FOUND, LEFT_ALONE}
    wait = RETRY_AFTER if is_unsettled else None if is_over else CHECK_EVERY
    if errors:
        log.warning("Recruiting for %s could not be followed. %s", study, errors[0])
    with writing(Affects.NOTHING):
        Recruiting.objects.filter(study=study).update(
            handled=wish_of(study),
            states=states,
            error=errors[0] if errors else "",
            next_check=wait and timezone.now() + wait,
        )


def _bring_in_line(study: Study, remote_id: str) -> str:
    recruiter = recruiter_for(study)
    state = recruiter.study_state(remote_id)
    if state is None:
        if remote_id in study.recruiter_study_ids:
            raise RecruiterError("A study id in the settings was not found. Check the ids, and whose the API token is.")
        return NOT_FOUND
    if study.ids_are_doubtful and state != "COMPLETED" and study.token not in recruiter.study_link(remote_id):
        return LEFT_ALONE
    # Read again, since the calls so far took time, and stopping cannot be taken back.
    wanted = Study.objects.filter(pk=study.pk).values_list("state", flat=True).first()
    return recruiter.halt(remote_id, state, for_good=wanted == Study.State.CLOSED) if wanted in HALTED else state
