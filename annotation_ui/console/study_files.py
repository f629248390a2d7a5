"""Downloading a study as a file, making one from a file, and copying one."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import cleaned
from annotation_ui.console.site import ADMIN, needs
from collector.collecting.study_file import copy_study, create_from_file, file_of
from collector.models import Study


class UploadForm(forms.Form):
    slug = forms.CharField(label="A short name", max_length=50, error_messages={"required": "Give the study a name."})
    file = forms.FileField(label="Its TOML file", error_messages={"required": "Choose a study file."})


def attachment(content: str | bytes, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": str(content_disposition_header(True, name))}
    return HttpResponse(content, content_type=f"{content_type}; charset=utf-8", headers=headers)


@needs(ADMIN)
def download(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    return attachment(file_of(study, private="public" not in request.GET), f"{study.slug}.toml", "application/toml")


@needs(ADMIN)
@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    given = cleaned(UploadForm(request.POST, request.FILES))
    study = create_from_file(given["slug"], given["file"], given["file"].name, draft=True)
    messages.success(request, f"{study} is a draft with the file's settings.")
    return redirect("admin:study", study.pk)


@needs(ADMIN)
@require_POST
def copy(request: HttpRequest, study_id: int) -> HttpResponse:
    study = copy_study(get_object_or_404(Study, pk=study_id))
    messages.success(request, f"{study} is a draft copy. It has new codes, and no return addresses or recruiter's ids.")
    return redirect("admin:study", study.pk)
