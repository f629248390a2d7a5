"""Reads what a participant's forms post. The pages draw their own fields, and the domain judges an answer."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.validators import MaxLengthValidator
from django.http import QueryDict

from collector.collecting.kinds.base import Question
from collector.collecting.scales import column_of
from collector.crowd.visits import MAX_REPLY_CHARACTERS
from collector.models import Study


class Text(forms.Field):
    """Optional text, as it was typed. Django's CharField would refuse all of it for one NUL character."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def to_python(self, value: Any) -> str:
        return (value or "").replace("\r\n", "\n")


# Shared by all requests, since Django would copy declared fields for each.
TEXT = Text()
ANSWER_FIELDS = dict.fromkeys(["choice", "emotion", "utterance", "exit"], TEXT)
UPSETTING = forms.Field(required=False, widget=forms.MultipleHiddenInput)
PASTED = forms.IntegerField(required=False, min_value=0, max_value=4)  # a wrong value is left out


class AnswerForm(forms.Form):
    def __init__(self, data: QueryDict, study: Study) -> None:
        super().__init__(data)
        self.scale_keys = [scale["key"] for scale in study.scales]
        scales = {column_of(key): TEXT for key in self.scale_keys}
        self.fields = {**ANSWER_FIELDS, **scales, "upsetting": UPSETTING, "pasted": PASTED}
        self.full_clean()

    @property
    def answer_values(self) -> dict[str, Any]:
        """The keywords of `check_answer`."""
        values = {name: self.cleaned_data[name] for name in (*ANSWER_FIELDS, "upsetting")}
        return values | {"ratings": {key: self.cleaned_data[column_of(key)] for key in self.scale_keys}}


class ChecksForm(forms.Form):
    def __init__(self, data: QueryDict, questions: Iterable[Question]) -> None:
        super().__init__(data)
        self.fields = {question.name: forms.ChoiceField(choices=question.choices) for question in questions}


class RepliesForm(forms.Form):
    def __init__(self, data: QueryDict, count: int) -> None:
        super().__init__(data)
        longest = MaxLengthValidator(MAX_REPLY_CHARACTERS)
        self.fields = {f"reply-{number}": Text(validators=[longest]) for number in range(count)}
