"""Which language to speak to somebody whose visit is not known."""

from collections.abc import Sequence

from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from annotation_ui.participant import cookies


def asked_language(request: HttpRequest, offered: Sequence[str]) -> str:
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    wishes = [
        request.POST.get("lang"),
        request.GET.get("lang"),
        request.COOKIES.get(cookies.LANGUAGE),
        *(code.partition("-")[0] for code, _ in accepted),
    ]
    return next((code for code in wishes if code and code in offered), offered[0])
