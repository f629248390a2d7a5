"""What a blind check would detect and cost, and opening one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from annotation_ui.console.forms import valid_fields
from annotation_ui.console.posting import send_back
from annotation_ui.console.site import ADMIN, needs, page
from collector.collecting.studies import settings_version
from collector.core.errors import InputError
from collector.models import Study


class BlindCheckForm(forms.Form):
    pairs = forms.IntegerField()
    points = forms.FloatField()
    seen_checks = forms.IntegerField()
    seen_settings = forms.CharField(required=False, empty_value=None)


@needs(ADMIN)
def blind_check(request: HttpRequest, study_id: int) -> HttpResponse:
    """Shows the check for a gap in points, or for a number of pairs. Sending that page opens it."""
    from collector.balance.blind_check import estimate, open_blind_check, pairs_needed

    study = get_object_or_404(Study, pk=study_id, shows_neighbours=True)
    posted = request.method == "POST"
    form = BlindCheckForm({"pairs": "150"} | (request.POST if posted else request.GET).dict())
    given = valid_fields(form)
    pairs, points = given.get("pairs", 0), given.get("points", 0)  # which are refused, with their range
    asked = "points" if "points" in form.data else "pairs"
    try:
        if not posted:
            context: dict[str, Any] = {
                "estimate": pairs_needed(study, points / 100) if asked == "points" else estimate(study, pairs),
                "points": points,
                "checks": study.blind_checks.order_by("pk"),
                "settings_version": settings_version(study),
            }
            return page(request, "blind_check", f"A blind check of {study}", study=study, **context)
        check = open_blind_check(
            study, pairs=pairs, seen=given.get("seen_checks", 0), seen_settings=given.get("seen_settings")
        )
    except InputError as error:
        to = reverse("admin:study", args=[study.pk])
        return send_back(request, str(error), to=to, typed={asked: [form.data[asked]]})
    messages.success(request, "The blind check is open. Send its link to people who have not taken part before.")
    return redirect("admin:study", check.pk)
