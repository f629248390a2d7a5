"""Studies: their list, each one's progress, and opening, pausing and closing them."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation_ui.console import live, study_charts
from annotation_ui.console.forms import cleaned, valid_fields
from annotation_ui.console.posting import report, send_back
from annotation_ui.console.site import ADMIN, needs, page
from annotation_ui.console.study_files import UploadForm
from collector.balance.freshness import computed_at, forecast_report, study_report
from collector.collecting.kinds import kind_of
from collector.collecting.language_notes import votes_note
from collector.collecting.leases import people_active
from collector.collecting.studies import settings_version
from collector.core.errors import InputError
from collector.crowd.launch import study_warnings
from collector.crowd.recruiters import ids_that_came, participant_link
from collector.crowd.study_state import set_state
from collector.models import Painting, Report, Study, Visit


class StateForm(forms.Form):
    state = forms.TypedChoiceField(
        choices=Study.State.choices,
        coerce=Study.State,
        error_messages=dict.fromkeys(["required", "invalid_choice"], "A study can be opened, paused or closed."),
    )
    seen = forms.CharField(required=False, empty_value=None)
    seen_settings = forms.CharField(required=False, empty_value=None)


class BlindCheckForm(forms.Form):
    pairs = forms.IntegerField()
    seen_checks = forms.IntegerField()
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
        live=live.state(computed_at()),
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
    )


def _contrastive_context(study: Study, figures: dict[str, Any]) -> dict[str, Any]:
    from collector.balance.forecast import from_here, still_needed

    chosen = Painting.objects.in_bulk([0, *(pk for pk, _ in figures["most_chosen"])])
    context = {
        "charts": study_charts.choices(figures) if figures["paintings_chosen"] else [],
        "most_chosen": [(chosen[pk], count) for pk, count in figures["most_chosen"]],
        "checks": with_figures(study.blind_checks.order_by("-pk")),
    }
    forecast = Report.objects.filter(name=forecast_report(study.pk)).first()
    if forecast and study.state != Study.State.CLOSED:
        curve = from_here(forecast.data["curve"], figures["bias"])
        context |= {"forecast": study_charts.forecast(study, curve), "needed": still_needed(study, figures, curve)}
    return context


@needs(ADMIN)
@require_POST
def change_state(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    given = cleaned(StateForm(request.POST))
    changed = set_state(study, given["state"], seen=given["seen"], seen_settings=given["seen_settings"])
    report(request, changed, f"The study is {study.state}.", f"The study was {study.state} already.")
    return redirect("admin:study", study.pk)


@needs(ADMIN)
def blind_check(request: HttpRequest, study_id: int) -> HttpResponse:
    """Shows what a check would cost, and opens it when that page is sent."""
    from collector.balance.blind_check import estimate, open_blind_check

    study = get_object_or_404(Study, pk=study_id, shows_neighbours=True)
    posted = request.method == "POST"
    form = BlindCheckForm({"pairs": "150"} | (request.POST if posted else request.GET).dict())
    given = valid_fields(form)
    pairs = given.get("pairs", 0)  # which is refused, with the range
    try:
        if not posted:
            context: dict[str, Any] = {
                "estimate": estimate(study, pairs),
                "checks": study.blind_checks.order_by("pk"),
                "settings_version": settings_version(study),
            }
            return page(request, "blind_check", f"A blind check of {study}", study=study, **context)
        check = open_blind_check(
            study, pairs=pairs, seen=given.get("seen_checks", 0), seen_settings=given.get("seen_settings")
        )
    except InputError as error:
        return send_back(
            request, str(error), to=reverse("admin:study", args=[study.pk]), typed={"pairs": [form.data["pairs"]]}
        )
    messages.success(request, "The blind check is open. Send its link to people who have not taken part before.")
    return redirect("admin:study", check.pk)
