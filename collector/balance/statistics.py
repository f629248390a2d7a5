"""The statistics job: reads one snapshot, stores the figures that pages show, and steers the open studies."""

import time
from typing import Any

from django.utils import timezone

from collector.annotations.votes import Voters
from collector.balance import steering
from collector.balance.cache import Cache
from collector.balance.figures import Figures, dataset_figures, figures_by_language, language_figures, with_languages
from collector.balance.freshness import DATASET_REPORT, REVISIONS_REPORT, language_report, revisions, study_report
from collector.balance.progress import picks_of, toward_target, visit_figures
from collector.balance.snapshot import load_snapshot
from collector.balance.timeline import timeline
from collector.core.database import Affects, exclusive, snapshot, writing
from collector.core.progress import Progress, silent
from collector.models import Report, Study

RECENT_SECONDS = 10

_kept: Cache | None = None


def current_figures(language: str = "") -> Figures:
    """Work out the dataset's figures now, from all votes or from those in one language."""
    with snapshot():
        loaded = load_snapshot()
    if language:
        figures = language_figures(loaded, language)
        return with_languages(figures, {language: figures} if figures["annotations"] else {})
    figures = dataset_figures(loaded.balance())
    return with_languages(figures, figures_by_language(loaded, figures))


def refresh_statistics(*, progress: Progress = silent) -> None:
    """Read everything."""
    global _kept
    _kept = None
    follow_answers()


def follow_answers(*, progress: Progress = silent) -> None:
    """Read only new answers, if this process has read the dataset's current revision."""
    global _kept
    with exclusive("statistics"):
        as_of, cache, _kept = timezone.now(), _kept, None
        with snapshot():
            studies, counted = list(Study.objects.exclude(state=Study.State.DRAFT)), revisions()
            if cache and cache.revision == counted.get(Affects.DATASET):
                cache.follow_answers(as_of, studies)
            else:
                cache = Cache.of_everything(as_of, counted.get(Affects.DATASET), studies)
            visits = {study.pk: visit_figures(study) for study in studies}
            over_time = [(study, cache.figures[study.pk]["over_time"]) for study in studies]
            history = timeline(over_time, len(cache.snapshot.tallies.labels))

        pooled = dataset_figures(cache.snapshot.balance())
        cache.by_language = figures_by_language(cache.snapshot, pooled, cache.by_language)
        reports = {
            DATASET_REPORT: with_languages(pooled, cache.by_language) | {"timeline": history},
            REVISIONS_REPORT: counted,
            **{language_report(language): figures for language, figures in cache.by_language.items()},
            **{study_report(study.pk): _steer(study, cache) | visits[study.pk] for study in studies},
        }
        with writing(Affects.NOTHING):
            Report.objects.bulk_create(
                [Report(name, data, as_of) for name, data in reports.items()],
                update_conflicts=True,
                unique_fields=["name"],
                update_fields=["data", "as_of"],
            )
        _kept = cache


def _steer(study: Study, cache: Cache) -> dict[str, Any]:
    """Plan the study's next anchors, or close it at its target. Returns its figures."""
    figures: dict[str, Any] = {**cache.figures[study.pk], "over_time": None}
    if study.shows_neighbours:
        balance = cache.snapshot.balance(Voters.of(study))
        figures["bias"] = balance.bias(balance.scope(study))
        steering.close_at_target(study, figures["bias"])
        if study.balance_target is not None:
            figures |= toward_target(study, study.balance_target, balance, picks_of(cache.answers[study.pk]))
    if campaign := cache.campaigns.get(study.pk):
        steering.steer(study, campaign, int((cache.answers[study.pk]["ended"] > time.time() - RECENT_SECONDS).sum()))
    return figures
