"""A study's plan, choosing a budget from it, and its draft at the recruiter."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotation_ui.console import study_charts
from annotation_ui.console.forms import cleaned, valid_fields
from annotation_ui.console.site import ADMIN, needs
from collector.balance.stored_forecasts import latest_forecast
from collector.collecting.study_changes import change_from_settings
from collector.crowd.recruiter_drafts import MOST_MINUTES, MOST_PLACES, Outcome, send_draft
from collector.crowd.recruiters import recruiter_for
from collector.crowd.recruiting import standing_at_recruiter
from collector.models import Study


class TargetForm(forms.Form):
    target = forms.FloatField(min_value=0, max_value=1, required=False)


class ChoiceForm(forms.Form):
    task_budget = forms.IntegerField(required=False)
    balance_target = forms.FloatField(required=False)
    pay = forms.CharField(required=False, empty_value=None)
    seen_settings = forms.CharField()


class DraftForm(forms.Form):
    places = forms.IntegerField(min_value=1, max_value=MOST_PLACES)
    minutes = forms.IntegerField(min_value=1, max_value=MOST_MINUTES)
    seen_draft = forms.CharField()
    seen_settings = forms.CharField()


def plan_context(request: HttpRequest, study: Study, figures: dict[str, Any]) -> dict[str, Any]:
    from collector.balance.plan import plan_of

    recruiter = recruiter_for(study)
    context: dict[str, Any] = {}
    if recruiter.takes_drafts and recruiter.can_sync():
        context["remote"] = standing_at_recruiter(study)
    if study.state == Study.State.CLOSED:
        return context
    forecast, _ = latest_forecast(study)
    if forecast is None or forecast.problem:
        return context | {"plan_problem": forecast and forecast.problem}
    form = TargetForm(request.GET)
    plan = plan_of(study, forecast, now=figures, target=valid_fields(form).get("target"))
    chart = study_charts.budgets(plan) if len(plan["curve"]) > 1 else None
    return context | {"plan": plan, "plan_chart": chart, "wrong_target": bool(form.errors)}


@needs(ADMIN)
@require_POST
def choose(request: HttpRequest, study_id: int) -> HttpResponse:
    """Take a budget, a target or the proposed pay from the plan into the settings."""
    study, given = get_object_or_404(Study, pk=study_id), cleaned(ChoiceForm(request.POST))
    seen = given.pop("seen_settings")
    chosen = {key: value for key, value in given.items() if value is not None}
    change_from_settings(study, chosen, seen=seen)
    said = {
        "task_budget": f"The budget is {study.task_budget or 0:,} tasks.",
        "balance_target": f"The balance target is {study.balance_target}.",
        "pay": f"A visit pays {study.pay} {study.currency}.",
    }
    messages.success(request, " ".join(said[key] for key in chosen) or "Nothing was chosen.")
    return redirect("admin:study", study.pk)


@needs(ADMIN)
@require_POST
def draft_at_recruiter(request: HttpRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    outcome, name = send_draft(study, **cleaned(DraftForm(request.POST))), study.get_recruiter_display()
    if outcome is Outcome.UNCHANGED:
        messages.info(request, f"{name} has this draft already, so no other was made.")
    else:
        messages.success(request, f"The draft at {name} is {outcome}. Check it there before you publish it.")
    return redirect("admin:study", study.pk)
