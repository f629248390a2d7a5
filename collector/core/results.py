"""Where an analysis keeps its findings: a report row, and files in storage."""

import io
import secrets
from typing import TYPE_CHECKING, Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.spreadsheets import defused_columns
from collector.models import Report, Tally

if TYPE_CHECKING:
    import polars as pl

PREFIX = "analysis:"


def latest(name: str) -> Report | None:
    return Report.objects.filter(name=PREFIX + name).first()


def dataset_size() -> int:
    """The number of annotations. A result keeps it, so that its page can say when the data has changed."""
    return Tally.objects.aggregate(size=Sum("count", default=0))["size"]


def publish(name: str, findings: dict[str, Any], table: pl.DataFrame, **files: bytes) -> dict[str, Any]:
    """Store an analysis's findings and files, in place of its earlier ones.

    An analysis whose files list people's answers puts its own options in the findings, as `redo_on_erasure`.
    """
    data = io.BytesIO()
    defused_columns(table).write_csv(data, include_bom=True, float_precision=4)
    run = secrets.token_hex(8)  # new names, so that a stored file never changes
    stored = {
        role: default_storage.save(f"analyses/{name}-{run}-{role}", ContentFile(content))
        for role, content in (files | {"table": data.getvalue()}).items()
    }
    with writing(Affects.NOTHING):
        discard(name)
        Report(PREFIX + name, findings | {"files": stored, "dataset_size": dataset_size()}, timezone.now()).save()
    return findings


def redo_those_that_list_people() -> None:
    """Discard the results that list an erased answer, and ask for them again. Call in the erasing transaction."""
    listing = Report.objects.filter(name__startswith=PREFIX, data__has_key="redo_on_erasure")
    for stored_as, options in listing.values_list("name", "data__redo_on_erasure"):
        discard(name := stored_as.removeprefix(PREFIX))
        jobs.request(jobs.Kind.ANALYSE, name=name, **options)


def discard(name: str) -> None:
    """Delete a result. Call in a transaction, after which its files go too."""
    if not (report := latest(name)):
        return

    def delete_files() -> None:
        for path in report.data["files"].values():
            default_storage.delete(path)

    # A function and not a partial, whose failure Django cannot log without raising.
    transaction.on_commit(delete_files, robust=True)
    report.delete()
