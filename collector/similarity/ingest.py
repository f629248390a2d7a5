"""From a folder of files to paintings whose neighbours are ready."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from collector import jobs
from collector.catalog.pictures import PictureReport, find_pictures, store_pictures
from collector.database import exclusive
from collector.errors import InputError
from collector.isolation import run_isolated
from collector.models import Embedding, Painting
from collector.progress import Progress, silent
from collector.similarity.embedding import embed, unembedded


def import_paintings(folder: Path, *, progress: Progress = silent) -> dict[str, Any]:
    """Each step picks up what an earlier, interrupted run left undone."""
    report = PictureReport()
    pictures = find_pictures(folder, report)
    with exclusive("pictures"):
        store_pictures(pictures, report, progress)
        if not report.added + report.changed + report.unchanged:
            causes = [f"  {item['file']}: {item['reason']}" for item in report.skipped[:20]]
            raise InputError("\n".join([f"None of the pictures in {folder} can be used:", *causes]))
        embedded = embed(unembedded(), progress)
        if Embedding.objects.filter(indexed=False).exists():
            run_isolated("collector.similarity.indexing.update_neighbours", progress)
    jobs.request(jobs.Kind.STATISTICS)
    return asdict(report) | {
        "embedded": embedded,
        "paintings": Painting.objects.exclude(digest="").count(),
        "duplicate_groups": Painting.objects.exclude(twin_group=None).values("twin_group").distinct().count(),
    }
