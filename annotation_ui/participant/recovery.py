"""Error pages. They need no database, speak the participant's language, and give back what was written."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from annotation_ui.participant import cookies
from annotation_ui.participant.languages import asked_language
from annotation_ui.participant.pages import strict_page
from collector.labels.setup import last_read_setup
from collector.languages.phrasebook import speaking, to_translate

NOT_SENT = to_translate("Your answer could not be sent. Your text is safe here; please try again.")
NO_COOKIES = to_translate("Please allow cookies for this site, then try again.")


def not_saved(request: HttpRequest, status: int, reason: str = NOT_SENT) -> HttpResponse:
    """The form as it was posted, with the reason, ready to be sent again."""
    posted = [(name, value) for name, values in request.POST.lists() for value in values]
    written = [(name, value) for name, value in posted if name.startswith(("utterance", "reply-")) and value]
    others = [pair for pair in posted if pair not in written and pair[0] != "csrfmiddlewaretoken"]
    home = "/".join(request.path.split("/")[:3]) + "/"
    context = {"reason": reason, "written": written, "fields": others, "home": home, "may_retry": status != 410}
    return _error_page(request, "participant/retry", status, **context)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    # Offering to send another site's form again would complete the forgery with one click.
    if request.path.startswith(cookies.ALL_STUDIES) and request.headers.get("Sec-Fetch-Site") == "same-origin":
        return not_saved(request, 403, NO_COOKIES)
    return _error_page(request, "participant/expired", 403)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _error_page(request, "404", 404)


def server_error(request: HttpRequest) -> HttpResponse:
    return _error_page(request, "500", 500)


def _error_page(request: HttpRequest, template: str, status: int, **context: Any) -> HttpResponse:
    setup, language = last_read_setup(), "en"
    if request.path.startswith(cookies.ALL_STUDIES):
        language = asked_language(request, setup.languages_used)
    with speaking(setup.phrasebook(language)):
        return strict_page(request, template, context, status)
