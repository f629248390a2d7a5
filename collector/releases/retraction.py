"""Retracting a release, and finding the releases that hold somebody's answers."""

from collections.abc import Iterable

from django.utils import timezone

from collector.collecting.tasks import unpack
from collector.core.database import writing
from collector.core.errors import Conflict, InputError
from collector.core.storage import delete_folder
from collector.models import Evaluation, Release, Visit


def retract(release: Release, reason: str) -> None:
    """Delete a release's files. Its number, manifest and the reason stay, for those who cited it."""
    reason = reason.replace("\0", "").strip()
    if not reason:
        raise InputError("Give a reason, which those who cited the release will see.")
    with writing():
        Release.objects.filter(pk=release.pk, retracted_at=None).update(
            retracted_at=timezone.now(), retracted_because=reason
        )
        # A speaker's captions can be its training texts, word for word.
        Evaluation.objects.filter(speaker__release=release).update(samples=[], fixed_sentences=None)
    delete_folder(release.folder)
    if not Release.objects.filter(pk=release.pk, retracted_because=reason).exists():
        raise Conflict(f"{release} had been retracted already, and that reason stands. Yours was: “{reason}”")


def withdrawn_in(releases: Iterable[Release]) -> dict[int, list[str]]:
    """Find the pseudonyms of people who have since withdrawn, for each release on offer that holds any."""
    withdrawn = dict(Visit.objects.exclude(withdrawn_at=None).values_list("pk", "participant__pseudonym"))
    found = {
        release.number: sorted({withdrawn[pk] for pk in withdrawn.keys() & unpack(release.visits)})
        for release in releases
        if not release.retracted_at
    }
    return {number: people for number, people in found.items() if people}


def releases_with(visit: Visit) -> list[Release]:
    """Find the releases that hold, or held until they were retracted, an answer of this person in this study."""
    visits = set(Visit.objects.filter(study=visit.study, participant=visit.participant_id).values_list("pk", flat=True))
    return [release for release in Release.objects.defer("manifest") if not visits.isdisjoint(unpack(release.visits))]
