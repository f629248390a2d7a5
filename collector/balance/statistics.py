"""The statistics job: reads one snapshot, stores the figures that pages show, and steers the open studies."""

import time
from typing import Any

from django.utils import timezone

from collector.balance import steering
from collector.balance.blind_check import check_figures
from collector.balance.campaign import load_campaign
from collector.balance.figures import dataset_figures
from collector.balance.freshness import DATASET_REPORT, steerable, study_report
from collector.balance.landscape import load_landscape
from collector.balance.progress import load_answers, picks_of, study_figures
from collector.balance.timeline import timeline
from collector.database import exclusive, snapshot, writing
from collector.models import Report, Study
from collector.progress import Progress, silent

RECENT_SECONDS = 10


def current_figures() -> dict[str, Any]:
    with snapshot():
        landscape = load_landscape()
    return dataset_figures(landscape)


def refresh_statistics(*, progress: Progress = silent) -> None:
    with exclusive("statistics"):
        as_of = timezone.now()
        figures, campaigns = {}, []
        with snapshot():
            landscape = load_landscape()
            adaptive = set(steerable().filter(order=Study.Order.ADAPTIVE))
            for study in Study.objects.exclude(state=Study.State.DRAFT):
                answers = load_answers(study)
                figures[study] = study_figures(study, answers)
                if study.checked_pairs:
                    figures[study]["contrast"] = check_figures(study, picks_of(answers))
                if study.contrastive:
                    figures[study]["bias"] = landscape.bias(landscape.scope(study.styles))
                if study in adaptive:
                    recent = int((answers["ended"] > time.time() - RECENT_SECONDS).sum())
                    campaigns.append((study, load_campaign(study, landscape, picks_of(answers)), recent))
            history = timeline([(study, each.pop("over_time")) for study, each in figures.items()])

        for study, campaign, recent in campaigns:
            steering.steer(study, campaign, recent)
        reports = [Report(study_report(study.pk), each, as_of) for study, each in figures.items()]
        reports.append(Report(DATASET_REPORT, dataset_figures(landscape) | {"timeline": history}, as_of))
        with writing():
            Report.objects.bulk_create(
                reports, update_conflicts=True, unique_fields=["name"], update_fields=["data", "as_of"]
            )
        for study, each in figures.items():
            if study.contrastive:
                steering.close_at_target(study, each["bias"])
