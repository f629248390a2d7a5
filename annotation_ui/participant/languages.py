"""Which language to speak to somebody whose visit is not known."""

from collections.abc import Sequence

from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from annotation_ui.participant import cookies


def asked_language(request: HttpRequest, offered: Sequence[str]) -> str:
    """The language that the form, the link, the cookie or the browser asks for, or else the first on offer."""
    for named in (request.POST.get("lang"), request.GET.get("lang"), request.COOKIES.get(cookies.LANGUAGE)):
        if named and named.lower() in offered:
            return named.lower()
    for accepted, _ in parse_accept_lang_header(request.headers.get("Accept-Language", "")):
        # A browser that asks for pt-PT is better served by pt, or even pt-br, than by the first on offer.
        base = accepted.partition("-")[0]
        for tag in (accepted, base, *(each for each in offered if each.partition("-")[0] == base)):
            if tag in offered:
                return tag
    return offered[0]
