"""Releases and their files."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Path, Router, Schema
from ninja.errors import HttpError

from annotation_ui.api.access import RELEASES, WRITE
from annotation_ui.api.jobs import JobOut, job_out
from annotation_ui.api.parsing import Asked, Id
from annotation_ui.downloads.access import site_address
from collector.models import Release, Source
from collector.releases import publishing, retraction
from collector.releases.options import LICENCES, Options

router = Router()
RETRACTED = {"responses": {410: {"description": "The release has been retracted."}}}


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


class NewRelease(Asked):
    title: str = Field("", max_length=200)
    creator: str = Field(Options.creator, min_length=1, max_length=500, description="As they should be cited.")
    licence: Literal[*LICENCES] = "none"  # type: ignore[valid-type]
    collected_only: bool = False
    pictures: bool = False
    key: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,32}$", description="Requests with one key make one release.")


class Public(Asked):
    public: bool


class Retraction(Asked):
    reason: str


class Shareable(Asked):
    shareable: bool


class Marked(Schema):
    shareable: bool
    made_private: list[int]


def _summary(request: HttpRequest, release: Release) -> dict[str, Any]:
    return release.manifest | vars(release) | {"url": site_address(request) + reverse("release", args=[release.number])}


@router.get("/releases", response=list[ReleaseSummary], auth=RELEASES)
def releases(request: HttpRequest) -> list[dict[str, Any]]:
    """Newest first, retracted ones too."""
    return [_summary(request, release) for release in Release.objects.defer("visits").order_by("-number")]


@router.get("/releases/{number}", response=ReleaseSummary, auth=RELEASES)
def release(request: HttpRequest, number: Path[Id]) -> dict[str, Any]:
    return _summary(request, get_object_or_404(Release, number=number))


@router.get("/releases/{number}/files", response=list[ReleaseFile], auth=RELEASES, openapi_extra=RETRACTED)
def files(request: HttpRequest, number: Path[Id]) -> list[dict[str, Any]]:
    """Fetch each `url` with the same token. A retracted release answers 410."""
    found, base = get_object_or_404(Release, number=number), site_address(request)
    if found.retracted_at:
        raise HttpError(410, f"Retracted: {found.retracted_because}")
    return [
        each | {"url": base + reverse("release-file", args=[number, each["path"]])} for each in found.manifest["files"]
    ]


@router.post("/releases", response={202: JobOut}, auth=WRITE)
def make_release(request: HttpRequest, asked: NewRelease) -> dict[str, Any]:
    """Freeze a private release. When the job is done, its `result` is the release's number."""
    return job_out(publishing.request_release(Options(**asked.model_dump(exclude={"key"})), asked.key))


@router.put("/releases/{number}/public", response=ReleaseSummary, auth=WRITE)
def set_public(request: HttpRequest, number: Path[Id], asked: Public) -> dict[str, Any]:
    """Let anybody download it, or stop that. Its imports must be shareable, and it may hold no withdrawn answer."""
    publishing.set_public(get_object_or_404(Release, number=number), asked.public)
    return release(request, number)


@router.post("/releases/{number}/retract", response=ReleaseSummary, auth=WRITE)
def retract(request: HttpRequest, number: Path[Id], asked: Retraction) -> dict[str, Any]:
    """Delete its files for good. Its number, its manifest and the reason stay, for those who cited it."""
    retraction.retract(get_object_or_404(Release, number=number), asked.reason)
    return release(request, number)


@router.put("/imports/{source_id}/shareable", response=Marked, auth=WRITE)
def set_shareable(request: HttpRequest, source_id: Path[Id], asked: Shareable) -> dict[str, Any]:
    """Say whether an import's terms allow publishing it. Taking the mark off makes its public releases private."""
    closed = publishing.set_shareable(get_object_or_404(Source, pk=source_id), asked.shareable)
    return {"shareable": asked.shareable, "made_private": [each.number for each in closed or []]}
