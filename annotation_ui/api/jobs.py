"""Background jobs. A route that starts one answers 202 with `job_out(job)`."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Path, Router, Schema

from annotation_ui.api.access import READ
from annotation_ui.api.parsing import Id
from collector.core.job_kinds import ROUTINE
from collector.models import Job

router = Router()


class JobOut(Schema):
    id: int
    kind: str
    state: Job.State
    step: str = Field(description="What a running job is doing. `done` and `total` say how far it is.")
    done: int
    total: int
    attempts: int
    created_at: datetime
    finished_at: datetime | None
    arguments: dict[str, Any]
    result: Any
    error: str


def job_out(job: Job) -> dict[str, Any]:
    """Describe a job. Routine ones handle participants, so whatever they say could hold a recruiter's id."""
    described = {name: getattr(job, name) for name in JobOut.model_fields}
    if job.kind in ROUTINE:
        error = "The console's Jobs page shows the error." if job.error else ""
        return described | {"step": "", "arguments": {}, "result": None, "error": error}
    return described


@router.get("/jobs/{job_id}", response=JobOut, auth=READ)
def job(request: HttpRequest, job_id: Path[Id]) -> dict[str, Any]:
    """Ask again until `state` is `done` or `failed`."""
    return job_out(get_object_or_404(Job, pk=job_id))
