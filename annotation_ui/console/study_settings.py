"""The form for a study's settings."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from annotation_ui.console.merged_forms import MergedAdmin, MergedForm
from collector.collecting.studies import LOCKED_ONCE_OPEN, change_settings, settings_problems
from collector.models import Painting, Study

SECTIONS = {
    "Basics": ["slug", "title", "kind", "tasks_per_visit", "task_budget", "pay", "currency", "languages"],
    "Anchors": [
        "per_anchor",
        "styles",
        "tag",
        "min_first_impressions",
        "order",
        "candidates",
        "balance_target",
        "stop_at_target",
    ],
    "Texts": ["instructions", "consent_text", "content_notice", "questions", "debrief"],
    "Quality": [
        "min_words",
        "max_characters",
        "checks",
        "allow_returning",
        "lease_minutes",
        "joins_per_address",
    ],
    "Recruiter": ["recruiter", "recruiter_study_ids", "completion_code", "declined_code", "failed_check_code"],
    "Prolific": ["signed_links", "workspace_id"],
    "Generic recruiter": ["id_parameter", "study_parameter", "completion_url", "early_exit_url"],
}


def style_choices() -> list[tuple[str, str]]:
    styles = Painting.objects.order_by("art_style").values_list("art_style", flat=True).distinct()
    return [(style, style) for style in styles]


class IdList(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(dict.fromkeys((value or "").replace(",", " ").split()))


class StudyForm(MergedForm):
    recruiter_study_ids = IdList(
        label="Study ids at the recruiter",
        required=False,
        widget=UnfoldAdminTextInputWidget,
        help_text="Separated by commas. Links for any other study are refused. Leave empty to admit any.",
    )
    languages = forms.MultipleChoiceField(
        choices=settings.LANGUAGES,
        initial=["en"],
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Participants choose, and each answer records which. Spanish and Arabic are model-translated.",
    )
    styles = forms.MultipleChoiceField(
        choices=style_choices,
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
        help_text="Anchors come only from these. Tick none for all.",
    )
    checks = forms.NullBooleanField(
        label="Comprehension and attention checks",
        widget=UnfoldAdminSelectWidget(
            choices=[(None, "On for paid recruiters, off for the plain link"), (True, "On"), (False, "Off")]
        ),
    )

    def clean_per_anchor(self) -> int:
        wanted = self.cleaned_data["per_anchor"]
        if self.instance.state != Study.State.DRAFT and wanted < self.instance.per_anchor:
            raise forms.ValidationError("This can only rise once the study has opened.")
        return wanted

    def _post_clean(self) -> None:
        super()._post_clean()  # type: ignore[misc]
        if not self.errors:
            for field, problem in settings_problems(self.instance).items():
                self.add_error(field if field in self.fields else None, problem)


class StudyAdmin(MergedAdmin):
    form = StudyForm
    warn_unsaved_form = True

    def get_readonly_fields(self, request: HttpRequest, obj: Study | None = None) -> tuple[str, ...]:
        return (*LOCKED_ONCE_OPEN, "chosen_styles") if obj and obj.state != Study.State.DRAFT else ()

    def get_fieldsets(self, request: HttpRequest, obj: Study | None = None) -> list[tuple[str, Any]]:
        # A locked list would show as JSON.
        shown_as = {"styles": "chosen_styles"} if self.get_readonly_fields(request, obj) else {}
        return [(name, {"fields": [shown_as.get(each, each) for each in fields]}) for name, fields in SECTIONS.items()]

    @admin.display(description="Styles")
    def chosen_styles(self, study: Study) -> str:
        return ", ".join(study.styles) or "All"

    def has_delete_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        return bool(obj and obj.state == Study.State.DRAFT and super().has_delete_permission(request, obj))

    def save_model(self, request: HttpRequest, obj: Study, form: StudyForm, change: bool) -> None:
        if change:
            # Only what the form changed: the row also holds counters that participants move.
            change_settings(obj, {name: getattr(obj, name) for name in form.changed_data})
        else:
            obj.save()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:studies")

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:study", obj.pk)

    response_post_save_change = response_post_save_add
