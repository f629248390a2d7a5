"""Defining speakers and comparisons. Imports no torch."""

from typing import Any

from collector.database import writing
from collector.errors import InputError
from collector.models import Comparison, Release, Speaker


def find_release(number: int | None) -> Release:
    offered = Release.objects.filter(retracted_at=None).order_by("number")
    if release := (offered.filter(number=number) if number else offered).last():
        return release
    raise InputError(f"There is no release {number}." if number else "Speakers train on a release. Make one first.")


def find_speaker(name: str) -> Speaker:
    if speaker := Speaker.objects.filter(name=name).first():
        return speaker
    known = ", ".join(Speaker.objects.order_by("pk").values_list("name", flat=True))
    raise InputError(f"No speaker is called {name}. " + (f"There are: {known}." if known else "Train one first."))


def define_speaker(name: str = "", *, tag: str = "", **given: Any) -> Speaker:
    """The same settings give the same speaker, so that asking again resumes its training."""
    speaker = Speaker(**given)
    parts = [
        f"r{speaker.release.number}",
        speaker.training_set,
        speaker.architecture,
        "emotion" * speaker.with_emotion,
        tag,
    ]
    parts += [
        f"{field}-{value}"
        for field in ("language", "epochs", "seed")
        if (value := getattr(speaker, field)) != getattr(Speaker(), field)
    ]
    speaker.name = name or "-".join(filter(None, parts))
    with writing():
        if existing := Speaker.objects.filter(name=speaker.name).first():
            if changed := [field for field, value in given.items() if getattr(existing, field) != value]:
                raise InputError(f"{existing} exists with another {changed[0].replace('_', ' ')}. Choose a new name.")
            return existing
        speaker.full_clean()
        speaker.save()
    return speaker


def define_comparison(*, test_set: str = "test_all", **given: Any) -> Comparison:
    with writing():
        pair: dict[str, Any] = {
            name: define_speaker(training_set=name, tag="matched", **given) for name in ("combined", "old_large")
        }
        return Comparison.objects.get_or_create(test_set=test_set, **pair)[0]
