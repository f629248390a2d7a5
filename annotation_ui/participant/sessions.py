"""Finds the study and the visit behind a request."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from annotation_ui.participant import cookies
from annotation_ui.participant.languages import asked_language
from annotation_ui.participant.pages import Pages
from annotation_ui.participant.recovery import not_saved
from collector.collecting.queries import visit_with_study
from collector.crowd.recruiters import TurnedAway, study_path
from collector.crowd.visits import Withdrawn
from collector.labels.setup import current_setup
from collector.languages.phrasebook import speaking, to_translate
from collector.models import Study, Visit

log = logging.getLogger("diptych.answers")

View = Callable[..., HttpResponse]
Step = Callable[..., HttpResponse | None]


def participant_view(view: View) -> View:
    """Calls the view with the pages of the study in the address, in the participant's language."""

    @wraps(view)
    def wrapper(request: HttpRequest, token: str, **arguments: Any) -> HttpResponse:
        held, stamp = find_visit(token, request.COOKIES.get(cookies.VISIT, ""))
        study = held.study if held else get_object_or_404(Study, token=token)
        person = held.participant_id if held else cookies.remembered_person(request)
        visit = _named_visit(request, held) if held else None
        language = visit.language if visit else asked_language(request, study.languages)
        pages = Pages(request, study, current_setup(stamp), study_path(study), language, visit, person)
        with speaking(pages.phrasebook):
            try:
                response = view(pages, **arguments)
            except TurnedAway as turned:
                pages.visit = None
                return pages.turned_away(turned.reason)
        if visit and not cookies.back_from_a_break(request, visit):
            cookies.note_presence(request, response, visit)
        return response

    return wrapper


def _named_visit(request: HttpRequest, held: Visit) -> Visit | None:
    """The visit that the form names. One from an old tab acts on that visit, and only for the same person."""
    named = request.POST.get("visit") or request.GET.get("visit")
    if named in (None, str(held.pk)):
        return held
    theirs = Visit.objects.filter(study=held.study, participant=held.participant_id)
    return next((visit for visit in theirs if str(visit.pk) == named), None)


def visit_step(view: Step, *, also_get: bool = False) -> View:
    """A form of a visit. Unless the view has a page to show, the visit's next page follows."""

    @participant_view
    @wraps(view)
    def wrapper(pages: Pages, **arguments: Any) -> HttpResponse:
        request, visit = pages.request, pages.visit
        if request.method != "POST":
            if not (also_get and visit) or visit.stage == Visit.Stage.WITHDRAWN:
                return see_other(pages.base)
            shown = None if cookies.back_from_a_break(request, visit) else view(pages, visit, **arguments)
            return shown or see_other(pages.base)
        if visit is None:
            reason = to_translate(
                "This was not saved, because this browser has lost your visit or somebody else has started since. "
                "Copy your text. If you have a personal link, open it in a new tab and send this again."
            )
            return not_saved(request, 404, reason)
        try:
            # "Keep what is saved" changes nothing.
            response = None if "keep" in request.GET else view(pages, visit, **arguments)
        except Withdrawn:
            return not_saved(request, 410, to_translate("You have withdrawn from this study, so this was not saved."))
        if response is None:
            # The script takes no redirect for success: a proxy's sign-in page would be one too.
            minimal = request.headers.get("Prefer") == "return=minimal"
            response = HttpResponse(status=204) if minimal else see_other(pages.base)
        cookies.note_presence(request, response, visit)
        return response

    return wrapper


def writing_step(view: Step) -> View:
    """A form with the participant's own words, which come back if saving fails.

    A GET shows it again, for a draft that was never sent.
    """
    step = visit_step(view, also_get=True)

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return step(request, **arguments)
        except Http404, SuspiciousOperation:
            raise
        except Exception:
            if request.method != "POST":
                raise
            log.exception("An answer could not be saved")
            return not_saved(request, 500)

    return wrapper


def find_visit(study_token: str, visit_token: str) -> tuple[Visit | None, str | None]:
    """The study's visit with this token, if any, and the stamp of the setup, which comes in the same query."""
    is_token = visit_token.isascii() and visit_token.isprintable() and visit_token
    if is_token and (found := visit_with_study(visit_token)) and found[0].study.token == study_token:
        return found
    return None, None


def see_other(url: str) -> HttpResponse:
    return HttpResponseRedirect(url, status=303)
