"""Where an analysis keeps its findings: a report row, and files in storage."""

import io
import secrets
from typing import TYPE_CHECKING, Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.core.spreadsheets import defused_columns
from collector.emotions import COLUMNS
from collector.models import Report, Tally

if TYPE_CHECKING:
    import polars as pl

PREFIX = "analysis:"


def latest(name: str) -> Report | None:
    return Report.objects.filter(name=PREFIX + name).first()


def dataset_size() -> int:
    """In annotations. A result keeps it, so that its page can say when the data has changed."""
    return sum(Tally.objects.aggregate(*(Sum(column) for column in COLUMNS)).values()) if Tally.objects.exists() else 0


def publish(name: str, findings: dict[str, Any], table: "pl.DataFrame", **files: bytes) -> dict[str, Any]:
    """Each run's files have new names, so that a stored file never changes."""
    data = io.BytesIO()
    defused_columns(table).write_csv(data, include_bom=True, float_precision=4)
    run = secrets.token_hex(8)
    stored = {
        role: default_storage.save(f"analyses/{name}-{run}-{role}", ContentFile(content))
        for role, content in (files | {"table": data.getvalue()}).items()
    }
    with writing(Affects.NOTHING):
        discard(name)
        Report(PREFIX + name, findings | {"files": stored, "dataset_size": dataset_size()}, timezone.now()).save()
    return findings


def discard(name: str) -> dict[str, Any] | None:
    """Call in a transaction, after which the files go too. Returns the findings that there were."""
    if not (report := latest(name)):
        return None

    def delete_files() -> None:
        for path in report.data["files"].values():
            default_storage.delete(path)

    # A function and not a partial, whose failure Django cannot log without raising.
    transaction.on_commit(delete_files, robust=True)
    report.delete()
    return report.data
