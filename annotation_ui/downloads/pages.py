"""The list of releases, each release's page, and what admins do with them."""

import secrets
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotation_ui.console.forms import Id, Text, cleaned, valid_fields
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.posting import report
from annotation_ui.console.site import ADMIN, RELEASES, needs, page, staff
from annotation_ui.downloads.access import may_read, site_address
from collector.core.jobs import Kind
from collector.models import Job, Release
from collector.releases import publishing, retraction, tokens
from collector.releases.citation import bibtex
from collector.releases.options import DEFAULT_TITLE, LICENCES, Options, default_title

CHART = "![The share of each emotion, before and after](balance.svg)"
SCOPES = {
    tokens.Scope.RELEASES: "download releases",
    tokens.Scope.READ: "also read live data and studies",
    tokens.Scope.WRITE: "also import, run studies and publish",
}


class ReleaseForm(forms.Form):
    request = forms.SlugField(max_length=32, widget=forms.HiddenInput, initial=lambda: secrets.token_hex(16))
    title = forms.CharField(max_length=200, initial=default_title)
    creator = forms.CharField(label="Authors, as they should be cited", max_length=500)
    licence = forms.ChoiceField(
        label="Licence of the collected rows", choices=[(key, name) for key, (name, _) in LICENCES.items()]
    )
    collected_only = forms.BooleanField(
        label="Collected rows only (ArtEmis's terms restrict passing it on)", required=False
    )
    pictures = forms.BooleanField(label="Include the pictures that are not hidden", required=False)


class NewTokenForm(forms.Form):
    token = forms.BooleanField(required=False)  # the button, which tells this form from the release form
    name = Text()
    scope = Text(empty_value=tokens.Scope.RELEASES)
    days = forms.IntegerField(required=False)


class RevokeForm(forms.Form):
    token = Id()


class ChangeForm(forms.Form):
    """A change to a release. Its page sends one of these fields, and a reason retracts it."""

    public = forms.ChoiceField(choices=[("1", "public"), ("0", "private")], required=False)
    collected_only = forms.BooleanField(required=False)
    reason = Text()


@needs(RELEASES)
def release_list(request: HttpRequest) -> HttpResponse:
    # Jobs first: one that ends in between would otherwise leave an old page that no longer polls.
    building = list(Job.objects.filter(kind=Kind.RELEASE).exclude(state=Job.State.DONE).order_by("-pk")[:3])
    user, releases = staff(request), list(Release.objects.order_by("-number"))
    context: dict[str, Any] = {}
    asked = cleaned(NewTokenForm(request.POST))
    if asked["token"]:
        context["new_token"] = tokens.issue_token(
            user, asked["name"], asked["scope"], tokens.USUAL_DAYS if asked["days"] is None else asked["days"]
        )
    elif request.method == "POST":
        if not user.is_superuser:
            raise PermissionDenied
        context["form"] = form = ReleaseForm(request.POST)
        if form.is_valid():
            wish = form.cleaned_data.pop("request")
            publishing.request_release(Options(**form.cleaned_data), wish)
            return redirect("admin:releases")
    if user.is_superuser:
        last = {name: releases[0].manifest[name] for name in ("title", "creator", "licence")} if releases else {}
        if last.get("title") == DEFAULT_TITLE:  # nobody chose it, and the subject may have changed since
            del last["title"]
        context = {
            "form": ReleaseForm(initial=last),
            "jobs": described(building),
            "busy": is_busy(building),
            "withdrawn": retraction.withdrawn_in(releases),
            "unmarked": Release.objects.filter(public=True, retracted_at=None, sources__shareable=False)
            .values_list("number", flat=True)
            .distinct(),
        } | context
    return page(
        request,
        "releases",
        "Releases",
        status=201 if "new_token" in context else 200,  # so that a reload makes no second token
        releases=releases,
        tokens=tokens.tokens_shown_to(user).filter(revoked_at=None).select_related("user").order_by("-pk"),
        scopes={scope: SCOPES[scope] for scope in tokens.scopes_for(user)},
        usual_days=tokens.USUAL_DAYS,
        most_days=tokens.MOST_DAYS,
        **context,
    )


@needs(RELEASES)
@require_POST
def revoke_token(request: HttpRequest) -> HttpResponse:
    theirs = tokens.tokens_shown_to(staff(request))
    token = get_object_or_404(theirs, pk=valid_fields(RevokeForm(request.POST)).get("token"))
    report(request, tokens.revoke(token), "The token no longer works.", "That token had been revoked already.")
    return redirect("admin:releases")


@needs(ADMIN)
@require_POST
def change(request: HttpRequest, number: int) -> HttpResponse:
    release = get_object_or_404(Release, number=number)
    asked = cleaned(ChangeForm(request.POST))
    if asked["public"]:
        public = asked["public"] == "1"
        access = "public" if public else "private"
        report(request, publishing.set_public(release, public), f"{release} is {access}.", f"It was {access} already.")
    elif asked["collected_only"]:
        publishing.request_collected_only(release)
        return redirect("admin:releases")
    else:
        retraction.retract(release, asked["reason"])
    return redirect("release", number)


@require_safe
@never_cache
def release_page(request: HttpRequest, number: int) -> HttpResponse:
    release = Release.objects.filter(number=number).first()
    if not may_read(request, release):
        if request.user.is_authenticated:
            raise PermissionDenied
        return redirect_to_login(request.path)
    if release is None:
        raise Http404
    context: dict[str, Any] = {"release": release, "citation": bibtex(release.manifest)}
    if not release.retracted_at:
        context |= {"datasheet": _datasheet(release).split(CHART, 1), "lines": loading_lines(request, release)}
    if request.user.has_perm(ADMIN):
        context |= {"withdrawn": retraction.withdrawn_in([release]), "unshareable": publishing.unshareable(release)}
        context["sources"] = release.sources.order_by("pk")
    return page(request, "release", str(release), **context)


def _datasheet(release: Release) -> str:
    """Read the datasheet without its header. A missing one gives a notice, so the page can still retract it."""
    with suppress(FileNotFoundError), default_storage.open(f"{release.folder}/README.md") as file:
        if text := file.read().decode(errors="replace").partition("\n---\n")[2]:
            return text
    return "**This release's datasheet is missing or damaged.**"


def loading_lines(request: HttpRequest, release: Release) -> dict[str, str]:
    base = site_address(request) + reverse("release", args=[release.number])
    headers = '{"Authorization": "Bearer " + os.environ["DIPTYCH_TOKEN"]}'
    scheme = base.partition(":")[0]
    imports, for_pandas, for_datasets, for_curl = (
        ("", "", "", "")
        if release.public
        else (
            "os, ",
            f", storage_options={headers}",
            f', storage_options={{"{scheme}": {{"headers": {headers}}}}}',
            ' -H "Authorization: Bearer $DIPTYCH_TOKEN"',
        )
    )
    splits = ", ".join(
        f'"{name}": "{base}files/splits/{name}.parquet"' for name, count in release.manifest["splits"].items() if count
    )
    return {
        "pandas": f'import {imports}pandas; rows = pandas.read_parquet("{base}files/annotations.parquet"{for_pandas})',
        "datasets": f"import {imports}datasets; "
        f'data = datasets.load_dataset("parquet", data_files={{{splits}}}{for_datasets})',
        "curl": f"curl -fOJ{for_curl} {base}all.zip",
    }
