"""The dataset's labels and subject, and the languages of the participant's pages."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import cleaned
from annotation_ui.console.posting import report, send_back
from annotation_ui.console.site import ADMIN, needs, page
from annotation_ui.console.study_files import attachment
from collector.core.errors import InputError
from collector.core.settings_files import as_toml, read_toml
from collector.imports import uploads
from collector.labels import configuring
from collector.labels.dataset_file import current_settings, preset_entries
from collector.labels.presets import PRESETS
from collector.labels.setup import current_setup
from collector.languages.codes import checked_tag


class DatasetForm(forms.Form):
    subject = forms.ChoiceField(
        label="The pages call a picture", choices=[("painting", "A painting"), ("image", "An image")]
    )
    preset = forms.ChoiceField(
        label="Labels",
        required=False,
        choices=[("", "Keep them")]
        + [(name, f"{name}: {', '.join(entry['key'] for entry in entries)}") for name, entries in PRESETS.items()],
    )
    file = forms.FileField(label="Or a TOML file with labels of your own", required=False)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("preset") and self.cleaned_data.get("file"):
            raise forms.ValidationError("Choose either a label set or a file.")


class LanguageForm(forms.Form):
    language = forms.CharField(
        label="A language tag, such as yo or pt-BR", error_messages={"required": "Name the language."}
    )


class StringsForm(LanguageForm):
    file = forms.FileField(
        label="The translated file: UTF-8 CSV, or Excel", error_messages={"required": "Choose the file."}
    )


@needs(ADMIN)
def setup_page(request: HttpRequest) -> HttpResponse:
    from collector.labels.translations import describe_state, state_of

    setup = current_setup()
    return page(
        request,
        "setup",
        "Setup",
        labels=setup.labels,
        fixed_because=configuring.why_labels_are_fixed(),
        languages=[(state := state_of(tag)) | {"words": describe_state(state)} for tag in setup.languages],
        forms={
            "dataset": DatasetForm(initial={"subject": setup.subject, "seen": configuring.version()}, auto_id=False),
            "language": LanguageForm(auto_id=False),
            "strings": StringsForm(auto_id=False),
        },
    )


@needs(ADMIN)
@require_POST
def configure(request: HttpRequest) -> HttpResponse:
    given = cleaned(DatasetForm(request.POST, request.FILES))
    settings, file = {"subject": given["subject"]}, given["file"]
    if file:
        settings |= read_toml(file, file.name)
    elif given["preset"]:
        settings["labels"] = preset_entries(given["preset"])
    changed = configuring.configure(settings, file_name=file.name if file else "", seen=given["seen"] or None)
    report(request, changed, "The labels and the subject are saved.", "Nothing changed.")
    return redirect("admin:setup")


@needs(ADMIN)
def dataset_file(request: HttpRequest) -> HttpResponse:
    return attachment(as_toml(current_settings()), "dataset.toml", "application/toml")


@needs(ADMIN)
def download_strings(request: HttpRequest) -> HttpResponse:
    from collector.labels.translations import strings_file

    try:
        language = checked_tag(cleaned(LanguageForm(request.GET))["language"])
    except InputError as error:
        return send_back(request, str(error), to=reverse("admin:setup"), typed={})
    return attachment(strings_file(language), f"strings-{language}.csv", "text/csv")


@needs(ADMIN)
@require_POST
def load_strings(request: HttpRequest) -> HttpResponse:
    from collector.labels import translations

    given = cleaned(StringsForm(request.POST, request.FILES))
    with uploads.local_copy(uploads.keep(given["file"])) as path:
        state = translations.load_strings(given["language"], path)
    words = f"{state['name']}: {translations.describe_state(state)}."
    report(request, state["changed"], words, words)
    return redirect("admin:setup")
