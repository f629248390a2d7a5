"""Finds the study and the visit behind a request. Participants have cookies and no accounts."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from django.conf import settings
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from annotation_ui.participant.pages import Pages
from collector.collecting.queries import visit_with_study
from collector.crowd.recruiters import Entry, Refusal, TurnedAway, study_path
from collector.models import Study, Visit

VISIT_COOKIE = "visit"
PERSON_COOKIE = "participant"
COOKIE_SECONDS = 365 * 24 * 3600
ENTRY_SECONDS = 24 * 3600


def participant_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Calls the view with the pages of the study in the address, in the participant's language."""

    @wraps(view)
    def wrapper(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
        visit = find_visit(token, request.COOKIES.get(VISIT_COOKIE, ""))
        study = visit.study if visit else get_object_or_404(Study, token=token)
        pages = Pages(
            request,
            study,
            study_path(study),
            visit.language if visit else asked_language(request, study),
            visit,
        )
        with translation.override(pages.language):
            try:
                return view(pages, **arguments)
            except TurnedAway as turned:
                pages.visit = None
                return pages.refusal(turned.refusal)

    return wrapper


def visit_step(view: Callable[..., HttpResponse | None], *, also_get: bool = False) -> Callable[..., HttpResponse]:
    """A form of a visit. Unless the view has a page to show, the visit's next page follows."""

    @participant_view
    @wraps(view)
    def wrapper(pages: Pages, **arguments: Any) -> HttpResponse:
        if pages.request.method != "POST" and not (also_get and pages.visit):
            return see_other(pages.base)
        if pages.visit is None:
            raise TurnedAway(Refusal.UNVERIFIED)
        return view(pages, pages.visit, **arguments) or see_other(pages.base)

    return wrapper


def find_visit(study_token: str, visit_token: str) -> Visit | None:
    if not (visit_token.isascii() and visit_token.isprintable() and visit_token):
        return None
    visit = visit_with_study(visit_token)
    return visit if visit and visit.study.token == study_token else None


def asked_language(request: HttpRequest, study: Study) -> str:
    accepted = [
        code.partition("-")[0] for code, _ in parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    ]
    wishes = [request.POST.get("lang"), request.GET.get("lang"), *accepted]
    return next((code for code in wishes if code and code in study.languages), study.languages[0])


def see_other(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)


def enter(visit: Visit, step: str = "") -> HttpResponse:
    """Remember the visit in this browser, and leave the link's ids out of the address bar."""
    base = study_path(visit.study)
    response = see_other(base + step)
    options: dict[str, Any] = {
        "max_age": COOKIE_SECONDS,
        "httponly": True,
        "samesite": "Lax",
        "secure": settings.HTTPS,
    }
    response.set_cookie(VISIT_COOKIE, visit.token, path=base, **options)
    if not visit.study.recruited:
        response.set_signed_cookie(PERSON_COOKIE, str(visit.participant_id), path="/s/", **options)
    return response


def remembered_participant(request: HttpRequest) -> int | None:
    return int(request.get_signed_cookie(PERSON_COOKIE, default="") or 0) or None


def sign_entry(study: Study, entry: Entry) -> str:
    return signing.dumps(asdict(entry), salt=study.token)


def unsign_entry(study: Study, signed: str) -> Entry:
    try:
        return Entry(**signing.loads(signed, salt=study.token, max_age=ENTRY_SECONDS))
    except signing.BadSignature:
        raise TurnedAway(Refusal.UNVERIFIED) from None
