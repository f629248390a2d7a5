"""The statistics job: reads one snapshot, and stores the figures that pages show."""

from typing import Any

from django.utils import timezone

from collector.balance.figures import dataset_figures
from collector.balance.freshness import DATASET_REPORT, study_report
from collector.balance.landscape import load_landscape
from collector.balance.progress import load_answers, study_figures
from collector.database import exclusive, snapshot, writing
from collector.models import Report, Study
from collector.progress import Progress, silent


def current_figures() -> dict[str, Any]:
    with snapshot():
        landscape = load_landscape()
    return dataset_figures(landscape)


def refresh_statistics(*, progress: Progress = silent) -> None:
    with exclusive("statistics"):
        as_of = timezone.now()
        with snapshot():
            landscape = load_landscape()
            studies = list(Study.objects.exclude(state=Study.State.DRAFT))
            reports = {study_report(study.pk): study_figures(study, load_answers(study)) for study in studies}
        reports[DATASET_REPORT] = dataset_figures(landscape)
        with writing():
            Report.objects.bulk_create(
                [Report(name, data, as_of) for name, data in reports.items()],
                update_conflicts=True,
                unique_fields=["name"],
                update_fields=["data", "as_of"],
            )
