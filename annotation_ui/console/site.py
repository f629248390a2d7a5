"""The console is a Django admin site, with Diptych's own pages beside the model forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import URLPattern, URLResolver
from django.utils.http import url_has_allowed_host_and_scheme
from unfold.sites import UnfoldAdminSite

from annotation_ui.pictures import grant_pass, revoke_pass
from collector import jobs
from collector.errors import InputError
from collector.models import Installation
from collector.releases import shelf

View = Callable[..., HttpResponseBase]
ADMIN = "admin"  # a permission that only a superuser has
REVIEW = "collector.review_answers"
RELEASES = shelf.PERMISSION


class Console(UnfoldAdminSite):
    site_title = site_header = "Diptych"
    pages: list[URLPattern | URLResolver] = []
    final_catch_all_view = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        unused = ("index", "autocomplete", "view_on_site")
        inherited = [url for url in super().get_urls() if getattr(url, "name", "") not in unused]
        return [*self.pages, *inherited]

    def logout(self, request: HttpRequest, extra_context: Any = None) -> HttpResponseBase:
        response = super().logout(request, extra_context)
        revoke_pass(response)
        return response


console = Console()


def staff(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def needs(permission: str) -> Callable[[View], View]:
    """Makes a console view. An InputError becomes a message on the page that the form was on."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if permission and not request.user.has_perm(permission):
                raise PermissionDenied
            try:
                response = view(request, **arguments)
            except InputError as error:
                messages.error(request, str(error))
                return back(request)
            if request.user.has_perm(REVIEW):
                grant_pass(response)
            return response

        return console.admin_view(guarded)

    return decorate


def back(request: HttpRequest) -> HttpResponse:
    origin = request.headers.get("Referer", "")
    is_elsewhere = request.method == "POST" or origin != request.build_absolute_uri()
    if is_elsewhere and url_has_allowed_host_and_scheme(origin, {request.get_host()}):
        return HttpResponseRedirect(origin)
    return redirect("admin:index")


def page(request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any) -> HttpResponse:
    shared = console.each_context(request) | {
        "title": title,
        "is_nav_sidebar_enabled": request.user.is_authenticated,  # a public release's page has none
        "silent_lanes": jobs.silent_lanes() if request.user.has_perm(ADMIN) else [],
        "is_demo": Installation.objects.filter(demo=True).exists(),
    }
    # The theme's own names come last: it puts `styles` and `scripts` straight into the page's head.
    return render(request, f"console/{template}.html", context | shared, status=status)


def number_in(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isascii() and text.isdecimal() and len(text) < 10 else default
