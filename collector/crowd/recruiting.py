"""Pauses or stops a study at its recruiter when it pauses or closes here, and keeps trying until that is done.

It acts on the studies that Diptych created there or that staff listed. An id from a link may be anybody's.
"""

import logging
import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.core.progress import Progress, silent
from collector.crowd import recruiter_drafts
from collector.crowd.recruiters import RECRUITERS, UNPUBLISHED, RecruiterError, RemoteStudy, recruiter_for
from collector.models import RecruiterDraft, Recruiting, Study

log = logging.getLogger("diptych.recruiters")

HALTED = (Study.State.PAUSED, Study.State.CLOSED)
RETRY_AFTER = timedelta(seconds=30)
# A draft can be published later, and a full study recruits again when somebody returns a place.
CHECK_EVERY = timedelta(minutes=5)
CHECK_WHEN_OVER = timedelta(hours=1)  # raising its places starts even a stopped one
STUDY_LINK = re.compile(r"/s/[\w-]{22}/")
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
        "terms": recruiter_drafts.standing_terms(study),
        "version": recruiter_drafts.draft_version(study),
        "is_awaited": bool(draft and not made),
        "can_send": study.state != Study.State.CLOSED and not is_published,
    }


def _reachable() -> QuerySet[Study]:
    names = [name for name, recruiter in RECRUITERS.items() if recruiter.takes_drafts and recruiter.can_sync()]
    return Study.objects.filter(recruiter__in=names)


def due_studies() -> list[int]:
    fields = ("handled", "next_check", "study__state", "study__recruiter_study_ids")
    rows = Recruiting.objects.filter(study__in=_reachable()).select_related("study").only(*fields)
    now = timezone.now()
    due = [row.pk for row in rows if row.handled != wish_of(row.study) or (row.next_check and row.next_check <= now)]
    unfollowed = _reachable().exclude(state__in=HALTED).exclude(pk__in=Recruiting.objects.values("study"))
    return due + [pk for pk, ids in unfollowed.values_list("pk", "recruiter_study_ids") if ids]


def follow_recruiting(*, study_id: int | None = None, progress: Progress = silent) -> None:
    """Follow one study, or all that are due. A failure is stored for the study's page, and tried again."""
    for study in _reachable().filter(pk__in=due_studies() if study_id is None else [study_id]):
        with recruiter_drafts.one_at_a_time(study):
            if current := _reachable().filter(pk=study.pk).first():
                _follow(current)


def _follow(study: Study) -> None:
    errors, found = [], {}
    draft = RecruiterDraft.objects.filter(study=study).first()
    if draft and not draft.remote_id:
        try:
            draft = recruiter_drafts.settle_lost_reply(study, draft)
        except RecruiterError as error:
            errors.append(str(error))
    for remote_id in own_ids(study, draft):
        try:
            found[remote_id] = _bring_in_line(
                study, remote_id, was_created=bool(draft and draft.remote_id == remote_id)
            )
        except RecruiterError as error:  # one bad id must not leave the others recruiting
            errors.append(str(error))
    if has_failed := errors and study.state in HALTED:
        log.warning("Recruiting for %s could not be halted. %s", study, errors[0])
    states = {remote_id: remote.state for remote_id, remote in found.items()}
    is_urgent = has_failed or (draft and not draft.remote_id) or "PUBLISHING" in states.values()
    outcome = {
        "handled": wish_of(study),
        "states": states,
        "terms": {remote_id: {"reward": remote.reward, "codes": remote.codes} for remote_id, remote in found.items()},
        "error": errors[0] if errors else "",
        "next_check": timezone.now() + RETRY_AFTER if is_urgent else _next_check(study, set(states.values())),
    }
    with writing(Affects.NOTHING):
        if Study.objects.select_for_update(no_key=True).filter(pk=study.pk).exists():  # a draft can be deleted
            Recruiting.objects.update_or_create(study=study, defaults=outcome)


def _next_check(study: Study, states: set[str]) -> datetime | None:
    if study.state != Study.State.CLOSED or not states <= {"COMPLETED", NOT_FOUND, LEFT_ALONE}:
        return timezone.now() + CHECK_EVERY
    return None if study.ids_purged_at else timezone.now() + CHECK_WHEN_OVER


def _bring_in_line(study: Study, remote_id: str, *, was_created: bool) -> RemoteStudy:
    recruiter = recruiter_for(study)
    remote = recruiter.remote_study(remote_id)
    if remote is None:
        if was_created and not study.visits.filter(recruiter_study_id=remote_id).exists():
            return RemoteStudy(NOT_FOUND, "", "", [])  # a draft that was deleted there
        raise RecruiterError("A study was not found there. Check the ids in the settings, and whose the API token is.")
    if remote.state != "COMPLETED" and not _recruits_for(study, remote_id, remote.link):
        return replace(remote, state=LEFT_ALONE)
    # Read again, since the calls so far took time, and stopping cannot be taken back.
    wanted = Study.objects.filter(pk=study.pk).values_list("state", flat=True).first()
    if wanted not in HALTED:
        return remote
    return replace(remote, state=recruiter.halt(remote_id, remote.state, for_good=wanted == Study.State.CLOSED))


def _recruits_for(study: Study, remote_id: str, link: str) -> bool:
    """An id can be listed by mistake, as when a study is made from another's file. Its link tells, if it is direct."""
    if study.token in link:
        return True
    others = Study.objects.filter(state=Study.State.OPEN).exclude(pk=study.pk)
    is_shared = any(remote_id in ids for ids in others.values_list("recruiter_study_ids", flat=True))
    return not (STUDY_LINK.search(link) or is_shared or study.ids_are_doubtful)
