"""Endpoints for process supervisors and monitoring."""

from django.db import Error
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from annotation_ui.console.site import ADMIN
from annotation_ui.console.studies import with_figures
from annotation_ui.downloads.access import has_permission
from collector.balance.freshness import computed_at
from collector.core import jobs
from collector.models import Assignment, Installation, Job, Study


def _text(lines: list[str], status: int = 200) -> HttpResponse:
    return HttpResponse("".join(f"{line}\n" for line in lines), status=status, content_type="text/plain; charset=utf-8")


@never_cache
def alive(request: HttpRequest) -> HttpResponse:
    return _text(["alive"])


@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    """Say whether participants can be served.

    Only the database counts: participants can work without Redis or a job runner.
    """
    try:
        Installation.objects.exists()
    except Error:
        return _text(["the database does not answer"], 503)
    return _text(["ready"])


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """Report the installation's health. In Prometheus's text format, for an admin's session or token."""
    if not has_permission(request, ADMIN):
        return _text(["Sign in as an admin, or send an admin's token."], 401)
    now, silent = timezone.now(), jobs.silent_lanes()
    by_state = dict(Job.objects.values_list("state").annotate(Count("pk")))
    oldest = Job.objects.filter(state=Job.State.QUEUED).aggregate(at=Min("created_at"))["at"] or now
    studies = with_figures(Study.objects.exclude(state=Study.State.DRAFT))
    gauges: dict[str, dict[str, float]] = {
        "runner_alive": {f'{{lane="{lane}"}}': int(lane not in silent) for lane in Job.Lane.values},
        "jobs": {f'{{state="{state}"}}': by_state.get(state, 0) for state in Job.State.values},
        "oldest_queued_job_seconds": {"": (now - oldest).total_seconds()},
        "statistics_age_seconds": {"": (now - (computed_at() or now)).total_seconds()},
        "open_leases": {"": Assignment.objects.filter(status=Assignment.Status.LEASED).count()},
        "study_answers": {f'{{study="{study}"}}': figures.get("answers", 0) for study, figures in studies},
        "study_progress": {f'{{study="{study}"}}': figures.get("progress", 0) for study, figures in studies},
    }
    return _text(
        [
            line
            for name, values in gauges.items()
            for line in (
                f"# TYPE diptych_{name} gauge",
                *(f"diptych_{name}{labels} {value}" for labels, value in values.items()),
            )
        ]
    )
