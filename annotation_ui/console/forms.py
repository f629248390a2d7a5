"""Fields and helpers with which console views parse a request."""

from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest

from collector.core.errors import InputError

LARGEST_ID = 2**31 - 1


def cleaned(form: forms.Form) -> dict[str, Any]:
    """Return the form's cleaned data, or raise InputError with its fields' messages."""
    if form.is_valid():
        return form.cleaned_data
    messages = [str(message) for errors in form.errors.values() for message in errors]
    raise InputError(" ".join(dict.fromkeys(messages)))


def valid_fields(form: forms.Form) -> dict[str, Any]:
    """Return the cleaned data without the invalid fields, for a page that ignores a mistyped part of its address."""
    form.full_clean()
    return form.cleaned_data


class Id(forms.IntegerField):
    """A row's id, within the range of the database's integers."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


class Ids(forms.Field):
    """The ids in a group of tick boxes."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int]:
        return [Id().clean(each) for each in value or []]


class Text(forms.CharField):
    """Optional text. NUL characters, which PostgreSQL cannot store, are dropped."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def to_python(self, value: str | None) -> str | None:
        return super().to_python(value and value.replace("\0", ""))


class PageForm(forms.Form):
    page = forms.IntegerField(required=False)


def page_of(rows: QuerySet[Any], request: HttpRequest, *, size: int) -> Page[Any]:
    """Return the page of rows that the address asks for, or the first."""
    return Paginator(rows, size).get_page(valid_fields(PageForm(request.GET)).get("page"))
