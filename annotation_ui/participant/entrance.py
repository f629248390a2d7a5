"""From a link to a visit."""

from urllib.parse import urlencode

from django.http import HttpResponse
from django.utils import translation

from annotation_ui.access import client_address
from annotation_ui.participant import sessions
from annotation_ui.participant.pages import Pages
from collector.crowd import admission, recruiters, wording
from collector.crowd.recruiters import Entry, Refusal, TurnedAway


def arrive(pages: Pages) -> HttpResponse | None:
    """The reply to somebody at the door, or nothing for somebody whose visit is under way."""
    request, study = pages.request, pages.study
    query = request.GET
    if "resume" in query:
        if visit := sessions.find_visit(study.token, query.get("resume", "")):
            return sessions.enter(visit)
        raise TurnedAway(Refusal.UNVERIFIED)
    if recruiters.names_somebody(study, query.dict()):
        entry = recruiters.read_entry(study, query.dict(), request.get_host())
        if visit := recruiters.visit_for(study, entry):
            return sessions.enter(visit)
        # Checked once: a reload of the consent page must not need the recruiter's short-lived token.
        checked = {
            "entry": sessions.sign_entry(study, entry),
            "lang": sessions.asked_language(request, study),
        }
        return sessions.see_other(f"{pages.base}?{urlencode(checked)}")
    if study.recruited and "entry" in query:
        entry = sessions.unsign_entry(study, query.get("entry", ""))
        visit = recruiters.visit_for(study, entry)
        return sessions.enter(visit) if visit else _ask_consent(pages, entry)
    if pages.visit and (study.recruited or "again" not in query):
        return None
    if study.recruited:
        raise TurnedAway(Refusal.BAD_LINK)
    known = None if query.get("again") == "someone-else" else sessions.remembered_participant(request)
    return _ask_consent(pages, recruiters.anonymous_entry(known))


def _ask_consent(pages: Pages, entry: Entry, *, changed: bool = False) -> HttpResponse:
    _as_newcomer(pages)
    admission.check_admission(pages.study, entry)
    return pages.consent(sessions.sign_entry(pages.study, entry), changed=changed)


def _as_newcomer(pages: Pages) -> None:
    """This browser may still hold the cookie of an earlier visit."""
    pages.visit, pages.language = None, sessions.asked_language(pages.request, pages.study)
    translation.activate(pages.language)


@sessions.participant_view
def consent(pages: Pages) -> HttpResponse:
    request, study = pages.request, pages.study
    if request.method != "POST":
        return sessions.see_other(pages.base)
    _as_newcomer(pages)
    entry = sessions.unsign_entry(study, request.POST.get("entry", ""))
    if visit := recruiters.visit_for(study, entry):
        # Somebody who agreed, went back and declined is asked whether to withdraw.
        return sessions.enter(visit, "withdraw/" if "decline" in request.POST else "")
    if "decline" in request.POST:
        return pages.declined(entry.person)
    if request.POST.get("offer") != wording.offer(study):
        return _ask_consent(pages, entry, changed=True)
    return sessions.enter(admission.begin_visit(study, entry, language=pages.language, address=client_address(request)))
