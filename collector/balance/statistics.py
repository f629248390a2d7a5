"""The statistics job: reads one snapshot, stores the figures that pages show, and steers the open studies."""

import time
from typing import Any

from django.utils import timezone

from collector.balance import steering
from collector.balance.blind_check import check_figures
from collector.balance.cache import Survey
from collector.balance.figures import dataset_figures
from collector.balance.freshness import DATASET_REPORT, REVISIONS_REPORT, revisions, study_report
from collector.balance.progress import picks_of, visit_figures
from collector.balance.snapshot import load_landscape
from collector.balance.timeline import timeline
from collector.core.database import Affects, exclusive, snapshot, writing
from collector.core.progress import Progress, silent
from collector.models import Report, Study

RECENT_SECONDS = 10

_kept: Survey | None = None


def current_figures() -> dict[str, Any]:
    with snapshot():
        landscape = load_landscape()
    return dataset_figures(landscape)


def refresh_statistics(*, progress: Progress = silent) -> None:
    """Read everything."""
    global _kept
    _kept = None
    follow_answers()


def follow_answers(*, progress: Progress = silent) -> None:
    """Read only new answers, if this process has read the dataset's current revision."""
    global _kept
    with exclusive("statistics"):
        as_of, survey, _kept = timezone.now(), _kept, None
        with snapshot():
            studies, counted = list(Study.objects.exclude(state=Study.State.DRAFT)), revisions()
            if survey and survey.revision == counted.get(Affects.DATASET):
                survey.follow_answers(as_of, studies)
            else:
                survey = Survey.of_everything(as_of, counted.get(Affects.DATASET), studies)
            visits = {study.pk: visit_figures(study) for study in studies}
            history = timeline([(study, survey.figures[study.pk]["over_time"]) for study in studies])

        landscape = survey.landscape
        reports = [
            Report(DATASET_REPORT, dataset_figures(landscape) | {"timeline": history}, as_of),
            Report(REVISIONS_REPORT, counted, as_of),
        ]
        for study in studies:
            figures = survey.figures[study.pk] | visits[study.pk] | {"over_time": None}
            answers = survey.answers[study.pk]
            if study.checked_pairs:
                figures["contrast"] = check_figures(study, picks_of(answers))
            if study.contrastive:
                figures["bias"] = landscape.bias(landscape.scope(study))
                steering.close_at_target(study, figures["bias"])
            if campaign := survey.campaigns.get(study.pk):
                steering.steer(study, campaign, int((answers["ended"] > time.time() - RECENT_SECONDS).sum()))
            reports.append(Report(study_report(study.pk), figures, as_of))
        with writing(Affects.NOTHING):
            Report.objects.bulk_create(
                reports, update_conflicts=True, unique_fields=["name"], update_fields=["data", "as_of"]
            )
        _kept = survey
