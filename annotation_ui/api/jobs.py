"""Background jobs. A route that starts one answers 202 with `job_out(job)`."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Query, Router, Schema

from annotation_ui.api.access import READ, WRITE
from annotation_ui.api.paging import Page, Paging, page_of
from annotation_ui.api.parsing import Id
from collector.core.job_kinds import ROUTINE
from collector.core.jobs import retry, worth_listing
from collector.fetching.addresses import without_secrets
from collector.models import Job

router = Router()
ADDRESSES = ("address", "url_template")
JobState = Literal["queued", "running", "done", "failed"]  # as `Job.State`, it would take the name of a study's state


class JobOut(Schema):
    id: int
    kind: str
    state: JobState
    step: str = Field(description="What a running job is doing. `done` and `total` say how far it is.")
    done: int
    total: int
    attempts: int
    created_at: datetime
    finished_at: datetime | None
    arguments: dict[str, Any]
    result: Any
    error: str


class JobFilter(Paging):
    state: JobState | None = None
    kind: str | None = None


def job_out(job: Job) -> dict[str, Any]:
    """Describe a job. Routine ones handle participants, so whatever they say could hold a recruiter's id."""
    described = {name: getattr(job, name) for name in JobOut.model_fields}
    if job.kind in ROUTINE:
        error = "The console's Jobs page shows the error." if job.error else ""
        return described | {"step": "", "arguments": {}, "result": None, "error": error}
    # An address can hold a password or a key.
    addresses = {name: without_secrets(job.arguments[name]) for name in ADDRESSES if job.arguments.get(name)}
    return described | {"arguments": job.arguments | addresses}


@router.get("/jobs", response=Page[JobOut], auth=READ)
def jobs(request: HttpRequest, wanted: Query[JobFilter]) -> dict[str, Any]:
    """Newest first. Routine jobs that went well are left out."""
    listed = worth_listing().filter(**wanted.model_dump(include={"state", "kind"}, exclude_none=True))
    return page_of(listed, wanted, lambda found: [job_out(each) for each in found])


@router.get("/jobs/{job_id}", response=JobOut, auth=READ)
def job(request: HttpRequest, job_id: Path[Id]) -> dict[str, Any]:
    """Ask again until `state` is `done` or `failed`."""
    return job_out(get_object_or_404(Job, pk=job_id))


@router.post("/jobs/{job_id}/retry", response=JobOut, auth=WRITE)
def retry_job(request: HttpRequest, job_id: Path[Id]) -> dict[str, Any]:
    """Run a failed job again. Any other is left as it is."""
    retry(job_id)
    return job(request, job_id)
