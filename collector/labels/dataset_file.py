"""The dataset's file of settings: its subject and its labels."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from collector.core.errors import InputError
from collector.core.settings_files import Table, Text, WrongSettings, checked_by, validated
from collector.labels.label_set import plain_key
from collector.labels.presets import PRESETS
from collector.labels.setup import current_setup
from collector.languages.shapes import Words
from collector.models import Label
from collector.models.labels import MOST_LABELS

POLES = {pole.label: pole.value for pole in Label.Pole}
JOINERS = re.compile("[\u200c\u200d]")  # part of ordinary spelling in Persian and Indic scripts
NOT_IN_A_KEY = re.compile(r"""[{}<>=,;|"\\]|\.$""")


def _check_key(key: str) -> str:
    if not (key[:1].isalnum() and JOINERS.sub("", key).isprintable() and len(key) <= 40) or NOT_IN_A_KEY.search(key):
        raise InputError("A key starts with a letter or digit, and has up to 40 letters, digits, spaces or hyphens.")
    return key


Key = Annotated[Text, checked_by(_check_key)]


class LabelEntry(Table):
    key: Key
    pole: Literal["positive", "negative", "neither"]
    names: Words = {}
    definitions: Words = {}
    other_keys: list[Key] = []


class DatasetFile(Table):
    subject: Literal["painting", "image"] = "painting"
    labels: list[LabelEntry] = Field([], min_length=2, max_length=MOST_LABELS)


def checked(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings tidied, or raise WrongSettings. What they leave out stays out."""
    settings = validated(TypeAdapter(DatasetFile), settings, keys=[*DatasetFile.model_fields, *LabelEntry.model_fields])
    places: dict[str, int] = {}
    for place, entry in enumerate(settings.get("labels", []), 1):
        for key in (entry["key"], *entry.get("other_keys", [])):
            if (earlier := places.setdefault(plain_key(key), place)) != place:
                raise WrongSettings({f"labels[{place}]": f"The key {key} is taken by labels[{earlier}]."})
    return settings


def current_settings() -> dict[str, Any]:
    """The installation's own, as `configure` would take them."""
    setup = current_setup()
    entries = [
        {"key": label.key, "pole": label.get_pole_display()}
        | {name: value for name in ("names", "definitions", "other_keys") if (value := getattr(label, name))}
        for label in setup.labels
    ]
    return {"subject": str(setup.subject), "labels": entries}


def preset_entries(name: str) -> list[dict[str, Any]]:
    """A preset's labels. One that the installation has already keeps the key and the words that it was given."""
    held = {
        (plain_key(key), entry["pole"]): entry
        for entry in current_settings()["labels"]
        for key in (entry["key"], *entry.get("other_keys", []))
    }
    return [held.get((entry["key"], entry["pole"]), entry) for entry in PRESETS[name]]
