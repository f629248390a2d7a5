"""Imports the pictures of any source, and undoes any import."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import islice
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
from collector.imports.metadata_sheet import apply_sheet
from collector.imports.naming import settle_names
from collector.imports.picture_files import store_pictures
from collector.imports.sheet_reading import Sheet, read_metadata
from collector.models import Embedding, Painting, Source
from collector.pictures.sources.base import MappedTable, Workspace
from collector.pictures.sources.listing import shown
from collector.pictures.sources.options import SourceOptions
from collector.pictures.sources.registry import source_at
from collector.pictures.tags import await_tags
from collector.similarity.embedding import embed_all, try_new_model
from collector.similarity.model_change import refuse_model_change_under_study


def import_paintings(
    place: Path | str,
    options: SourceOptions = SourceOptions(),  # noqa: B008 (it is frozen)
    *,
    name: str = "",
    metadata: Path | None = None,
    dry_run: bool = False,
    mend: bool = False,
    show_table: Callable[[MappedTable], None] | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """Store a source's pictures and metadata, and find their neighbours. A run resumes an interrupted one.

    With no place, the metadata is for the stored pictures.
    `name` stands for the source in reports. `show_table` gets the table whose columns can be mapped, if any.
    """
    if not (place or metadata):
        raise InputError("Give a source of pictures, or a table of metadata for those that are stored.")
    with exclusive("pictures"):
        with Workspace(options) as workspace:
            try:
                source = source_at(place, workspace, name=name)
                listing = source.list_pictures(progress)
                settle_names(source, listing)
                sheet = read_metadata(source, listing, metadata)
            finally:
                if show_table and workspace.table:
                    show_table(workspace.table)
            refuse_model_change_under_study()
            if not dry_run:
                try_new_model()
            log = (
                None
                if dry_run
                else ChangeLog(shown(f"{source.name} with {metadata.name}" if metadata else source.name))
            )
            counts = store_pictures(source, listing, log, progress, mend=mend)
        if sheet:
            sheet.leave_out_skipped(listing.pictures)
        if not counts.added + counts.changed + counts.unchanged:
            causes = [f"  {item['file']}: {item['reason']}" for item in listing.skipped[:20]]
            tried = "that were tried " if counts.untried else ""
            message = "\n".join([f"None of the pictures {tried}in {shown(source.name)} can be used:", *causes])
            raise InputError(message, details={"mend": "columns"} if source.is_remote else None)
        outcome = _finish(sheet, log, progress) if log else {}
    return (
        asdict(counts)
        | outcome
        | {
            "skipped": listing.skipped,
            "ignored": listing.ignored,
            "rows_without_picture": listing.rows_without_picture,
            "examples": list(islice(listing.by_key, 3)),
            "metadata": sheet and sheet.report(listing.pictures),
            "dry_run": dry_run,
        }
    )


def _finish(sheet: Sheet | None, log: ChangeLog, progress: Progress) -> dict[str, Any]:
    # Before the neighbours, by which a picture that should be hidden could reach a grid.
    if sheet:
        apply_sheet(sheet, log)
    return mismatch_summary() | {
        "source": log.source.pk,
        "embedded": _catch_up(progress),
        "paintings": Painting.objects.exclude(digest="").count(),
        "duplicate_groups": Painting.objects.exclude(twin_group=None).values("twin_group").distinct().count(),
    }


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
