"""From a link to a visit. One browser is one person, until they say otherwise."""

from dataclasses import asdict, dataclass
from typing import Any
from urllib.parse import urlencode

from django.core import signing
from django.http import HttpResponse

from annotation_ui.access import client_address
from annotation_ui.participant import cookies
from annotation_ui.participant.languages import asked_language
from annotation_ui.participant.pages import Pages
from annotation_ui.participant.sessions import find_visit, participant_view, see_other
from collector.collecting import study_texts
from collector.crowd import admission, recruiters
from collector.crowd.recruiters import Entry, Reason, TurnedAway
from collector.languages.phrasebook import switch_to
from collector.models import Visit

ENTRY_SECONDS = 24 * 3600


@dataclass
class Arrival:
    """What a plain link's consent page was opened for. Who agrees is read from the browser when they do."""

    nonce: str
    after_visit: int | None = None  # "Do another set"
    replaces_person: int | None = None  # "Start as a different person"


def arrive(pages: Pages) -> HttpResponse | None:
    """The reply to somebody who opens a study's link, or nothing if their visit simply goes on."""
    query = pages.request.GET
    if "resume" in query:
        if visit := find_visit(pages.study.token, query.get("resume", ""))[0]:
            return _enter(visit)
        raise TurnedAway(Reason.UNVERIFIED)
    return _arrive_from_recruiter(pages) if pages.study.recruited else _arrive_by_plain_link(pages)


def _arrive_from_recruiter(pages: Pages) -> HttpResponse | None:
    request, study, query = pages.request, pages.study, pages.request.GET
    if recruiters.names_somebody(study, query.dict()):
        entry = recruiters.read_entry(study, query.dict(), request.get_host())
        if visit := recruiters.visit_for(study, entry):
            return _enter(visit)
        # Checked once: a reload of the consent page must not need the recruiter's short-lived token.
        checked = {"entry": _sign(pages, entry), "lang": asked_language(request, study.languages)}
        return see_other(f"{pages.base}?{urlencode(checked)}")
    if "entry" in query:
        entry = _unsign(pages, query.get("entry", ""), Entry)
        visit = recruiters.visit_for(study, entry)
        if visit is None:
            return _ask_consent(pages, entry, _sign(pages, entry))
        # Only the browser's history leads here, and going back must not change who is working.
        if pages.visit and pages.visit.participant_id != visit.participant_id:
            raise TurnedAway(Reason.UNVERIFIED)
        return see_other(pages.base) if pages.visit else _enter(visit)
    if pages.visit is None:
        raise TurnedAway(Reason.BAD_LINK)
    return None


def _arrive_by_plain_link(pages: Pages) -> HttpResponse | None:
    query, arrival = pages.request.GET, Arrival(cookies.arrival_nonce(pages.request))
    if query.get("again") == "someone-else":
        if query.get("after") in (None, str(pages.person)):
            arrival.replaces_person = pages.person
    elif "again" in query and pages.visit and pages.visit.is_over:
        arrival.after_visit = pages.visit.pk
    entry = _new_entry(pages, arrival)
    if entry is None:
        return see_other(pages.base) if "again" in query else None
    response = _ask_consent(pages, entry, _sign(pages, arrival))
    cookies.share_arrival_nonce(response, arrival.nonce)
    return response


def _new_entry(pages: Pages, arrival: Arrival) -> Entry | None:
    """The entry for a new visit. Nothing if the browser has a visit that this consent page was not opened to leave."""
    if arrival.replaces_person and arrival.replaces_person == pages.person:
        return recruiters.anonymous_entry(nonce=arrival.nonce)
    if pages.visit and pages.visit.pk != arrival.after_visit:
        return None
    return recruiters.anonymous_entry(pages.person, arrival.nonce)


@participant_view
def consent(pages: Pages) -> HttpResponse:
    request, study = pages.request, pages.study
    if request.method != "POST":
        return see_other(pages.base)
    signed, declined = request.POST.get("entry", ""), "decline" in request.POST
    if study.recruited:
        entry: Entry | None = _unsign(pages, signed, Entry)
    else:
        try:
            entry = _new_entry(pages, _unsign(pages, signed, Arrival))
        except TurnedAway:  # the page is too old, and the link gives a new one
            return see_other(pages.base)
    if visit := recruiters.visit_for(study, entry) if entry else pages.visit:
        # Somebody who agreed, went back and declined is asked whether to withdraw.
        return _enter(visit, "withdraw/" if declined else "")
    assert entry
    if declined:
        return _decline(pages, entry)
    if request.POST.get("offer") != study_texts.offer(study):
        return _ask_consent(pages, entry, signed, changed=True)
    recruiters.confirm(study, entry)  # the submission may have ended while this page was open
    language = asked_language(request, study.languages)
    return _enter(admission.begin_visit(study, entry, language=language, address=client_address(request)))


def _ask_consent(pages: Pages, entry: Entry, signed: str, *, changed: bool = False) -> HttpResponse:
    _as_newcomer(pages)
    admission.check_admission(pages.study, entry)
    return pages.consent(signed, changed=changed, handing_over=not entry.known_participant)


def _decline(pages: Pages, entry: Entry) -> HttpResponse:
    held, person = pages.visit, admission.known_participant(pages.study, entry)
    stored = list(person.visits.filter(withdrawn_at=None)) if person else []
    _as_newcomer(pages)
    if held in stored:
        pages.visit = held  # so that they can withdraw it
    return pages.declined(entry.person, took_part=bool(stored))


def _as_newcomer(pages: Pages) -> None:
    """Show the page as to a newcomer, though this browser may still hold the cookie of an earlier visit."""
    pages.visit, pages.language = None, asked_language(pages.request, pages.study.languages)
    switch_to(pages.phrasebook)


def _enter(visit: Visit, step: str = "") -> HttpResponse:
    """Remember the visit in this browser, and leave the link's ids out of the address bar."""
    response = see_other(recruiters.study_path(visit.study) + step)
    cookies.remember(response, visit)
    return response


def _sign(pages: Pages, value: Any) -> str:
    return signing.dumps(asdict(value), salt=f"{pages.study.token}:{type(value).__name__}")


def _unsign[Signed: (Entry, Arrival)](pages: Pages, signed: str, kind: type[Signed]) -> Signed:
    try:
        return kind(**signing.loads(signed, salt=f"{pages.study.token}:{kind.__name__}", max_age=ENTRY_SECONDS))
    except signing.BadSignature:
        raise TurnedAway(Reason.UNVERIFIED) from None
