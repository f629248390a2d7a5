"""Defining and deleting speakers and comparisons. Imports no torch."""

from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Q

from collector.core.database import exclusive, writing
from collector.core.errors import InputError
from collector.core.jobs import Kind
from collector.models import Comparison, Job, Release, Speaker
from collector.research.extras import require_extra
from collector.research.speakers.corpus import check_test_set, check_training_set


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


def speaker_by_id(speaker_id: int) -> Speaker:
    if speaker := Speaker.objects.filter(pk=speaker_id).first():
        return speaker
    raise InputError("That speaker has been deleted.")


def define_speaker(name: str = "", *, test_set: str = "", **given: Any) -> Speaker:
    """Create a speaker, or return the one with these settings, so that asking again resumes its training."""
    speaker = _checked(Speaker(name=name, **given), test_set)
    with writing():
        return _saved(speaker, given)


def define_comparison(*, test_set: str = "test_all", **given: Any) -> Comparison:
    pair = {
        name: _checked(Speaker(training_set=name, **given), test_set, "matched") for name in ("combined", "old_large")
    }
    with writing():
        saved = {name: _saved(speaker, given | {"training_set": name}) for name, speaker in pair.items()}
        return Comparison.objects.get_or_create(
            test_set=test_set, combined=saved["combined"], old_large=saved["old_large"]
        )[0]


def _checked(speaker: Speaker, test_set: str, purpose: str = "") -> Speaker:
    """Name the speaker, and refuse now what would fail after hours of training."""
    parts = [f"r{speaker.release.number}", speaker.training_set, speaker.architecture]
    if speaker.features == Speaker.Features.OBJECTS:
        if speaker.architecture == Speaker.Architecture.NEAREST:
            raise InputError("The nearest neighbour compares whole pictures, so it cannot use detected objects.")
        require_extra("transformers", "Detecting objects")
        parts.append("objects")
    parts += ["emotion" if speaker.with_emotion else "", purpose]
    parts += [
        f"{field}-{value}"
        for field in ("language", "epochs", "seed")
        if (value := getattr(speaker, field)) != getattr(Speaker(), field)
    ]
    speaker.name = speaker.name or "-".join(filter(None, parts))
    # One that exists keeps its own settings, whichever of them are given again.
    meant = Speaker.objects.filter(name=speaker.name).first() or speaker
    if not meant.trained_at:
        check_training_set(meant.release, meant.training_set, meant.language)
    if test_set:
        check_scoring(meant, test_set)
    return speaker


def check_scoring(speaker: Speaker, test_set: str) -> None:
    require_extra("pycocoevalcap", "Scoring captions")
    check_test_set(speaker.release, test_set, speaker.language)


def _saved(speaker: Speaker, given: dict[str, Any]) -> Speaker:
    if existing := Speaker.objects.filter(name=speaker.name).first():
        if changed := [field for field, value in given.items() if getattr(existing, field) != value]:
            raise InputError(f"{existing} exists with another {changed[0].replace('_', ' ')}. Choose a new name.")
        return existing
    speaker.full_clean()
    speaker.save()
    return speaker


def delete_speaker(speaker_id: int) -> Speaker:
    """Delete a speaker with its scores, comparisons and jobs. What it predicted for a lesson stays."""
    with exclusive("backup"):  # which has listed the file of weights, and may be about to copy it
        with writing():
            if not (speaker := Speaker.objects.select_for_update().filter(pk=speaker_id).first()):
                raise InputError("That speaker has been deleted already.")
            own_jobs = Q(kind=Kind.TRAIN_SPEAKER, arguments__speaker_id=speaker_id)
            for comparison in Comparison.objects.filter(Q(combined=speaker) | Q(old_large=speaker)):
                own_jobs |= Q(kind=Kind.COMPARE_SPEAKERS, arguments__comparison_id=comparison.pk)
            Job.objects.filter(own_jobs).delete()
            speaker.delete()
        if speaker.weights:
            default_storage.delete(speaker.weights)
    return speaker
