"""Studies: their list, each one's progress, and opening, pausing and closing them."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation_ui.console import live, study_charts
from annotation_ui.console.site import ADMIN, needs, number_in, page
from collector.balance.freshness import computed_at, forecast_report, study_report
from collector.collecting.studies import set_state
from collector.crowd.recruiters import participant_link
from collector.errors import InputError
from collector.models import Assignment, Painting, Report, Study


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
    context: dict[str, Any] = {}
    if study.contrastive and figures:
        context = _contrastive_context(study, figures)
    elif study.checks_study_id:
        context = {"checks": [(study, figures)]}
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
        **context,
    )


def _contrastive_context(study: Study, figures: dict[str, Any]) -> dict[str, Any]:
    from collector.balance.forecast import from_here, still_needed

    chosen = Painting.objects.in_bulk([0, *(pk for pk, _ in figures["most_chosen"])])
    context = {
        "charts": study_charts.choices(figures) if figures["paintings_chosen"] else [],
        "most_chosen": [(chosen[pk], count) for pk, count in figures["most_chosen"]],
        "checks": with_figures(study.blind_checks.order_by("-pk")),
    }
    report = Report.objects.filter(name=forecast_report(study.pk)).first()
    if report and study.state != Study.State.CLOSED:
        curve = from_here(report.data["curve"], figures["bias"])
        context |= {"forecast": study_charts.forecast(study, curve), "needed": still_needed(study, figures, curve)}
    return context


def _launch_warnings(study: Study) -> list[str]:
    prolific = study.recruiter == Study.Recruiter.PROLIFIC
    checks = [
        (
            study.recruiter == Study.Recruiter.GENERIC and not study.completion_url,
            "No completion URL is set, so participants are shown only their code.",
        ),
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


@needs(ADMIN)
@require_POST
def blind_check(request: HttpRequest, study_id: int) -> HttpResponse:
    from collector.balance.blind_check import open_blind_check

    study = get_object_or_404(Study, pk=study_id, kind=Study.Kind.CONTRASTIVE)
    check = open_blind_check(study, pairs=number_in(request.POST.get("pairs"), 150))
    messages.success(request, "The blind check is open. Send its link to people who have not taken part before.")
    return redirect("admin:study", check.pk)
