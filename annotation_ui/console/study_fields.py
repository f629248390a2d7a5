"""Form fields for the settings of a study that are lists or tables. The study's schema judges what they give."""

from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from collector.collecting.scales import PARTS
from collector.models import Study

MARKDOWN = "Markdown. Leave it empty for the built-in text."
TEXT_HELP = {
    "title": "Leave it empty for the title above.",
    "consent": f"{MARKDOWN} If one language has a consent text of your own, each must.",
    "content_notice": MARKDOWN,
    "instructions": MARKDOWN,
    "examples": "Markdown. It takes the place of the tutorial's built-in example.",
    "questions": "Asked after the tasks, one a line. For fixed choices, write “How often? | Never | Yearly”.",
    "debrief": MARKDOWN,
}


class WordList(forms.CharField):
    widget = UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return list(dict.fromkeys((value or "").replace(",", " ").split()))


def _lines(text: str | None) -> list[str]:
    return [line.strip() for line in (text or "").splitlines() if line.strip()]


class Lines(forms.Field):
    """A list, with an entry on each line."""

    def __init__(self, held: Any = None, **options: Any) -> None:
        """`held` is the stored value. It stays if its lines do, since a study file can say more than lines can."""
        widget = UnfoldAdminTextareaWidget(attrs={"rows": 3, "dir": "auto"})
        super().__init__(required=False, widget=widget, **options)
        self.held, self.held_lines = held, _lines(self.prepare_value(held))

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else "\n".join(self.as_lines(value))

    def to_python(self, value: Any) -> Any:
        return self.held if self.held and _lines(value) == self.held_lines else self.from_lines(_lines(value))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return _lines(data) != self.held_lines

    def as_lines(self, value: Any) -> list[str]:
        return value

    def from_lines(self, lines: list[str]) -> Any:
        return lines


class WhereLines(Lines):
    def as_lines(self, value: dict[str, list[str]]) -> list[str]:
        return [f"{column} = {each}" for column, values in value.items() for each in values]

    def from_lines(self, lines: list[str]) -> dict[str, list[str]]:
        where: dict[str, list[str]] = {}
        for line in lines:
            column, _, value = (part.strip() for part in line.partition("="))
            if not (column and value):
                raise forms.ValidationError("Write each line as “column = value”.")
            where.setdefault(column, []).append(value)
        return where


class ScaleLines(Lines):
    """A line shows a scale's words in one language. Those in others, from a study file, are kept."""

    def __init__(self, study: Study | None = None, **options: Any) -> None:
        self.language = study.languages[0] if study else "en"
        super().__init__(study.scales if study else [], **options)

    def as_lines(self, value: list[dict[str, Any]]) -> list[str]:
        words = ([scale.get(part, {}).get(self.language, "") for part in PARTS] for scale in value)
        return [
            " | ".join([scale["key"], str(scale["low"]), str(scale["high"]), *own]).rstrip(" |")
            for scale, own in zip(value, words, strict=True)
        ]

    def from_lines(self, lines: list[str]) -> list[dict[str, Any]]:
        return [self._scale(*(part.strip() for part in line.split("|"))) for line in lines]

    def _scale(self, key: str, low: str = "1", high: str = "7", *words: str) -> dict[str, Any]:
        whole = forms.IntegerField(error_messages=dict.fromkeys(["invalid", "required"], "Write “arousal | 1 | 7”."))
        if len(words) > len(PARTS):
            raise forms.ValidationError("A line has at most a key, two numbers, a question and the names of two ends.")
        scale = {"key": key, "low": whole.clean(low), "high": whole.clean(high)}
        held: dict[str, Any] = next((each for each in self.held if each["key"] == key), {})
        for part, text in zip(PARTS, [*words, "", "", ""], strict=False):
            by_language = held.get(part, {}) | {self.language: text}
            if kept := {language: each for language, each in by_language.items() if each}:
                scale[part] = kept
        return scale


def text_field_name(language: str, name: str) -> str:
    """The same as the text's place in a study file."""
    return f"texts.{language}.{name}"


def text_fields(study: Study | None, languages: list[str]) -> dict[str, forms.Field]:
    fields: dict[str, forms.Field] = {}
    for language in languages:
        own = study.texts.get(language, {}) if study else {}
        for name, help_text in TEXT_HELP.items():
            options: dict[str, Any] = {
                "label": name.replace("_", " ").capitalize(),
                "help_text": help_text,
                "initial": own.get(name),
            }
            attributes = {"dir": "auto", "lang": language}
            widget = (
                UnfoldAdminTextInputWidget(attributes)
                if name == "title"
                else UnfoldAdminTextareaWidget(attributes | {"rows": 5})
            )
            fields[text_field_name(language, name)] = (
                Lines(own.get(name), **options)
                if name == "questions"
                else forms.CharField(required=False, widget=widget, **options)
            )
    return fields
