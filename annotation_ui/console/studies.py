"""Studies: their list, each one's progress, and opening, pausing and closing them."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation_ui.console import live
from annotation_ui.console.site import ADMIN, needs, page
from collector.balance.freshness import computed_at, study_report
from collector.collecting.studies import set_state
from collector.crowd.recruiters import participant_link
from collector.errors import InputError
from collector.models import Assignment, Report, Study


def with_figures(studies: Iterable[Study]) -> list[tuple[Study, dict[str, Any]]]:
    studies = list(studies)
    names = [study_report(study.pk) for study in studies]
    reports = dict(Report.objects.filter(name__in=["", *names]).values_list("name", "data"))
    return [(study, reports.get(name, {})) for study, name in zip(studies, names, strict=True)]


@needs(ADMIN)
def study_list(request: HttpRequest) -> HttpResponse:
    studies = with_figures(Study.objects.order_by("-pk"))
    return page(request, "studies", "Studies", studies=studies, live=live.state(computed_at()))


@needs(ADMIN)
def study_page(request: HttpRequest, study_id: int) -> HttpResponse:
    [(study, figures)] = with_figures([get_object_or_404(Study, pk=study_id)])
    working = Assignment.objects.filter(status=Assignment.Status.LEASED, expires_at__gt=timezone.now())
    return page(
        request,
        "study",
        study.slug,
        study=study,
        figures=figures,
        live=live.state(computed_at()),
        link=participant_link(study),
        active=list(working.values_list("study", flat=True)).count(study.pk),
        warnings=_launch_warnings(study),
    )


def _launch_warnings(study: Study) -> list[str]:
    prolific = study.recruiter == Study.Recruiter.PROLIFIC
    checks = [
        (
            study.recruited and not settings.HTTPS,
            "The link is not a public https address. Set DIPTYCH_PUBLIC_URL before you recruit.",
        ),
        (
            prolific and not study.pay,
            "The pay is 0, so the ledger will show nothing owed. Enter the reward that you set at Prolific.",
        ),
        (
            prolific and not study.recruiter_study_id,
            "No Prolific study id is set. The first participant's will be taken, and any other refused.",
        ),
        (
            prolific and not settings.PROLIFIC_TOKEN,
            "With no DIPTYCH_PROLIFIC_TOKEN, submissions are not checked, synced or approved from here.",
        ),
    ]
    return [] if study.state == Study.State.CLOSED else [text for applies, text in checks if applies]


@needs(ADMIN)
@require_POST
def change_state(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if request.POST.get("state") not in Study.State.values:
        raise InputError("A study can be opened, paused or closed.")
    set_state(study, Study.State(request.POST["state"]))
    messages.success(request, f"The study is {study.state}.")
    return redirect("admin:study", study.pk)
