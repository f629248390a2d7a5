"""Where an analysis keeps its findings: a report row, and files in storage."""

import io
import secrets
from typing import TYPE_CHECKING, Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from collector.database import writing
from collector.models import Report
from collector.spreadsheets import defused_columns

if TYPE_CHECKING:
    import polars as pl

PREFIX = "analysis:"
ANALYSES = {
    "disagreement": "collector.research.disagreement.analysis.analyse",
    "reporting-bias": "collector.research.reporting_bias.analysis.analyse",
    "semantic-space": "collector.research.semantics.analysis.analyse",
}


def latest(name: str) -> Report | None:
    return Report.objects.filter(name=PREFIX + name).first()


def publish(name: str, findings: dict[str, Any], table: "pl.DataFrame", **files: bytes) -> dict[str, Any]:
    """Each run's files have new names, so that a stored file never changes."""
    data = io.BytesIO()
    table.with_columns(defused_columns()).write_csv(data, include_bom=True, float_precision=4)
    run = secrets.token_hex(8)
    stored = {
        role: default_storage.save(f"analyses/{name}-{run}-{role}", ContentFile(content))
        for role, content in (files | {"table": data.getvalue()}).items()
    }
    with writing():
        earlier = latest(name)
        Report(PREFIX + name, findings | {"files": stored}, timezone.now()).save()
    for path in earlier.data["files"].values() if earlier else ():
        default_storage.delete(path)
    return findings
