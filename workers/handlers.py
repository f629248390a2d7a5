"""Which function does each kind of job. They are imported when used, so that only some processes load torch."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from collector import jobs
from collector.catalog import uploads
from collector.collecting.leases import expire_leases
from collector.crowd.admission import forget_addresses
from collector.jobs import Kind
from collector.progress import Progress
from collector.research.results import ANALYSES

HANDLERS: dict[str, str] = {
    Kind.STATISTICS: "collector.balance.statistics.refresh_statistics",
    Kind.EXPIRE_LEASES: "workers.handlers.expire",
    Kind.SCREEN: "collector.crowd.screening.screen",
    Kind.SCREEN_RELEVANCE: "collector.crowd.relevance.score_relevance",
    Kind.SYNC_PROLIFIC: "collector.crowd.syncing.sync_studies",
    Kind.FORECAST: "collector.balance.forecast.refresh_forecasts",
    Kind.IMPORT_ANNOTATIONS: "workers.handlers.import_upload",
    Kind.IMPORT_PAINTINGS: "workers.handlers.import_folder",
    Kind.UNDO_IMPORT: "workers.handlers.undo_import",
    Kind.EMBED: "collector.similarity.embedding.embed_range",
    Kind.ANALYSE: "workers.handlers.analyse",
    Kind.RELEASE: "workers.handlers.release",
    Kind.TIDY: "workers.handlers.tidy",
}


def handler(kind: str) -> Callable[..., Any]:
    return lambda **arguments: import_string(HANDLERS[kind])(**arguments)


def expire(*, progress: Progress) -> int:
    return expire_leases()


def tidy(*, progress: Progress) -> None:
    from django.contrib.sessions.backends.db import SessionStore

    jobs.forget_routine_jobs()
    forget_addresses()
    uploads.forget_old()
    SessionStore.clear_expired()


def import_upload(*, upload: str, progress: Progress, **options: Any) -> dict[str, Any]:
    from collector.catalog.annotations import import_annotations

    with uploads.local_copy(upload) as path:
        return import_annotations([path], progress=progress, **options)


def import_folder(*, folder: str, upload: str = "", progress: Progress, **options: Any) -> dict[str, Any]:
    from collector.similarity.ingest import import_paintings

    with uploads.local_copy(upload) if upload else nullcontext() as metadata:
        return import_paintings(Path(folder), metadata=metadata, progress=progress, **options)


def undo_import(*, source_id: int, progress: Progress) -> None:
    from collector.similarity import ingest

    ingest.undo_import(source_id, progress=progress)


def release(**options: Any) -> int:
    from collector.releases.freezing import freeze

    return freeze(**options).number


def analyse(*, name: str, **options: Any) -> None:
    import_string(ANALYSES[name])(**options)
