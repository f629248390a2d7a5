"""The Import page, and the page on which a table's columns are mapped. The work itself is done by jobs."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, cleaned, valid_fields
from annotation_ui.console.import_forms import AnnotationsForm, ColumnsForm, LabelsForm, MendForm, PaintingsForm
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, needs, page
from collector.core.errors import Conflict, InputError
from collector.core.jobs import Kind
from collector.imports import requests, uploads
from collector.imports.previews import first_rows_of
from collector.models import Job, Source
from collector.releases import publishing


@needs(ADMIN)
def data_page(request: HttpRequest) -> HttpResponse:
    shown: dict[str, forms.Form] = {
        "annotations": AnnotationsForm(auto_id=False),
        "paintings": PaintingsForm(auto_id=False),
    }
    if (posted := request.POST.get("form", "")) in shown:
        shown[posted] = form = type(shown[posted])(request.POST, request.FILES, auto_id=False)
        if form.is_valid():
            _request_import(posted, {name: value for name, value in form.cleaned_data.items() if value is not None})
            return redirect("admin:data")
    recent = _recent_jobs()
    return page(
        request,
        "data",
        "Import",
        status=422 if posted else 200,
        forms=shown,
        jobs=described(recent),
        busy=is_busy(recent),
        sources=Source.objects.filter(state=Source.State.PUBLISHED).order_by("-pk"),
    )


def _recent_jobs() -> list[Job]:
    """Return the latest imports, without the refusals and previews that another try at the same files has followed."""
    shown, tried = [], set()
    for job in Job.objects.filter(kind__in=[*requests.IMPORTS, Kind.UNDO_IMPORT]).order_by("-pk")[:8]:
        files = tuple(job.arguments.get(name) for name in ("pictures", "address", "folder", "upload", "source_id"))
        is_a_step = job.state == Job.State.FAILED or (job.state == Job.State.DONE and job.arguments.get("dry_run"))
        if not (is_a_step and files in tried):
            shown.append(job)
        tried.add(files)
    return shown[:5]


def _request_import(what: str, options: dict[str, Any]) -> None:
    table = uploads.keep(options.pop("file")) if "file" in options else ""
    if what == "annotations":
        requests.request_annotations(upload=table, **options)
        return
    requests.request_paintings(metadata=table, **options)


@needs(ADMIN)
def columns_page(request: HttpRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=job_id, kind__in=requests.IMPORTS)
    if not (table := first_rows_of(job)):
        messages.info(request, "That import's rows are no longer here. Give the file again, or wait for its retry.")
        return redirect("admin:data")
    form = ColumnsForm(job, table.header, request.POST or None)
    if form.is_valid():
        requests.request_again(job, **form.changes())
        return redirect("admin:data")
    return page(
        request,
        "columns",
        "Choose columns",
        status=422 if form.is_bound else 200,
        form=form,
        row=described([job])[0],
        table=table,
    )


class ActForm(forms.Form):
    undo = Id(required=False)
    confirm = Id(required=False)
    map = Id(required=False)
    mend = Id(required=False)


class ShareableForm(forms.Form):
    shareable = forms.NullBooleanField(widget=forms.TextInput)


@needs(ADMIN)
@require_POST
def act(request: HttpRequest) -> HttpResponse:
    given = valid_fields(ActForm(request.POST))
    imports = Job.objects.filter(kind__in=requests.IMPORTS)
    if source_id := given.get("undo"):
        try:
            requests.request_undo(source_id)
            messages.success(request, "The import is being undone.")
        except Conflict:
            messages.info(request, "That import is being undone, or has been, already.")
    elif job_id := given.get("confirm"):
        requests.request_again(get_object_or_404(imports, pk=job_id), dry_run=False)
    elif job_id := given.get("map"):
        refused = get_object_or_404(imports, pk=job_id, kind=Kind.IMPORT_ANNOTATIONS)
        unknown = [key for key, _ in (refused.result or {}).get("unknown_labels", [])]
        chosen = zip(unknown, cleaned(LabelsForm(request.POST, unknown)).values(), strict=True)
        requests.request_again(refused, label_mapping=[*refused.arguments.get("label_mapping", []), *chosen])
    elif job_id := given.get("mend"):
        refused = get_object_or_404(imports, pk=job_id)
        if not (changes := cleaned(MendForm(refused, request.POST))):
            raise Conflict("That import has been tried again since.")
        requests.request_again(refused, **changes)
    else:
        raise InputError("Nothing was chosen.")
    return redirect("admin:data")


@needs(ADMIN)
@require_POST
def mark_shareable(request: HttpRequest, source_id: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=source_id)
    shareable = bool(cleaned(ShareableForm(request.POST))["shareable"])
    closed = publishing.set_shareable(source, shareable)
    mark = "shareable" if shareable else "not shareable"
    done = " ".join([f"{source} is marked as {mark}.", *(f"{release} is private again." for release in closed or [])])
    report(request, closed is not None, done, f"It was marked as {mark} already.")
    return back(request)
