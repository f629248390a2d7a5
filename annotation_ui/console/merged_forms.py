"""Model forms that save only what their user changed, and name what somebody else changed differently."""

import json
from contextlib import nullcontext
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import BooleanField
from django.forms.utils import pretty_name
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import Truncator
from unfold.admin import ModelAdmin

from annotation_ui.console.posting import take_typed
from collector.core.database import Affects, writing
from collector.core.edits import own_changes, version_of


def _as_sent(value: Any) -> list[str]:
    """A field's value as a browser sends it."""
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each is not None]


def _version(value: Any) -> str:
    return version_of(sorted(filter(None, (each.replace("\r\n", "\n").strip() for each in _as_sent(value)))))


class MergedForm(forms.ModelForm):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.conflicts: list[tuple[str | None, str]] = []
        if not self.instance.pk:
            return
        for field in self.fields.values():
            # After Back, a browser would put old values beside the new `seen`, and they would count as changes.
            field.widget.attrs["autocomplete"] = "off"
        current = {
            name: field.prepare_value(self.get_initial_for_field(field, name))
            for name, field in self.fields.items()
            if name != "seen" and not field.disabled
        }
        self.initial["seen"] = json.dumps({name: _version(value) for name, value in current.items()})
        if self.is_bound:
            self._merge(current)

    def _merge(self, current: dict[str, Any]) -> None:
        """Gives each field that the user left alone its current value, for validation and for showing it again."""
        data: Any = self.data.copy()  # type: ignore[attr-defined]
        try:
            seen = dict(json.loads(data.get("seen", "")))
        except TypeError, ValueError:
            seen = {}
        sent = {name: _version(self[name].data) for name in current}
        changed, conflicts = own_changes(sent, seen, json.loads(self.initial["seen"]))
        for name in current.keys() - {*changed, *conflicts}:
            data.setlist(name, _as_sent(current[name]))
        for name in conflicts:
            theirs = Truncator(", ".join(_as_sent(getattr(self.instance, name, current[name])))).chars(500)
            how = f"changed this to “{theirs}”" if theirs else "emptied this"
            self.conflicts.append((name, f"Since you opened this page, somebody {how}. Save again to overwrite it."))
        tick_boxes = [
            each.name for each in self.instance._meta.fields if isinstance(each, BooleanField) and not each.null
        ]
        for name in sorted(seen.keys() - current.keys()):
            # A tick box is sent only when it is ticked.
            if _version(name in data if name in tick_boxes else data.getlist(name)) != seen[name]:
                locked = f"“{pretty_name(name)}” has been locked since you opened this page."
                self.conflicts.append((None, f"{locked} Save again to make your other changes."))
        data["seen"] = self.initial["seen"]
        self.data = data

    def clean(self) -> dict[str, Any] | None:
        for name, message in self.conflicts:
            self.add_error(name, message)
        return super().clean()


class MergedAdmin(ModelAdmin):
    change_form_before_template = "console/parts/seen.html"

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        # Django's own transaction would not queue for SQLite's write lock, and so could starve in a crowd.
        with writing(Affects.NOTHING) if request.method == "POST" else nullcontext():
            return super().changeform_view(request, *args, **options)

    def get_form(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        form = super().get_form(request, obj, **options)
        return partial(form, typed) if (typed := take_typed(request)) else form

    def save_form(self, request: HttpRequest, form: forms.ModelForm, change: bool) -> Any:
        saved = super().save_form(request, form, change)
        saved.was_edited = form.has_changed()
        return saved

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        if obj.was_edited:
            return super().response_change(request, obj)
        messages.info(request, "There was nothing new to save.")
        return redirect(request.path)
