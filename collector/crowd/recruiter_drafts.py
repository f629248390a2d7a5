"""Creates a study's draft at its recruiter, once, and keeps it matched. The researcher publishes it there."""

from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from enum import StrEnum, auto

from django.utils import timezone

from collector.collecting.redaction import without_secrets
from collector.collecting.studies import refuse_if_changed
from collector.collecting.study_texts import current_texts
from collector.core.database import Affects, exclusive, writing
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.core.markdown import as_html
from collector.crowd import prices
from collector.crowd.recruiters import (
    UNPUBLISHED,
    Offer,
    RecruiterError,
    ids_that_came,
    participant_link,
    recruiter_for,
)
from collector.models import Installation, RecruiterDraft, Recruiting, Study

MOST_PLACES, MOST_MINUTES, MOST_PAY = 1_000_000, 10_000, 10_000_000
# A request whose reply was lost may still be carried out for this long.
IN_FLIGHT = timedelta(minutes=2)
# If one of these differs at the recruiter, people are sent nowhere, paid wrongly, turned away or not warned.
MUST_MATCH = {
    "link": "link",
    "signed_links": "signed links",
    "reward": "pay",
    "currency": "currency",
    "tasks_per_visit": "tasks per visit",
    "task_budget": "task budget",
    "content_notice": "content notice",
    "completion_code": "completion code",
    "declined_code": "code for declining",
    "failed_check_code": "code for failing the check",
}


class Outcome(StrEnum):
    CREATED = auto()
    UPDATED = auto()
    UNCHANGED = auto()


def one_at_a_time(study: Study) -> AbstractContextManager[None]:
    """Hold this while asking the recruiter about a study. It comes before any transaction."""
    return exclusive(f"recruiting-{study.pk}")


def _key(study: Study) -> str:
    """Derived and not stored, so that an installation restored from an earlier backup finds its draft too."""
    return Installation.get().keyed_hash("draft", study.token)[:12]


def offer_of(study: Study, *, places: int, minutes: int) -> Offer:
    own = current_texts(study)[study.languages[0]]
    texts = without_secrets({name: own[name] for name in ("title", "instructions", "content_notice")})
    return Offer(
        label=f"{study.slug} (Diptych {_key(study)})",
        title=texts["title"],
        description=as_html(texts["instructions"]),
        content_notice=texts["content_notice"],
        link=participant_link(study),
        places=places,
        minutes=minutes,
        reward=f"{study.pay:.2f}",
        completion_code=study.completion_code,
        declined_code=study.declined_code,
        failed_check_code=study.failed_check_code,
        signed_links=study.signed_links,
        project=study.project_id,
        currency=study.currency,
        tasks_per_visit=study.tasks_per_visit,
        task_budget=study.task_budget,
    )


def differences(study: Study, draft: RecruiterDraft) -> list[str]:
    """Name the settings that have changed here since the draft was sent."""
    now = offer_of(study, places=0, minutes=0)
    return [words for name, words in MUST_MATCH.items() if now.get(name) != draft.offer[name]]


def standing_terms(study: Study) -> dict[str, int]:
    """The places and minutes that were last sent, as far as the settings that they rest on are still the same."""
    offer = RecruiterDraft.objects.filter(study=study).values_list("offer", flat=True).first()
    if not offer or offer["tasks_per_visit"] != study.tasks_per_visit:
        return {}
    places = {"places": offer["places"]} if offer["task_budget"] == study.task_budget else {}
    return {"minutes": offer["minutes"], **places}


def draft_version(study: Study) -> str:
    return version_of(RecruiterDraft.objects.filter(study=study).values_list("offer", flat=True).first())


def send_draft(
    study: Study, *, places: int, minutes: int, seen_settings: str | None = None, seen_draft: str | None = None
) -> Outcome:
    """Create the draft or, if there is one, bring it up to date. Safe to repeat, also after a lost reply.

    `seen_draft` is the `draft_version` that the user was shown.
    """
    with one_at_a_time(study):
        study.refresh_from_db()
        _check(study, places, minutes)
        offer = offer_of(study, places=places, minutes=minutes)
        try:
            return _send(study, offer, seen_settings, seen_draft)
        except RecruiterError as error:
            raise InputError(f"{error} {error.detail}".strip()) from None


def refuse_unless_it_takes_drafts(study: Study) -> None:
    if not recruiter_for(study).takes_drafts:
        raise InputError("Diptych can create a draft only at Prolific. Choose it as the study's recruiter.")
    if not recruiter_for(study).can_sync():
        raise InputError("Creating a draft at Prolific needs DIPTYCH_PROLIFIC_TOKEN.")


