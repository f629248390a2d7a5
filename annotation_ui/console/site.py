"""The console is a Django admin site, with Diptych's own pages beside the model forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import URLPattern, URLResolver
from unfold.sites import UnfoldAdminSite

from annotation_ui.console import posting
from annotation_ui.console.posting import View
from annotation_ui.pictures import grant_pass, revoke_pass
from collector.core import jobs
from collector.labels.setup import current_setup
from collector.models import Installation
from collector.releases import tokens

ADMIN = "admin"  # a permission that only a superuser has
REVIEW = "collector.review_answers"
RELEASES = tokens.PERMISSION
TICK_BOXES = ("painting", "visit", "pair")  # each value starts with a row's id


class Console(UnfoldAdminSite):
    site_title = site_header = "Diptych"
    pages: list[URLPattern | URLResolver] = []
    final_catch_all_view = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        unused = ("index", "autocomplete", "view_on_site")
        inherited = [url for url in super().get_urls() if getattr(url, "name", "") not in unused]
        return [*self.pages, *inherited]

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        """Django's own pages come through here too, so every form is guarded."""
        for_staff = super().admin_view(posting.guarded(view), cacheable)

        @wraps(for_staff)
        def for_anybody(request: HttpRequest, *positional: Any, **named: Any) -> HttpResponseBase:
            if request.method == "POST" and not self.has_permission(request):
                return posting.sign_in_first(request)
            return for_staff(request, *positional, **named)

        return for_anybody

    def logout(self, request: HttpRequest, extra_context: Any = None) -> HttpResponseBase:
        response = super().logout(request, extra_context)
        revoke_pass(response)
        return response


console = Console()


def staff(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def needs(permission: str) -> Callable[[View], View]:
    """Makes a console view."""

    def decorate(view: View) -> View:
        @wraps(view)
        def permitted(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if permission and not request.user.has_perm(permission):
                raise PermissionDenied
            response = view(request, **arguments)
            if request.user.has_perm(REVIEW):
                grant_pass(response)
            return response

        return console.admin_view(permitted)

    return decorate


def page(request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any) -> HttpResponse:
    current_setup()  # for the template's filters
    typed = context["typed"] if "typed" in context else posting.take_typed(request)
    for form in filter(None, [context.get("form"), *context.get("forms", {}).values()]):
        shown = {field.name for field in form.visible_fields()}
        form.initial = form.initial | {name: value for name, value in typed.items() if name in shown}
    shared = console.each_context(request) | {
        "typed": typed,
        "ticked": _ticked(typed),
        "title": title,
        "is_nav_sidebar_enabled": request.user.is_authenticated,  # a public release's page has none
        "silent_lanes": jobs.silent_lanes() if request.user.has_perm(ADMIN) else [],
        "is_demo": Installation.objects.filter(demo=True).exists(),
    }
    # The theme's own names come last: it puts `styles` and `scripts` straight into the page's head.
    return render(request, f"console/{template}.html", context | shared, status=status)


def _ticked(typed: QueryDict) -> set[int]:
    """The rows that were ticked in a form that was refused."""
    given = [each.partition(":")[0] for name in TICK_BOXES for each in typed.getlist(name)]
    return {int(each) for each in given if each.isascii() and each.isdecimal() and len(each) < 10}
