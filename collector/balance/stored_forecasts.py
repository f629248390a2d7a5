"""Each study's latest forecast. One is made when somebody looks, so that a study that nobody watches costs nothing."""

from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from collector.balance.freshness import answered_since, revisions
from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.models import Job, Report, Study

# The settings that a simulation depends on. Pay, times, target and budget are applied when it is read.
SIMULATED = (
    "token",
    "kind",
    "opened_at",
    "styles",
    "tag_id",
    "where",
    "languages",
    "votes_from",
    "min_first_impressions",
    "per_anchor",
    "order",
    "candidates",
    "painting_limit",
)
# While answers come, a forecast lasts this many times as long as it took to make.
REST, SHORTEST_LIFE = 10, timedelta(seconds=15)
AFTER_FAILURE = timedelta(minutes=1)


@dataclass
class Forecast:
    as_of: datetime
    basis: str
    revision: str | None
    took: float = 0
    problem: str = ""  # why a draft could not open
    figures: dict[str, Any] = field(default_factory=dict)  # the study's, at that time
    both_rounds: bool = False  # its pictures need a first round, and `figures` counts each as an anchor
    short_of_votes: int = 0  # of a draft's pictures: those with too few first impressions to be anchors
    votes_missing: int = 0  # the most that one of them lacks
    curves: dict[str, list[float]] | None = None
    no_image_rate: float | None = None


def basis_of(study: Study) -> str:
    return version_of([str(getattr(study, name)) for name in SIMULATED])


def _report(study: Study) -> str:
    return f"forecast:{study.pk}"


def store_forecast(study: Study, forecast: Forecast) -> None:
    data = asdict(forecast)
    with writing(Affects.NOTHING):
        Report(_report(study), data, data.pop("as_of")).save()


def latest_forecast(study: Study) -> tuple[Forecast | None, bool]:
    """Return the forecast for the study's present settings, if there is one, and whether it is up to date.

    If it is not, a job is asked to make another.
    """
    report = Report.objects.filter(name=_report(study)).first()
    forecast = Forecast(report.as_of, **report.data) if report and report.data["basis"] == basis_of(study) else None
    is_current = forecast is not None and not _is_behind(forecast)
    if not is_current:
        just_failed = Q(state=Job.State.FAILED, finished_at__gt=timezone.now() - AFTER_FAILURE)
        own = Job.objects.filter(kind=jobs.Kind.FORECAST, arguments__study_id=study.pk)
        if not own.filter(just_failed | Q(state__in=[Job.State.QUEUED, Job.State.RUNNING])).exists():
            jobs.request(jobs.Kind.FORECAST, study_id=study.pk)
    return forecast, is_current


def _is_behind(forecast: Forecast) -> bool:
    if forecast.revision != revisions().get(Affects.DATASET):
        return True
    life = max(SHORTEST_LIFE, timedelta(seconds=REST * forecast.took))
    return timezone.now() - forecast.as_of > life and answered_since(forecast.as_of).exists()
