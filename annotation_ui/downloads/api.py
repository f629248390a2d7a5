"""The read-only API."""

from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from ninja import NinjaAPI, Path, Schema
from ninja.errors import HttpError
from ninja.openapi.docs import DocsBase
from ninja.security import HttpBearer

from annotation_ui.downloads.access import site_address
from collector.balance.freshness import DATASET_REPORT
from collector.collecting.study_file import StudyFile, settings_of
from collector.models import Release, Report, Study
from collector.releases.tokens import token_owner


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return token_owner(token)


class Docs(DocsBase):
    """Swagger UI from the installed package, where the library's default would load it from a CDN."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **arguments: Any) -> HttpResponse:
        return render(request, "downloads/api.html", {"schema": self.get_openapi_url(api, arguments)})


api = NinjaAPI(
    title="Diptych",
    version="1",
    description="Releases and current statistics. Make a token on the console's Releases page.",
    auth=Token(),
    docs=Docs(),
    urls_namespace="api",
)
NUMBER: Any = Path(ge=1, le=10**9)
SLUG: Any = Path(pattern=r"^[\w-]+$")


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


class Balance(Schema):
    annotations: int
    emotions: dict[str, int]
    positive: float
    negative: float
    biased_paintings: int
    neighbourhood_bias: float | None
    neighbourhood_entropy: float | None


class Statistics(Balance):
    as_of: datetime
    paintings: int
    languages: dict[str, Balance]


def _summary(request: HttpRequest, release: Release) -> dict[str, Any]:
    return release.manifest | vars(release) | {"url": site_address(request) + reverse("release", args=[release.number])}


@api.get("/releases", response=list[ReleaseSummary])
def releases(request: HttpRequest) -> list[dict[str, Any]]:
    """Newest first, retracted ones too."""
    return [_summary(request, release) for release in Release.objects.defer("visits").order_by("-number")]


@api.get("/releases/{number}", response=ReleaseSummary)
def release(request: HttpRequest, number: int = NUMBER) -> dict[str, Any]:
    return _summary(request, get_object_or_404(Release, number=number))


@api.get("/releases/{number}/files", response=list[ReleaseFile])
def files(request: HttpRequest, number: int = NUMBER) -> list[dict[str, Any]]:
    """Fetch each `url` with the same token. A retracted release answers 410."""
    found, base = get_object_or_404(Release, number=number), site_address(request)
    if found.retracted_at:
        raise HttpError(410, f"Retracted: {found.retracted_because}")
    return [
        each | {"url": base + reverse("release-file", args=[number, each["path"]])} for each in found.manifest["files"]
    ]


@api.get("/statistics", response=Statistics)
def statistics(request: HttpRequest) -> dict[str, Any]:
    """The live dataset, as the statistics job last counted it."""
    report = Report.objects.filter(name=DATASET_REPORT).first()
    if report is None:
        raise HttpError(503, "The first figures have not been computed yet.")
    return report.data | {"as_of": report.as_of}


@api.get("/studies/{slug}", response=StudyFile, exclude_unset=True)
def study(request: HttpRequest, slug: str = SLUG) -> dict[str, Any]:
    """A study's settings and texts, with the keys of its file, and without its codes. For an admin's token."""
    if not request.auth.is_superuser:  # type: ignore[attr-defined]
        raise HttpError(403, "Only an admin may read a study's settings.")
    return settings_of(get_object_or_404(Study, slug=slug), private=False)
