"""Studies."""

from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Path, Router

from annotation_ui.api.access import READ
from annotation_ui.api.parsing import Slug
from collector.collecting.study_file import StudyFile, settings_of
from collector.models import Study

router = Router()


@router.get("/studies/{slug}", response=StudyFile, exclude_unset=True, auth=READ)
def study(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    """A study's settings and texts, with the keys of its file, and without its codes."""
    return settings_of(get_object_or_404(Study, slug=slug), private=False)
