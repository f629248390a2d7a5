"""Imports a folder of pictures, and undoes any import."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from collector.annotations.importing import undo_annotations
from collector.annotations.matching import mismatch_summary
from collector.core import jobs
from collector.core.database import exclusive
from collector.core.errors import InputError
from collector.core.isolation import run_isolated
from collector.core.progress import Progress, silent
from collector.imports.change_log import ChangeLog, revert
from collector.imports.metadata_sheet import apply_sheet, read_sheet
from collector.imports.picture_files import PictureReport, find_pictures, store_pictures
from collector.models import Embedding, Painting, Source
from collector.pictures.tags import await_tags
from collector.similarity.embedding import embed_all, try_new_model
from collector.similarity.model_change import refuse_model_change_under_study


def import_paintings(
    folder: Path,
    *,
    metadata: Path | None = None,
    encoding: str = "utf-8",
    dry_run: bool = False,
    mend: bool = False,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Store the pictures and their metadata, and find their neighbours. A run resumes an interrupted one."""
    report = PictureReport()
    name = f"{folder} with {metadata.name}" if metadata else str(folder)
    log = None if dry_run else ChangeLog(name.encode(errors="replace").decode())
    with exclusive("pictures"):
        pictures = find_pictures(folder, report)
        sheet = read_sheet(metadata, pictures, encoding=encoding) if metadata else None
        refuse_model_change_under_study()
        if not dry_run:
            try_new_model()
        store_pictures(pictures, report, log, progress, mend=mend)
        if sheet:
            sheet.leave_out_skipped(pictures)
        if not report.added + report.changed + report.unchanged:
            causes = [f"  {item['file']}: {item['reason']}" for item in report.skipped[:20]]
            raise InputError("\n".join([f"None of the pictures in {folder} can be used:", *causes]))
        outcome = {}
        if log:
            # Before the neighbours, by which a picture that should be hidden could reach a grid.
            if sheet:
                apply_sheet(sheet, log)
            outcome = mismatch_summary() | {
                "source": log.source.pk,
                "embedded": _catch_up(progress),
                "paintings": Painting.objects.exclude(digest="").count(),
                "duplicate_groups": Painting.objects.exclude(twin_group=None).values("twin_group").distinct().count(),
            }
    return asdict(report) | {"metadata": sheet and sheet.report(), "dry_run": dry_run} | outcome


def _catch_up(progress: Progress) -> int:
    needs_tags = await_tags()
    embedded = embed_all(progress)
    if Embedding.objects.filter(indexed=False).exists():
        run_isolated("collector.similarity.indexing.update_neighbours", progress)
    if needs_tags:
        jobs.request(jobs.Kind.TAG_NEW_PAINTINGS)
    return embedded


def undo_import(source_id: int, *, progress: Progress = silent) -> dict[str, Any]:
    source = Source.objects.filter(pk=source_id, state=Source.State.PUBLISHED).first()
    if not source:
        raise InputError(f"There is no import number {source_id} to undo.")
    if not source.of_pictures:
        removed = undo_annotations(source)
        return {"file": source.name, "removed": removed, "kept": max(0, source.rows - removed)}
    with exclusive("pictures"):
        refuse_model_change_under_study()
        revert(source)
        _catch_up(progress)
    return {"file": source.name, "removed": source.rows, "kept": 0}
