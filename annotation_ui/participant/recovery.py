"""When saving fails, the participant's words come back in a form that needs no database."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation

from annotation_ui.participant.pages import strict_page

log = logging.getLogger("diptych.answers")


def keeping_the_text(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except (Http404, SuspiciousOperation):
            raise
        except Exception:
            log.exception("An answer could not be saved")
            return _retry_page(request, 500)

    return wrapper


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    # Offering to send another site's form again would complete the forgery with one click.
    if request.path.startswith("/s/") and request.headers.get("Sec-Fetch-Site") == "same-origin":
        return _retry_page(request, 403)
    return strict_page(request, "expired", {}, 403)


def _retry_page(request: HttpRequest, status: int) -> HttpResponse:
    fields = {name: value for name, value in request.POST.dict().items() if name != "csrfmiddlewaretoken"}
    language = str(fields.get("lang"))
    with translation.override(language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE):
        utterance = fields.pop("utterance", None)
        context = {"fields": list(fields.items()), "utterance": utterance, "cookies": status == 403}
        return strict_page(request, "retry", context, status)
