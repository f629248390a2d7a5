"""Fields and helpers with which console views parse a request."""

from typing import Any

from django import forms

from collector.core.errors import InputError

LARGEST_ID = 2**31 - 1


def cleaned(form: forms.Form) -> dict[str, Any]:
    """Return the form's cleaned data, or raise InputError with its fields' messages."""
    if form.is_valid():
        return form.cleaned_data
    messages = [str(message) for errors in form.errors.values() for message in errors]
    raise InputError(" ".join(dict.fromkeys(messages)))


class Id(forms.IntegerField):
    """A row's id, within the range of the database's integers."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)
