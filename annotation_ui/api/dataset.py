"""The dataset's subject and labels."""

from typing import Any

from django.http import HttpRequest
from ninja import Body, Field, Router, Schema

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.parsing import body_like
from collector.core.errors import InputError
from collector.labels import configuring
from collector.labels.dataset_file import DatasetFile, current_settings, preset_entries
from collector.labels.presets import PRESETS
from collector.labels.setup import current_setup

router = Router()


class Dataset(Schema):
    settings: DatasetFile
    version: str = Field(description="Send it as `seen` with a change.")
    labels_fixed_because: str = Field(description="Unless this is empty, labels can only be added and renamed.")
    languages: list[str] = Field(description="Those that a study can offer.")


@router.get("/dataset", response=Dataset, auth=READ)
def dataset(request: HttpRequest) -> dict[str, Any]:
    return {
        "version": configuring.version(),
        "settings": current_settings(),
        "labels_fixed_because": configuring.why_labels_are_fixed(),
        "languages": current_setup().languages,
    }


@router.patch("/dataset", response=Dataset, auth=WRITE, openapi_extra=body_like(DatasetFile))
def change_dataset(
    request: HttpRequest, settings: Body[dict[str, Any]], preset: str | None = None, seen: str | None = None
) -> dict[str, Any]:
    """Set the subject, the labels or both. `preset` names a built-in label set, such as `ekman`."""
    if preset is not None:
        if preset not in PRESETS or "labels" in settings:
            raise InputError(f"Give either labels, or one of the presets {', '.join(PRESETS)}.")
        settings = settings | {"labels": preset_entries(preset)}
    configuring.configure(settings, seen=seen)
    return dataset(request)
