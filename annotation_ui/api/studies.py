"""Studies: their settings, their state and their link."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Body, Field, Path, Router, Schema, Status

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.parsing import Asked, Slug, body_like
from collector.collecting.language_notes import votes_note
from collector.collecting.redaction import without_secrets
from collector.collecting.studies import delete_draft, settings_version
from collector.collecting.study_changes import change_from_settings
from collector.collecting.study_file import StudyFile, create_from_settings, settings_of
from collector.core.database import exclusive
from collector.core.settings_files import WrongSettings
from collector.crowd.launch import study_warnings
from collector.crowd.recruiters import participant_link
from collector.crowd.study_state import set_state
from collector.models import Study

router = Router()


class StudySummary(Schema):
    slug: str
    kind: str
    state: Study.State
    recruiter: str
    languages: list[str]
    created_at: datetime
    opened_at: datetime | None
    closed_because: str


class StudyState(StudySummary):
    settings_version: str = Field(description="Send it back, to act only if the settings are still those you read.")
    votes_note: str = Field(description="Whose votes its anchors and balance come from.")
    warnings: list[str]
    blind_checks: list[str]


class Move(Asked):
    state: Literal["open", "paused", "closed"]
    seen: Study.State = Field(description="The state that you expect it to be in now.")
    seen_settings: str | None = Field(None, description="A draft opens only if this is its `settings_version`.")


class Link(Schema):
    link: str
    completion_code: str
    declined_code: str
    failed_check_code: str


class NewCheck(Asked):
    pairs: int = 150
    seen: int = Field(0, ge=0, description="How many blind checks the study has, so that a repeat opens no other.")
    seen_settings: str | None = None


def find(slug: str) -> Study:
    return get_object_or_404(Study, slug=slug)


def _state(study: Study) -> dict[str, Any]:
    return {name: getattr(study, name) for name in StudySummary.model_fields} | {
        "settings_version": settings_version(study),
        "votes_note": votes_note(study),
        "warnings": without_secrets(study_warnings(study)),
        "blind_checks": list(study.blind_checks.order_by("pk").values_list("slug", flat=True)),
    }


@router.get("/studies", response=list[StudySummary], auth=READ)
def studies(request: HttpRequest) -> list[Study]:
    """Newest first."""
    return list(Study.objects.order_by("-pk"))


@router.post("/studies", response={201: StudyState}, auth=WRITE, openapi_extra=body_like(StudyFile, needs=["slug"]))
def create_study(request: HttpRequest, settings: Body[dict[str, Any]]) -> dict[str, Any]:
    """Save a draft, from the keys of a study file and a `slug`. A slug that is taken answers 409."""
    if not isinstance(slug := settings.get("slug"), str):
        raise WrongSettings({"slug": "Give the study a short name."})
    create_from_settings(slug, settings, draft=True)
    return _state(find(slug))  # as stored, which its version goes by


@router.get("/studies/{slug}", response=StudyFile, exclude_unset=True, auth=READ)
def study(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    """A study's settings and texts, with the keys of its file, and without its codes."""
    return settings_of(find(slug), private=False)


@router.patch("/studies/{slug}", response=StudyState, auth=WRITE, openapi_extra=body_like(StudyFile))
def change_study(
    request: HttpRequest, slug: Path[Slug], settings: Body[dict[str, Any]], seen_settings: str | None = None
) -> dict[str, Any]:
    """Change the keys that you send. `null` gives a key its default. Texts change one by one, and "" removes one."""
    found = find(slug)
    change_from_settings(found, settings, seen=seen_settings)
    return _state(found)


@router.delete("/studies/{slug}", response={204: None}, auth=WRITE)
def delete_study(request: HttpRequest, slug: Path[Slug]) -> Status[None]:
    """Only a draft can be deleted."""
    with exclusive("opening"):
        delete_draft(find(slug))
    return Status(204, None)


@router.get("/studies/{slug}/state", response=StudyState, auth=READ)
def study_state(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    return _state(find(slug))


@router.put("/studies/{slug}/state", response=StudyState, auth=WRITE)
def change_state(request: HttpRequest, slug: Path[Slug], move: Move) -> dict[str, Any]:
    """Open, pause or close it. Closing ends the visits under way, and each is owed in full. A repeat does nothing."""
    found = find(slug)
    set_state(found, Study.State(move.state), seen=move.seen, seen_settings=move.seen_settings)
    return _state(found)


@router.get("/studies/{slug}/link", response=Link, auth=WRITE)
def study_link(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    """Whoever has these can take part and claim pay, so a `read` token does not get them."""
    found = find(slug)
    return vars(found) | {"link": participant_link(found)}


@router.post("/studies/{slug}/blind-checks", response={201: StudyState}, auth=WRITE)
def open_check(request: HttpRequest, slug: Path[Slug], asked: NewCheck) -> dict[str, Any]:
    """Open a study in which fresh people rate chosen and unchosen candidates. It pays what this study does."""
    from collector.balance.blind_check import open_blind_check

    return _state(open_blind_check(find(slug), **asked.model_dump()))
