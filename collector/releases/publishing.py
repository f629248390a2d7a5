"""Asking for a release, and making one public. A public one holds no withdrawn text, and only shareable imports."""

import secrets
from dataclasses import asdict, fields, replace

from django.db.models import QuerySet

from collector.core import jobs
from collector.core.database import Affects, exclusive, writing
from collector.core.errors import Conflict, InputError
from collector.models import Job, Release, Source
from collector.releases.options import Options
from collector.releases.retraction import withdrawn_in


def unshareable(release: Release) -> QuerySet[Source]:
    return release.sources.filter(shareable=False).order_by("pk")


def set_public(release: Release, public: bool) -> bool:
    """Make a release public or private. Return False if it was so already."""
    with exclusive("publishing"), writing():
        release.refresh_from_db()
        if release.retracted_at:
            raise Conflict(f"{release} has been retracted.")
        if public and not release.public:
            _check(release)
        return bool(Release.objects.filter(pk=release.pk, public=not public).update(public=public))


def _check(release: Release) -> None:
    if withdrawn_in([release]):
        raise InputError("This release holds answers that were withdrawn. Make a new release, and publish that.")
    if names := [source.name for source in unshareable(release)]:
        raise InputError(
            f"This release holds imports that are not marked as shareable: {', '.join(names)}. Mark them if their "
            "terms allow it, or publish a release of the collected rows only."
        )


def set_shareable(source: Source, shareable: bool) -> list[Release] | None:
    """Mark an import as shareable, or take the mark off, which makes its public releases private.

    Return those releases, or None if the mark was so already.
    """
    with exclusive("publishing"), writing(Affects.NOTHING):
        if not Source.objects.filter(pk=source.pk, shareable=not shareable).update(shareable=shareable):
            return None
        closed = [] if shareable else list(source.releases.filter(public=True, retracted_at=None).defer("manifest"))
        Release.objects.filter(pk__in=[release.pk for release in closed]).update(public=False)
    return closed


def request_release(options: Options, request: str = "") -> Job:
    """Ask for a release. The same `request` gives the same job; with none, an equal job that still waits does."""
    chosen = asdict(options)
    with exclusive("asking-for-release"):
        earlier = Job.objects.filter(kind=jobs.Kind.RELEASE).exclude(state=Job.State.FAILED).order_by("pk")
        for job in earlier.filter(arguments__request=request) if request else earlier.filter(state=Job.State.QUEUED):
            if chosen.items() <= job.arguments.items():
                return job
            if request:
                raise Conflict("This request was sent before, with other choices. No second release was made.")
        return jobs.request_job(jobs.Kind.RELEASE, request=request or secrets.token_hex(16), **chosen)


def request_collected_only(release: Release) -> None:
    """Ask for a new release like this one, with nothing that was imported."""
    options = Options(**{field.name: release.manifest[field.name] for field in fields(Options)})
    request_release(replace(options, collected_only=True, pictures=False))
