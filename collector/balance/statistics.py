"""The statistics job: reads one snapshot, stores the figures that pages show, and steers the open studies."""

import time
from typing import Any

from django.utils import timezone

from collector.balance import steering
from collector.balance.blind_check import check_figures
from collector.balance.figures import dataset_figures
from collector.balance.freshness import DATASET_REPORT, study_report
from collector.balance.landscape import load_landscape
from collector.balance.progress import picks_of
from collector.balance.survey import Survey
from collector.balance.timeline import timeline
from collector.database import exclusive, snapshot, writing
from collector.models import Report, Study
from collector.progress import Progress, silent

RECENT_SECONDS = 10

_kept: tuple[Survey | None, str] = (None, "")


def current_figures() -> dict[str, Any]:
    with snapshot():
        landscape = load_landscape()
    return dataset_figures(landscape)


def refresh_statistics(*, only_answers: bool = False, progress: Progress = silent) -> None:
    """`only_answers` promises that nothing else has changed since the last full run."""
    global _kept
    with exclusive("statistics"):
        as_of, (survey, full_run), _kept = timezone.now(), _kept, (None, "")
        with snapshot():
            studies = list(Study.objects.exclude(state=Study.State.DRAFT))
            # Another process may have made the last full run, which this one's survey then lacks.
            current = only_answers and Report.objects.filter(name=DATASET_REPORT, data__full_run=full_run).exists()
            if survey and current and survey.covers(studies):
                survey.follow_answers(as_of, studies)
            else:
                survey, full_run = Survey.of_everything(as_of, studies), as_of.isoformat()
            history = timeline([(study, survey.figures[study.pk]["over_time"]) for study in studies])

        landscape = survey.landscape
        reports = [
            Report(DATASET_REPORT, dataset_figures(landscape) | {"timeline": history, "full_run": full_run}, as_of)
        ]
        for study in studies:
            figures, answers = survey.figures[study.pk] | {"over_time": None}, survey.answers[study.pk]
            if study.checked_pairs:
                figures["contrast"] = check_figures(study, picks_of(answers))
            if study.contrastive:
                figures["bias"] = landscape.bias(landscape.scope(study))
                steering.close_at_target(study, figures["bias"])
            if campaign := survey.campaigns.get(study.pk):
                steering.steer(study, campaign, int((answers["ended"] > time.time() - RECENT_SECONDS).sum()))
            reports.append(Report(study_report(study.pk), figures, as_of))
        with writing():
            Report.objects.bulk_create(
                reports, update_conflicts=True, unique_fields=["name"], update_fields=["data", "as_of"]
            )
        _kept = survey, full_run
