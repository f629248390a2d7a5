"""Importing from the console. The work itself is done by jobs."""

from pathlib import Path
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, cleaned, valid_fields
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, needs, page
from collector.core import jobs
from collector.core.errors import InputError
from collector.core.jobs import Kind
from collector.imports import uploads
from collector.labels.setup import current_labels
from collector.models import Job, Source
from collector.releases import publishing

ENCODINGS = [
    ("utf-8", "UTF-8"),
    ("cp1252", "Windows Western (cp1252)"),
    ("utf-16", "UTF-16"),
    ("mac-roman", "Mac Roman"),
]


class ImportForm(forms.Form):
    field_order = ["folder", "file", "terms", "language", "encoding", "shareable", "skip_bad_rows"]
    encoding = forms.ChoiceField(label="The file's encoding", choices=ENCODINGS)
    dry_run = forms.BooleanField(label="Only preview", required=False)


class AnnotationsForm(ImportForm):
    file = forms.FileField(label="An ArtEmis-family table: CSV, TSV, JSON, Excel or Parquet, which may be zipped")
    terms = forms.CharField(label="Its terms of use, for datasheets (optional)", required=False, max_length=2000)
    language = forms.CharField(label="The language of rows that name none", initial="en", required=False, max_length=35)
    shareable = forms.BooleanField(
        label="Its terms allow a public release to hold it (ArtEmis's do not)", required=False
    )
    skip_bad_rows = forms.BooleanField(label="Skip bad rows, and take the rest", required=False)


class PaintingsForm(ImportForm):
    folder = forms.CharField(label="A folder on the server that holds style/name.jpg files", max_length=1000)
    file = forms.FileField(
        label="A table of file names with title, artist, style, rights, hidden or other columns (optional)",
        required=False,
    )

    def clean_folder(self) -> str:
        folder = Path(self.cleaned_data["folder"])
        if not folder.is_absolute():
            raise forms.ValidationError("Give the full path, starting with /.")
        return str(folder)


@needs(ADMIN)
def data_page(request: HttpRequest) -> HttpResponse:
    shown: dict[str, forms.Form] = {
        "annotations": AnnotationsForm(auto_id=False),
        "paintings": PaintingsForm(auto_id=False),
    }
    if (posted := request.POST.get("form", "")) in shown:
        shown[posted] = form = type(shown[posted])(request.POST, request.FILES, auto_id=False)
        if form.is_valid():
            _request_import(form.cleaned_data)
            return redirect("admin:data")
    kinds = [Kind.IMPORT_ANNOTATIONS, Kind.IMPORT_PAINTINGS, Kind.UNDO_IMPORT]
    recent = list(Job.objects.filter(kind__in=kinds).order_by("-pk")[:5])
    return page(
        request,
        "data",
        "Import",
        status=422 if posted else 200,
        forms=shown,
        labels=current_labels(),
        jobs=described(recent),
        busy=is_busy(recent),
        sources=Source.objects.filter(state=Source.State.PUBLISHED).order_by("-pk"),
    )


def _request_import(options: dict[str, Any]) -> None:
    if file := options.pop("file"):
        options["upload"] = uploads.keep(file)
    jobs.request(Kind.IMPORT_PAINTINGS if "folder" in options else Kind.IMPORT_ANNOTATIONS, **options)


class ActForm(forms.Form):
    undo = Id(required=False)
    confirm = Id(required=False)
    map = Id(required=False)


class MappingForm(forms.Form):
    """A choice for each label of a file that the dataset lacks."""

    def __init__(self, data: QueryDict, unknown: list[str]) -> None:
        super().__init__(data)
        choices, wrong = (
            [(key, key) for key in current_labels().keys],
            "Choose one of your labels for each of the file's.",
        )
        messages = dict.fromkeys(["required", "invalid_choice"], wrong)
        self.fields = {
            f"label-{place}": forms.ChoiceField(choices=choices, error_messages=messages)
            for place in range(len(unknown))
        }


class ShareableForm(forms.Form):
    shareable = forms.NullBooleanField(widget=forms.TextInput)


@needs(ADMIN)
@require_POST
def act(request: HttpRequest) -> HttpResponse:
    given = valid_fields(ActForm(request.POST))
    if source_id := given.get("undo"):
        stands = Source.objects.filter(pk=source_id, state=Source.State.PUBLISHED).exists()
        is_new = stands and not jobs.unfinished(Kind.UNDO_IMPORT).filter(arguments__source_id=source_id).exists()
        if is_new:
            jobs.request(Kind.UNDO_IMPORT, source_id=source_id)
        report(request, is_new, "The import is being undone.", "That import is being undone, or has been, already.")
    elif job_id := given.get("confirm"):
        preview = get_object_or_404(Job, pk=job_id, kind__in=[Kind.IMPORT_ANNOTATIONS, Kind.IMPORT_PAINTINGS])
        jobs.request(Kind(preview.kind), **preview.arguments | {"dry_run": False})
    elif job_id := given.get("map"):
        refused = get_object_or_404(Job, pk=job_id, kind=Kind.IMPORT_ANNOTATIONS)
        unknown = [key for key, _ in (refused.result or {}).get("unknown_labels", [])]
        chosen = zip(unknown, cleaned(MappingForm(request.POST, unknown)).values(), strict=True)
        mapping = [*refused.arguments.get("label_mapping", []), *chosen]
        jobs.request(Kind.IMPORT_ANNOTATIONS, **refused.arguments | {"label_mapping": mapping})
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
