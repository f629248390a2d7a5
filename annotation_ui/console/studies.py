"""Studies: their list, each one's progress, and opening, pausing and closing them."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation_ui.console import live, study_charts
from annotation_ui.console.forms import cleaned
from annotation_ui.console.posting import report
from annotation_ui.console.site import ADMIN, needs, page
from annotation_ui.console.study_files import UploadForm
from annotation_ui.console.study_plan import plan_context
from collector.balance.freshness import computed_at, study_report
from collector.balance.stored_forecasts import latest_forecast
from collector.collecting.kinds import kind_of
from collector.collecting.language_notes import votes_note
from collector.collecting.leases import people_active
from collector.collecting.studies import settings_version
from collector.core import jobs
from collector.core.edits import version_of
from collector.crowd.launch import study_warnings
from collector.crowd.recruiters import ids_that_came, participant_link
from collector.crowd.study_state import set_state
from collector.models import Painting, Recruiting, Report, Study, Visit


class StateForm(forms.Form):
    state = forms.TypedChoiceField(
        choices=Study.State.choices,
        coerce=Study.State,
        error_messages=dict.fromkeys(["required", "invalid_choice"], "A study can be opened, paused or closed."),
    )
    seen = forms.CharField(required=False, empty_value=None)
    seen_settings = forms.CharField(required=False, empty_value=None)


def with_figures(studies: Iterable[Study]) -> list[tuple[Study, dict[str, Any]]]:
    studies = list(studies)
    names = [study_report(study.pk) for study in studies]
    reports = dict(Report.objects.filter(name__in=["", *names]).values_list("name", "data"))
    return [(study, reports.get(name, {})) for study, name in zip(studies, names, strict=True)]


@needs(ADMIN)
def study_list(request: HttpRequest) -> HttpResponse:
    studies = with_figures(Study.objects.order_by("-pk"))
    return page(
        request, "studies", "Studies", studies=studies, form=UploadForm(auto_id=False), live=live.state(computed_at())
    )


@needs(ADMIN)
def study_page(request: HttpRequest, study_id: int) -> HttpResponse:
    following = _live(get_object_or_404(Study, pk=study_id))  # first, so that no change goes unnoticed
    [(study, figures)] = with_figures([get_object_or_404(Study, pk=study_id)])
    context: dict[str, Any] = {}
    if study.shows_neighbours and figures:
        context = _contrastive_context(study, figures)
    elif study.checks_study_id:
        context = {"checks": [(study, figures)]}
    return page(
        request,
        "study",
        study.slug,
        study=study,
        figures=figures,
        live=following,
        link=participant_link(study),
        active=people_active(study),
        kind=kind_of(study),
        votes_note=votes_note(study),
        has_questions=any(texts.get("questions") for texts in study.texts.values()),
        warnings=study_warnings(study),
        settings_version=settings_version(study),
        trials=study.visits.filter(trial=Visit.Trial.HELD).count() if study.recruited else 0,
        came=ids_that_came(study) if study.recruited else [],
        **context,
        **plan_context(request, study, figures),
    )


def _contrastive_context(study: Study, figures: dict[str, Any]) -> dict[str, Any]:
    chosen = Painting.objects.in_bulk([0, *(pk for pk, _ in figures["most_chosen"])])
    return {
        "charts": study_charts.choices(figures) if figures["paintings_chosen"] else [],
        "most_chosen": [(chosen[pk], count) for pk, count in figures["most_chosen"]],
        "checks": with_figures(study.blind_checks.order_by("-pk")),
    }


def _live(study: Study) -> dict[str, Any]:
    """When an open page must load again: for new figures, a new forecast, or news from the recruiter."""
    forecast = latest_forecast(study)[0] if study.state != Study.State.CLOSED else None
    at_recruiter = list(Recruiting.objects.filter(study=study).values_list("handled", "states", "terms", "error"))
    state = live.state(computed_at())
    return state | {"version": version_of(str([state["version"], forecast and forecast.as_of, at_recruiter]))}


@needs(ADMIN)
def poll(request: HttpRequest, study_id: int) -> JsonResponse:
    return JsonResponse(_live(get_object_or_404(Study, pk=study_id)) | {"silent": bool(jobs.silent_lanes())})


@needs(ADMIN)
@require_POST
def change_state(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    given = cleaned(StateForm(request.POST))
    changed = set_state(study, given["state"], seen=given["seen"], seen_settings=given["seen_settings"])
    report(request, changed, f"The study is {study.state}.", f"The study was {study.state} already.")
    return redirect("admin:study", study.pk)
