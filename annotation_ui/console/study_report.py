"""A study's Report tab: the paragraph for a paper, and the comparison of its captions."""

from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation_ui.console.site import ADMIN, needs, page
from collector.balance.freshness import computed_at
from collector.core import jobs
from collector.core.edits import version_of
from collector.labels.setup import current_setup
from collector.models import Job, Study
from collector.reporting import comparison_text
from collector.reporting.summary import summarise


def _comparing(study: Study) -> QuerySet[Job]:
    """The jobs that cover this study: its own, and the schedule's for all."""
    of_kind = Job.objects.filter(kind=jobs.Kind.COMPARE_CAPTIONS)
    return of_kind.filter(arguments={}) | of_kind.filter(arguments__study_id=study.pk)


def _live(study: Study) -> dict[str, str]:
    """When an open page must load again. The statistics follow answers, but neither screening nor accepting."""
    signs = [
        computed_at(),
        Job.objects.filter(kind=jobs.Kind.SCREEN).aggregate(Max("finished_at")),
        study.decisions.aggregate(Count("pk"), Count("undone_at")),
        _comparing(study).aggregate(Max("pk"), Max("finished_at")),
    ]
    return {"version": version_of(str(signs)), "text": "This page follows answers, screening and review."}


@needs(ADMIN)
def report_page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    live, job = _live(study), _comparing(study).order_by("pk").last()  # first, so that no change goes unnoticed
    summary = summarise(study)
    return page(
        request,
        "study_report",
        study.slug,
        study=study,
        live=live,
        job=job,
        **summary,
        warning=comparison_text.warning(summary["comparison"]),
        sections=comparison_text.sections(summary["comparison"], current_setup().say),
        header=comparison_text.HEADER,
        method=comparison_text.METHOD,
    )


@needs(ADMIN)
def poll(request: HttpRequest, study_id: int) -> JsonResponse:
    return JsonResponse(_live(get_object_or_404(Study, pk=study_id)) | {"silent": bool(jobs.silent_lanes())})


@needs(ADMIN)
@require_POST
def compare(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    jobs.request(jobs.Kind.COMPARE_CAPTIONS, study_id=study.pk)
    return redirect("admin:study-report", study.pk)
