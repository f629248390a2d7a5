"""Builds a numbered release, which appears only once all its files are stored."""

import secrets
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Max

from collector.collecting.tasks import pack
from collector.core.database import exclusive, writing
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.core.storage import delete_folder
from collector.models import Join, Painting, PaintingChange, Release, Visit
from collector.releases.building import CHECKSUMS, MANIFEST, build, describe_file
from collector.releases.dataset import Dataset
from collector.releases.options import Options
from collector.releases.pictures import PACKED
from collector.releases.tables import referenced
from collector.reporting.comparing import refresh_comparisons


def freeze(*, request: str = "", progress: Progress = silent, **chosen: Any) -> Release:
    """Make the next release. Running this again with the same `request` returns that release."""
    request = request or secrets.token_hex(16)
    with exclusive("release"):
        if release := Release.objects.filter(request=request).first():
            return release
        refresh_comparisons(progress=progress)  # a release never changes, so it is worth the wait
        number = Release.objects.aggregate(last=Max("number", default=0))["last"] + 1
        folder = f"releases/{number}"
        try:
            while True:
                manifest, dataset = _build_and_store(folder, Options(**chosen), number, progress)
                visits = set(dataset.answers["visit_id"])
                # Somebody who withdrew while it was being built must not be in it.
                if visits.isdisjoint(Visit.objects.exclude(withdrawn_at=None).values_list("pk", flat=True)):
                    break
            sources = _sources_of(dataset, pictures=manifest["pictures"])
            with writing():
                _fix_splits(dataset)
                release = Release.objects.create(
                    number=number, request=request, folder=folder, manifest=manifest, visits=pack(sorted(visits))
                )
                release.sources.set(sources)
                return release
        except (OSError, pl.exceptions.ComputeError) as error:  # polars wraps some write errors
            delete_folder(folder)
            raise InputError(f"The release could not be written, and nothing of it is kept: {error}") from error


def freeze_requested(**options: Any) -> int:
    """Make a release as a job, for the console's button, and return its number."""
    return freeze(**options).number


def _build_and_store(folder: str, options: Options, number: int, progress: Progress) -> tuple[dict[str, Any], Dataset]:
    # Both clear what a run that was killed left behind.
    delete_folder(folder)
    workshop = settings.HOME / "building"
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=workshop) as scratch:
        manifest, dataset = build(Path(scratch), options, progress, number=number)
        if not manifest["counts"]["annotations"]:
            wanted = "collected annotations" if options.collected_only else "annotations"
            raise InputError(f"There are no {wanted} to release yet.")
        manifest["files"] += [describe_file(Path(scratch), Path(scratch, name)) for name in (MANIFEST, CHECKSUMS)]
        for done, listed in enumerate(manifest["files"], 1):
            path = Path(scratch, listed["path"])
            with path.open("rb") as file:
                default_storage.save(f"{folder}/{listed['path']}", File(file))
            path.unlink()
            progress("Storing files", done, len(manifest["files"]))
    return manifest, dataset


def _sources_of(dataset: Dataset, *, pictures: bool) -> set[int]:
    sources = set(dataset.origins["source_id"].unique().drop_nulls())
    if pictures:
        packed = set(referenced(dataset).filter(PACKED)["painting_id"])
        brought = PaintingChange.objects.filter(before__has_key="digest").order_by("pk")
        sources |= {source for pk, source in dict(brought.values_list("painting", "source")).items() if pk in packed}
    return sources


def _fix_splits(dataset: Dataset) -> None:
    released, joins = referenced(dataset), list(Join.objects.all())
    of_joins = released.filter(
        pl.col("key").is_in([join.key for join in joins])
        | pl.col("painting_id").is_in([join.painting_id for join in joins])
    )
    by_key, by_id = (dict(of_joins.select(column, "split").rows()) for column in ("key", "painting_id"))
    for join in joins:
        # By its key, if it was joined while this release was being built.
        if (split := by_key.get(join.key) or by_id.get(join.painting_id)) and split != join.split:
            Join.objects.filter(pk=join.pk).update(split=split)
    moved = released.filter(pl.col("split").ne_missing(pl.col("own_split")))
    for (split,), paintings in moved.group_by("split"):
        Painting.objects.filter(pk__among=paintings["painting_id"]).update(split=split)