def _check(study: Study, places: int, minutes: int) -> None:
    refuse_unless_it_takes_drafts(study)
    recruiter, name = recruiter_for(study), study.get_recruiter_display()
    if study.state == Study.State.CLOSED:
        raise InputError("The study is closed, so it would turn everybody away.")
    if places < 1:
        raise InputError("The plan needs nobody more, so there is nothing to recruit for.")
    if places * study.pay > MOST_PAY:
        raise InputError(f"That would pay more than {MOST_PAY:,} {study.currency}. Check the places and the pay.")
    if study.currency not in recruiter.hourly_pay:
        raise InputError(f"{name} does not pay in {study.currency}.")
    if study.pay < (least := prices.pay_at(recruiter.hourly_pay[study.currency][0], minutes)):
        raise InputError(f"{name} needs at least {least} {study.currency} for {minutes} minutes. Raise the pay.")


def _send(study: Study, offer: Offer, seen_settings: str | None, seen_draft: str | None) -> Outcome:
    recruiter, draft = recruiter_for(study), RecruiterDraft.objects.filter(study=study).first()
    if draft and draft.offer != offer:
        refuse_if_changed(study, seen_settings)
        if seen_draft not in (None, draft_version(study)):
            raise Conflict("The draft has changed since your page showed it. Check it, and try again.")
    was_confirmed = bool(draft and draft.remote_id)
    if draft and not was_confirmed and (draft := settle_lost_reply(study, draft)) and not draft.remote_id:
        raise Conflict(_no_reply(study))
    if draft and (remote := recruiter.remote_study(draft.remote_id)):
        if draft.offer == offer:
            return Outcome.UNCHANGED if was_confirmed else Outcome.CREATED
        _update(study, draft.remote_id, remote.state, offer, draft.offer)
        return Outcome.UPDATED
    refuse_if_changed(study, seen_settings)
    if draft:
        _forget(study, draft)
    if (remote_id := recruiter.find_draft(_key(study))) and (remote := recruiter.remote_study(remote_id)):
        _update(study, remote_id, remote.state, offer, None)
        return Outcome.UPDATED
    _create(study, offer)
    return Outcome.CREATED


def _update(study: Study, remote_id: str, state: str, offer: Offer, before: Offer | None) -> None:
    recruiter = recruiter_for(study)
    if state != UNPUBLISHED:
        raise Conflict(f"It has been published at {study.get_recruiter_display()} as {remote_id}, so change it there.")
    total = recruiter.total_cost(offer)
    recruiter.update_draft(remote_id, offer, before)
    _confirm(study, RecruiterDraft(study=study, sent_at=timezone.now(), offer=offer, total=total), remote_id)


def _forget(study: Study, draft: RecruiterDraft) -> None:
    """Forget a draft that has been deleted at the recruiter."""
    if study.visits.filter(recruiter_study_id=draft.remote_id).exists():
        raise InputError("People have come from the draft that was created, but the API token cannot see it now.")
    with writing(Affects.NOTHING):
        _edit_ids(study, without=draft.remote_id)
        draft.delete()


def _create(study: Study, offer: Offer) -> None:
    recruiter = recruiter_for(study)
    draft = RecruiterDraft(study=study, sent_at=timezone.now(), offer=offer, total=recruiter.total_cost(offer))
    with writing(Affects.NOTHING):  # before the call, so that the draft is looked for after a crash in it
        draft.save()
        _have_it_followed(study)
    try:
        _confirm(study, draft, recruiter.create_draft(offer))
    except RecruiterError as error:
        if error.status and error.status < 500:
            with writing(Affects.NOTHING):
                draft.delete()
            raise
        with suppress(RecruiterError):
            settle_lost_reply(study, draft)
        if not draft.remote_id:
            raise InputError(f"{error} {_no_reply(study)}") from None


def _no_reply(study: Study) -> str:
    return (
        f"{study.get_recruiter_display()} may still be creating the draft. Diptych keeps looking for it; if it has not "
        "appeared in two minutes, try again."
    )


def settle_lost_reply(study: Study, draft: RecruiterDraft) -> RecruiterDraft | None:
    """Look for a draft that was never confirmed. Returns None once it is clear that none was made."""
    is_overdue = timezone.now() - draft.sent_at > IN_FLIGHT
    if remote_id := recruiter_for(study).find_draft(_key(study)):
        _confirm(study, draft, remote_id)
    elif is_overdue:
        with writing(Affects.NOTHING):
            draft.delete()
        return None
    return draft


def _confirm(study: Study, draft: RecruiterDraft, remote_id: str) -> None:
    draft.remote_id = remote_id
    with writing(Affects.NOTHING):
        _edit_ids(study, plus=remote_id)
        draft.save()


def _edit_ids(study: Study, *, plus: str = "", without: str = "") -> None:
    """Change the ids that the study admits, and have the recruiter asked about them. Call in a transaction."""
    row = Study.objects.select_for_update(no_key=True).filter(pk=study.pk)
    ids = [each for each in row.values_list("recruiter_study_ids", flat=True).get() if each not in (plus, without)]
    # A study with no ids admits any. If people have come that way, listing one would shut them out.
    if plus and (ids or not ids_that_came(study)):
        ids.append(plus)
    row.update(recruiter_study_ids=ids)
    study.recruiter_study_ids = ids
    _have_it_followed(study)


def _have_it_followed(study: Study) -> None:
    Recruiting.objects.update_or_create(study=study, defaults={"handled": ""})
