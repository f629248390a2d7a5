"""What a participant's browser remembers. Participants have cookies and no accounts."""

import math
import re
import secrets
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from collector.crowd.recruiters import study_path
from collector.models import Visit

ALL_STUDIES = "/s/"
VISIT = "visit"
PERSON = "participant"  # on the plain link
LANGUAGE = "language"
ARRIVAL = "arrival"
LAST_SEEN = "seen"
CSRF = "participant-csrf"
YEAR = 365 * 24 * 3600
BREAK_SECONDS = 15 * 60


def _options(path: str = ALL_STUDIES, max_age: int | None = YEAR) -> dict[str, Any]:
    return {"path": path, "max_age": max_age, "httponly": True, "samesite": "Lax", "secure": settings.HTTPS}


def remember(response: HttpResponseBase, visit: Visit) -> None:
    response.set_cookie(VISIT, visit.token, **_options(study_path(visit.study)))
    response.set_cookie(LANGUAGE, visit.language, **_options())
    if not visit.study.recruited:
        response.set_signed_cookie(PERSON, str(visit.participant_id), **_options())
    response.delete_cookie(ARRIVAL, path=ALL_STUDIES)
    _stamp(response, visit, visit.participant_id)


def remembered_person(request: HttpRequest) -> int | None:
    return int(request.get_signed_cookie(PERSON, default="") or 0) or None


def arrival_nonce(request: HttpRequest) -> str:
    """The browser's random mark for its consent pages.

    The same for all the consent pages that a browser has open, so that agreeing to two at once makes one person.
    """
    nonce = request.COOKIES.get(ARRIVAL, "")
    return nonce if re.fullmatch(r"[0-9a-f]{32}", nonce) else secrets.token_hex(16)


def share_arrival_nonce(response: HttpResponseBase, nonce: str) -> None:
    response.set_cookie(ARRIVAL, nonce, **_options(max_age=None))


def _person_as_given(request: HttpRequest) -> str:
    """Read a cookie as it is. Only compared with its earlier self, so its signature need not be checked."""
    return request.COOKIES.get(PERSON, "").partition(":")[0]


def _idle_seconds(request: HttpRequest) -> float:
    """Endless if the browser has been closed, or somebody else has started in another study."""
    seen, _, person = request.COOKIES.get(LAST_SEEN, "").partition("-")
    if person != _person_as_given(request) or not re.fullmatch(r"[0-9]{1,12}", seen):
        return math.inf
    return time.time() - int(seen)


def back_from_a_break(request: HttpRequest, visit: Visit) -> bool:
    """Whether somebody else may have sat down at this browser.

    A recruiter's link says who has come, and a withdrawn visit has nothing left to show.
    """
    if visit.study.recruited or visit.stage == Visit.Stage.WITHDRAWN:
        return False
    return _idle_seconds(request) > BREAK_SECONDS


def note_presence(request: HttpRequest, response: HttpResponseBase, visit: Visit) -> None:
    if abs(_idle_seconds(request)) > 30:  # often enough, and spares most requests the cost
        _stamp(response, visit, _person_as_given(request))


def _stamp(response: HttpResponseBase, visit: Visit, person: int | str) -> None:
    response.set_cookie(LAST_SEEN, f"{int(time.time())}-{person}", **_options(study_path(visit.study), max_age=None))


class OwnCsrfCookie:
    """Signing in to the console changes Django's CSRF secret, so participants' pages keep a copy of their own."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not request.path.startswith(ALL_STUDIES):
            return self.get_response(request)
        shared, own = settings.CSRF_COOKIE_NAME, request.COOKIES.get(CSRF)
        if own:
            request.COOKIES[shared] = own
        response = self.get_response(request)
        if issued := response.cookies.get(shared):
            if issued.value != own:
                response.set_cookie(CSRF, issued.value, **_options())
            if own:
                del response.cookies[shared]  # or it would overwrite the console's
        return response
