"""Which function does each kind of job. They are imported when used, so that only some processes load torch."""

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from collector import jobs, receipts
from collector.catalog import uploads
from collector.collecting.leases import expire_leases
from collector.crowd import standing
from collector.crowd.admission import forget_addresses
from collector.jobs import Kind
from collector.models import Study
from collector.progress import Progress
from collector.research import ANALYSES

HANDLERS: dict[str, str] = {
    Kind.STATISTICS: "collector.balance.statistics.refresh_statistics",
    Kind.FOLLOW_ANSWERS: "collector.balance.statistics.follow_answers",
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
    Kind.TRAIN_SPEAKER: "collector.research.speakers.evaluation.train_and_evaluate",
    Kind.COMPARE_SPEAKERS: "workers.handlers.compare_speakers",
    Kind.TEACH_CATEGORIES: "collector.research.teaching.categories.train_categories",
    Kind.WARM_CATEGORIES: "collector.research.teaching.categories.warm_up",
    Kind.TAG_NEW_PAINTINGS: "collector.research.teaching.categories.tag_new_paintings",
    Kind.TEACH_TEXTS: "collector.research.teaching.texts.train_texts",
    Kind.TEACH_SEARCH: "collector.research.teaching.texts.search",
    Kind.WARM_TEXTS: "collector.research.teaching.texts.warm_up",
    Kind.PUBLISH_TAG: "collector.research.teaching.categories.publish_tag",
    Kind.RELEASE: "workers.handlers.release",
    Kind.SETTLE_PERSON: "workers.handlers.settle_person",
    Kind.EMPTY_LOG: "collector.write_ahead_log.empty",
    Kind.TIDY: "workers.handlers.tidy",
}


def handler(kind: str) -> Callable[..., Any]:
    return lambda **arguments: import_string(HANDLERS[kind])(**arguments)


def expire(*, progress: Progress) -> int:
    return expire_leases()


def settle_person(*, study_id: int, participant_id: int, progress: Progress) -> None:
    standing.settle(Study.objects.get(pk=study_id), participant_id)


def tidy(*, progress: Progress) -> None:
    from django.contrib.sessions.backends.db import SessionStore

    jobs.forget_routine_jobs()
    forget_addresses()
    receipts.forget_old()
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


def undo_import(*, source_id: int, progress: Progress) -> dict[str, Any]:
    from collector.similarity import ingest

    return ingest.undo_import(source_id, progress=progress)


def release(**options: Any) -> int:
    from collector.releases.freezing import freeze

    return freeze(**options).number


def analyse(*, name: str, **options: Any) -> None:
    import_string(ANALYSES[name])(**options)


def compare_speakers(**options: Any) -> None:
    from collector.research.speakers.evaluation import compare

    compare(**options)
