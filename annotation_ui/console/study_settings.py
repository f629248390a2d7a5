"""The form for a study's settings."""

import re
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import linebreaksbr
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget

from annotation_ui.console.merged_forms import MergedAdmin, MergedForm
from annotation_ui.console.study_fields import TEXT_HELP, ScaleLines, WhereLines, WordList, text_field_name, text_fields
from collector.collecting.kinds import kinds_to_choose_from
from collector.collecting.studies import LOCKED_ONCE_OPEN, change_settings, delete_draft
from collector.collecting.study_schema import SECTIONS, settings_problems
from collector.core.database import exclusive
from collector.labels.setup import current_setup
from collector.languages.codes import own_name
from collector.models import Painting, Study

SHOWN_WHEN_LOCKED = {key: f"locked_{key}" for key in ("styles", "where", "votes_from", "scales")}  # not as JSON


def style_choices() -> list[tuple[str, str]]:
    styles = Painting.objects.order_by("art_style").values_list("art_style", flat=True).distinct()
    return [(style, style) for style in styles]


def languages_for(study: Study | None) -> list[str]:
    """The study's own first, since participants get its first language when they ask for none of them."""
    own = [*study.languages, *study.texts] if study else []
    return list(dict.fromkeys([*own, *current_setup().languages]))


def fields_for(study: Study | None) -> dict[str, forms.Field]:
    """The fields that depend on the study, or on the installation's languages."""
    languages = languages_for(study)
    return text_fields(study, languages) | {
        "languages": forms.MultipleChoiceField(
            choices=[(tag, f"{own_name(tag)} ({tag})") for tag in languages],
            initial=["en"],
            widget=UnfoldAdminCheckboxSelectMultipleWidget,
            help_text="Participants choose. The built-in translations are model-translated. Add others in Setup.",
        ),
        "where": WhereLines(
            study and study.where,
            label="Metadata",
            help_text="Anchors come only from pictures with these values. One a line, such as “country = Peru”.",
        ),
        "scales": ScaleLines(
            study,
            label="Rating scales",
            help_text="One a line, such as “arousal | 1 | 7”. Valence, arousal and intensity have built-in words. "
            "For others, write “key | 1 | 5 | Question | Low end | High end”, in the study's first language.",
        ),
    }


class StudyForm(MergedForm):
    kind = forms.ChoiceField(
        initial="contrastive",
        choices=lambda: [(name, kind.title) for name, kind in kinds_to_choose_from().items()],
        widget=UnfoldAdminSelectWidget,
    )
    recruiter_study_ids = WordList(
        label="Study ids at the recruiter",
        required=False,
        help_text="Separated by commas. Links for any other study are refused. Leave empty to admit any.",
    )
    votes_from = WordList(
        required=False,
        help_text="The languages whose votes give its anchors and balance, such as “en, fr” or “all”. Leave empty "
        "for the study's own.",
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

    def clean_languages(self) -> list[str]:
        if isinstance(scales := self.fields.get("scales"), ScaleLines) and not self.instance.pk:
            scales.language = self.cleaned_data["languages"][0]
        return self.cleaned_data["languages"]

    def clean_per_anchor(self) -> int:
        wanted = self.cleaned_data["per_anchor"]
        if self.instance.state != Study.State.DRAFT and wanted < self.instance.per_anchor:
            raise forms.ValidationError("This can only rise once the study has opened.")
        return wanted

    class Meta:
        help_texts = {"tag": "Anchors come only from pictures with this tag."}

    class Media:
        js = ["console/study_form.js"]

    def _post_clean(self) -> None:
        study, offered = self.instance, languages_for(self.instance)
        super()._post_clean()  # type: ignore[misc]
        if self.errors:
            return
        study.texts = {
            language: {name: self.cleaned_data.get(text_field_name(language, name)) for name in TEXT_HELP}
            for language in offered
            if text_field_name(language, "title") in self.fields
        }
        for place, problem in settings_problems(study).items():
            key = re.split(r"[.\[]", place)[0]
            if field := next((name for name in (place.partition("[")[0], key) if name in self.fields), None):
                self.add_error(field, problem if field == place else f"{place}: {problem}")
            else:
                self.add_error(None, f"{place}: {problem}")


def _unless_opening(request: HttpRequest) -> AbstractContextManager[None]:
    """Keep a draft as it is while its anchors are being worked out. This lock comes before any transaction."""
    return exclusive("opening") if request.method == "POST" else nullcontext()


class StudyAdmin(MergedAdmin):
    warn_unsaved_form = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        studies = super().get_queryset(request)
        # All texts are one column, so two people's changes to different ones must be merged one after the other.
        is_saving = request.method == "POST" and connection.in_atomic_block
        return studies.select_for_update(no_key=True) if is_saving else studies

    def get_form(self, request: HttpRequest, obj: Study | None = None, **options: Any) -> Any:
        locked = self.get_readonly_fields(request, obj)
        fields = {name: field for name, field in fields_for(obj).items() if name not in locked}
        form = type("StudyForm", (StudyForm,), fields | dict.fromkeys(locked))
        return super().get_form(request, obj, **options | {"form": form})

    def get_readonly_fields(self, request: HttpRequest, obj: Study | None = None) -> tuple[str, ...]:
        return (*LOCKED_ONCE_OPEN, *SHOWN_WHEN_LOCKED.values()) if obj and obj.state != Study.State.DRAFT else ()

    def get_fieldsets(self, request: HttpRequest, obj: Study | None = None) -> list[tuple[str, Any]]:
        shown_as = SHOWN_WHEN_LOCKED if self.get_readonly_fields(request, obj) else {}
        fieldsets: list[tuple[str, Any]] = []
        for heading, keys in SECTIONS.items():
            if keys == ["texts"]:
                fieldsets += [
                    (f"Texts in {own_name(tag)}", {"fields": [text_field_name(tag, name) for name in TEXT_HELP]})
                    for tag in languages_for(obj)
                ]
            else:
                fieldsets.append((heading, {"fields": [shown_as.get(key, key) for key in keys]}))
        fieldsets[0][1]["fields"].insert(0, "slug")
        return fieldsets

    @admin.display(description="Styles")
    def locked_styles(self, study: Study) -> str:
        return ", ".join(study.styles) or "All"

    @admin.display(description="Metadata")
    def locked_where(self, study: Study) -> str:
        return linebreaksbr(WhereLines().prepare_value(study.where) or "Any")

    @admin.display(description="Votes from")
    def locked_votes_from(self, study: Study) -> str:
        return ", ".join(study.vote_languages) or "All languages"

    @admin.display(description="Rating scales")
    def locked_scales(self, study: Study) -> str:
        return linebreaksbr(ScaleLines(study).prepare_value(study.scales) or "None")

    def has_delete_permission(self, request: HttpRequest, obj: Study | None = None) -> bool:
        return bool(obj and obj.state == Study.State.DRAFT and super().has_delete_permission(request, obj))

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        with _unless_opening(request):
            return super().changeform_view(request, *args, **options)

    def delete_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        with _unless_opening(request):
            return super().delete_view(request, *args, **options)

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        delete_draft(obj)

    def save_model(self, request: HttpRequest, obj: Study, form: StudyForm, change: bool) -> None:
        if change:
            # Only what the form changed: the row also holds counters that participants move.
            keys = {name.partition(".")[0] for name in form.changed_data} - {"seen"}
            change_settings(obj, {key: getattr(obj, key) for key in keys})
        else:
            obj.save()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:studies")

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:study", obj.pk)

    response_post_save_change = response_post_save_add
