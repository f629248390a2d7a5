"""Background jobs: their progress, errors and retries."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import page_of
from annotation_ui.console.import_forms import MendForm
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, needs, page
from collector.core import jobs
from collector.core.jobs import Kind
from collector.imports import reports, requests, uploads
from collector.labels.setup import current_labels
from collector.models import Job

DESCRIBERS = {
    Kind.IMPORT_ANNOTATIONS: reports.describe_annotations,
    Kind.IMPORT_PAINTINGS: reports.describe_paintings,
    Kind.UNDO_IMPORT: reports.describe_undo,
}


def described(listed: Iterable[Job]) -> list[dict[str, Any]]:
    rows = []
    for job in listed:
        describe = DESCRIBERS.get(job.kind)  # type: ignore[call-overload]
        lines = describe(job.result) if describe and job.result and job.state == Job.State.DONE else []
        subject = (
            job.arguments.get("folder") or job.arguments.get("name") or uploads.name_of(job.arguments.get("upload", ""))
        )
        name = job.kind.replace("_", " ").replace("import", "preview" if job.arguments.get("dry_run") else "import")
        rows.append({"job": job, "name": name, "subject": subject, "lines": lines})
        if job.kind in requests.IMPORTS and job.state == Job.State.FAILED:
            rows[-1] |= {"mend": MendForm(job), "labels": current_labels()}
    return rows


def is_busy(listed: Iterable[Job]) -> bool:
    return any(job.state in (Job.State.QUEUED, Job.State.RUNNING) for job in listed)


@needs(ADMIN)
def job_list(request: HttpRequest) -> HttpResponse:
    routine_done = Q(kind__in=jobs.ROUTINE, state=Job.State.DONE)
    rows = page_of(jobs.worth_listing(), request, size=30)
    latest = Job.objects.filter(routine_done).values("kind").annotate(at=Max("finished_at")).order_by("kind")
    routine = [(row["kind"].replace("_", " "), row["at"]) for row in latest]
    return page(request, "jobs", "Jobs", rows=rows, jobs=described(rows), busy=is_busy(rows), routine=routine)


@needs(ADMIN)
@require_POST
def retry(request: HttpRequest, job_id: int) -> HttpResponse:
    report(request, jobs.retry(job_id), "The job will run again.", "That job had been retried already.")
    return back(request)
