"""Asks for imports as jobs. The console and the API both come through here."""

from pathlib import Path
from typing import Any

from collector.core import jobs
from collector.core.errors import Conflict, InputError
from collector.core.jobs import Kind
from collector.fetching.addresses import is_address, without_secrets
from collector.imports import drops, uploads
from collector.models import Job, Source
from collector.pictures.sources.options import SourceOptions

IMPORTS = (Kind.IMPORT_PAINTINGS, Kind.IMPORT_ANNOTATIONS)
# A table on the server is not read, since a preview would show any file's first lines.
SERVER_FILES = (".zip", ".parquet")


def request_paintings(
    *, pictures: str = "", place: str = "", metadata: str = "", dry_run: bool = False, **options: Any
) -> Job:
    """Import an upload or a drop of `pictures`, or a `place`: an address, or a path on the server.

    `metadata` is an upload, and the options are those of SourceOptions.
    """
    if pictures and place:
        raise InputError("Give either files or an address, and not both.")
    if not (pictures or place or metadata):
        raise InputError("Give files, an address, or a table of metadata for the pictures that are stored.")
    SourceOptions(**options)  # refuses bad ones now, and not in the job
    if metadata:
        uploads.check(metadata)
    if pictures:
        keeper = keeper_of(pictures)
        keeper.check(pictures)
        source = {"pictures": pictures, "name": keeper.name_of(pictures)}
    elif not place:
        source = {}
    elif is_address(place):
        source = {"address": place, "name": without_secrets(place)}
    elif Path(place).is_absolute():
        source = {"folder": str(Path(place))}
    else:
        raise InputError("Give an address that starts with https://, or a full path that starts with /.")
    return jobs.request_job(Kind.IMPORT_PAINTINGS, **source, upload=metadata, dry_run=dry_run, **options)


def keeper_of(pictures: str) -> Any:
    """Return the module that keeps these files."""
    return drops if pictures.startswith("drops/") else uploads


def request_annotations(*, upload: str, **options: Any) -> Job:
    """The options are those of `import_annotations`."""
    uploads.check(upload)
    return jobs.request_job(Kind.IMPORT_ANNOTATIONS, upload=upload, **options)


def request_again(job: Job, **changes: Any) -> Job:
    """Repeat an import with other options, or for good after its preview."""
    return jobs.request_job(Kind(job.kind), **job.arguments | changes)


def request_undo(source_id: int) -> Job:
    if not Source.objects.filter(pk=source_id, state=Source.State.PUBLISHED).exists():
        raise Conflict("That import has been undone already.")
    if jobs.unfinished(Kind.UNDO_IMPORT).filter(arguments__source_id=source_id).exists():
        raise Conflict("That import is being undone already.")
    return jobs.request_job(Kind.UNDO_IMPORT, source_id=source_id)


def forget_old_uploads() -> None:
    waiting = [job.arguments for kind in IMPORTS for job in jobs.unfinished(kind)]
    in_use = {arguments.get(name) for arguments in waiting for name in ("upload", "pictures")}
    uploads.forget_old(in_use)
    drops.forget_old(in_use)
