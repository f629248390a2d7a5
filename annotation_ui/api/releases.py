"""Releases and their files."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Path, Router, Schema
from ninja.errors import HttpError

from annotation_ui.api.access import RELEASES
from annotation_ui.api.parsing import Id
from annotation_ui.downloads.access import site_address
from collector.models import Release

router = Router()


class ReleaseSummary(Schema):
    number: int
    title: str
    created_at: datetime
    public: bool
    synthetic: bool
    licence: str
    counts: dict[str, int]
    retracted_at: datetime | None
    retracted_because: str
    url: str


class ReleaseFile(Schema):
    path: str
    bytes: int
    sha256: str
    url: str


def _summary(request: HttpRequest, release: Release) -> dict[str, Any]:
    return release.manifest | vars(release) | {"url": site_address(request) + reverse("release", args=[release.number])}


@router.get("/releases", response=list[ReleaseSummary], auth=RELEASES)
def releases(request: HttpRequest) -> list[dict[str, Any]]:
    """Newest first, retracted ones too."""
    return [_summary(request, release) for release in Release.objects.defer("visits").order_by("-number")]


@router.get("/releases/{number}", response=ReleaseSummary, auth=RELEASES)
def release(request: HttpRequest, number: Path[Id]) -> dict[str, Any]:
    return _summary(request, get_object_or_404(Release, number=number))


@router.get("/releases/{number}/files", response=list[ReleaseFile], auth=RELEASES)
def files(request: HttpRequest, number: Path[Id]) -> list[dict[str, Any]]:
    """Fetch each `url` with the same token. A retracted release answers 410."""
    found, base = get_object_or_404(Release, number=number), site_address(request)
    if found.retracted_at:
        raise HttpError(410, f"Retracted: {found.retracted_because}")
    return [
        each | {"url": base + reverse("release-file", args=[number, each["path"]])} for each in found.manifest["files"]
    ]
