"""What holds for every form that staff send: it acts once, and a refusal says why and keeps what was typed."""

import json
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import LoginView, redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect, QueryDict
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import url_has_allowed_host_and_scheme

from annotation_ui.participant import recovery
from collector.core import receipts
from collector.core.database import exclusive
from collector.core.errors import InputError

View = Callable[..., HttpResponseBase]
TOKEN = "csrfmiddlewaretoken"
TYPED = "typed"  # in the session, until the form's page is shown again
MOST_KEPT = 5
LAST_USER_COOKIE = "console-user"
NOT_SAVED = "so that was not saved. Check the page, and send it again."


class SentBack(HttpResponseRedirect):
    """The form was refused, so sending it again is no repeat."""


def stores_nothing(view: View) -> View:
    """Mark a view as one that changes nothing. Its forms can be sent any number of times."""
    view.stores_nothing = True  # type: ignore[attr-defined]
    return view


def guarded(view: View) -> View:
    """Make a view's forms act once.

    For signed-in staff. An InputError becomes a message on the page that the form was on.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, *positional: Any, **named: Any) -> HttpResponseBase:
        def respond() -> HttpResponseBase:
            try:
                return view(request, *positional, **named)
            except InputError as error:
                return send_back(request, str(error))

        user = str(request.user.pk)
        acts = request.method == "POST" and not getattr(view, "stores_nothing", False)
        response = _once(request, respond) if acts else respond()
        if response.status_code == 405 and request.method == "GET":  # a form's address, from the browser's history
            return HttpResponseRedirect(reverse("admin:index"))
        if request.get_signed_cookie(LAST_USER_COOKIE, default="") != user:
            how = {"path": reverse("admin:index"), "httponly": True, "samesite": "Lax", "secure": settings.HTTPS}
            response.set_signed_cookie(LAST_USER_COOKIE, user, max_age=settings.CSRF_COOKIE_AGE, **how)
        return response

    return wrapper


def _digest(request: HttpRequest) -> str | None:
    """Django masks the CSRF token anew for each page, so equal content is the same form of the same page."""
    if len(request.POST.get(TOKEN, "")) != CSRF_TOKEN_LENGTH:
        return None
    files = [(name, file.name, file.size) for name, file in request.FILES.dict().items()]  # type: ignore[union-attr]
    content = json.dumps([request.user.pk, request.path, sorted(request.POST.lists()), files])
    return salted_hmac("receipt", content, algorithm="sha256").hexdigest()


def _once(request: HttpRequest, respond: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    assert request.resolver_match
    digest = _digest(request)
    # One form of a kind at a time: a second click, or a second person, sees all that the first has done.
    with exclusive(f"form-{request.resolver_match.url_name}"):
        if digest and (location := receipts.location_of(digest)):
            messages.info(request, "This form had been sent before, so nothing was done a second time.")
            return HttpResponseRedirect(location)
        response = respond()
        # A form that is shown again with its errors has done nothing.
        if digest and response.status_code in (201, 302) and not isinstance(response, SentBack):
            receipts.keep(digest, response.get("Location", request.path))
        return response


def _own_referer(request: HttpRequest) -> str:
    referer = request.headers.get("Referer", "")
    is_elsewhere = request.method == "POST" or referer != request.build_absolute_uri()
    return referer if is_elsewhere and url_has_allowed_host_and_scheme(referer, {request.get_host()}) else ""


def origin(request: HttpRequest, *, otherwise: str = "") -> str:
    """The page that the form or link was on. A form names it if that address may show something else next time."""
    if (named := request.POST.get("page", "")).startswith("/") and url_has_allowed_host_and_scheme(named, None):
        return named
    return _own_referer(request) or otherwise or reverse("admin:index")


def back(request: HttpRequest) -> HttpResponse:
    return HttpResponseRedirect(origin(request))


def send_back(
    request: HttpRequest, message: str, *, to: str = "", typed: Mapping[str, list[str]] | None = None
) -> HttpResponse:
    """Refuse a form. Its page shows the message, and all that was typed or only the given part."""
    to = to or origin(request)
    messages.error(request, message)
    keep_typed(request, to, dict(request.POST.lists()) if typed is None else typed)
    return SentBack(to)


def keep_typed(
    request: HttpRequest, address: str, fields: Mapping[str, list[str]], *, user: str = "", notice: str = ""
) -> None:
    kept = {name: values for name, values in fields.items() if name != TOKEN and "password" not in name}
    if kept:
        others = [each for each in request.session.get(TYPED, []) if each["path"] != urlsplit(address).path]
        new = {"path": urlsplit(address).path, "user": user or str(request.user.pk), "fields": kept, "notice": notice}
        request.session[TYPED] = [*others, new][-MOST_KEPT:]


def take_typed(request: HttpRequest) -> QueryDict:
    """What was typed in this page's form before it was refused. It is given once."""
    typed = QueryDict(mutable=True)
    for kept in request.session.get(TYPED, []):
        if request.method == "GET" and (kept["path"], kept["user"]) == (request.path, str(request.user.pk)):
            request.session[TYPED] = [each for each in request.session[TYPED] if each is not kept]
            for name, values in kept["fields"].items():
                typed.setlist(name, values)
            if kept["notice"]:
                messages.warning(request, kept["notice"])
    return typed


def sign_in_first(request: HttpRequest) -> HttpResponse:
    """Signing in leads to the form's page, since its own address takes no GET."""
    # Only for a browser that staff have used, or strangers could fill the session table.
    if user := request.get_signed_cookie(LAST_USER_COOKIE, default=""):
        notice = f"You had been signed out, {NOT_SAVED}"
        keep_typed(request, origin(request), dict(request.POST.lists()), user=user, notice=notice)
    return redirect_to_login(origin(request), reverse("admin:login"))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again changes the token, and so fails the forms in every tab that was open."""
    signed_in, is_login = request.user.is_authenticated, request.path == reverse("admin:login")
    if not (request.path.startswith(reverse("admin:index")) and _own_referer(request)) or (is_login and not signed_in):
        return recovery.csrf_failure(request, reason)
    if is_login:  # another tab has signed in
        return HttpResponseRedirect(LoginView(request=request).get_success_url())
    if signed_in:
        return send_back(request, f"This page was from an earlier sign-in, {NOT_SAVED}")
    return sign_in_first(request)


def report(request: HttpRequest, changed: int | bool, done: str, unchanged: str) -> None:
    """A green message means that something changed."""
    if changed:
        messages.success(request, done)
    else:
        messages.info(request, unchanged)
