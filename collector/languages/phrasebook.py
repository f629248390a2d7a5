"""Translates the strings of the participant's pages. A string goes by its English text, with `{name}` for a value."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from collector.languages.codes import SHIPPED_NAMES, base_language, is_right_to_left

Strings = Mapping[str, str]
SHIPPED = Path(__file__).parent / "shipped"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def shipped_languages() -> list[str]:
    return list(SHIPPED_NAMES)


@cache
def english_strings() -> dict[str, str]:
    """Every string, with how it reads when the subject is images."""
    listed = json.loads((SHIPPED / "en.json").read_text(encoding="utf-8"))
    return {text: for_images or text for text, for_images in listed.items()}


@cache
def shipped_strings(language: str) -> Strings:
    if language == "en":
        return {text: text for pair in english_strings().items() for text in pair}
    return json.loads((SHIPPED / f"{language}.json").read_text(encoding="utf-8")) if language in SHIPPED_NAMES else {}


class Phrasebook:
    """The strings of one language. A regional tag, such as pt-br, takes what it lacks from its language."""

    def __init__(self, language: str, loaded: Mapping[str, Strings], *, of_images: bool) -> None:
        self.language, self.of_images = language, of_images
        self.tags = list(dict.fromkeys([language, base_language(language)]))
        self.own = {text: own for tag in reversed(self.tags) for text, own in loaded.get(tag, {}).items()}
        self.strings = {**shipped_strings(self.tags[-1]), **self.own}

    def __call__(self, english: str, /, **values: Any) -> str:
        source = english_strings().get(english, english) if self.of_images else english
        text = self.strings.get(source, source)
        return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text) if values else text

    @property
    def sources(self) -> list[str]:
        """The English strings that pages use with this subject."""
        return list(dict.fromkeys(english_strings().values() if self.of_images else english_strings()))

    @property
    def missing(self) -> list[str]:
        """The strings that would be shown in English."""
        return [text for text in self.sources if text not in self.strings]

    @cached_property
    def right_to_left(self) -> bool:
        return is_right_to_left(self.language)

    @cached_property
    def model_translated(self) -> bool:
        """Whether any string is still a shipped translation."""
        return self.tags[-1] != "en" and any(text in self.strings and text not in self.own for text in self.sources)

    def own_words(self, by_language: Mapping[str, str]) -> str:
        """A researcher's text in this language, if that is not English and they wrote one."""
        return next((by_language[tag] for tag in self.tags if tag != "en" and by_language.get(tag)), "")

    def pick(self, by_language: Mapping[str, str], english: str = "") -> str:
        """A researcher's text in this language, or else the translation of its English version."""
        if own := self.own_words(by_language):
            return own
        english = by_language.get("en") or english
        return self.strings.get(english, english)

    def has(self, by_language: Mapping[str, str], english: str = "") -> bool:
        """Whether `pick` finds the text in this language."""
        in_english = by_language.get("en") or english
        return (
            any(map(by_language.get, self.tags)) or in_english in self.strings or bool(in_english and "en" in self.tags)
        )


_spoken: ContextVar[Phrasebook] = ContextVar("spoken")


@contextmanager
def speaking(phrasebook: Phrasebook) -> Iterator[None]:
    token = _spoken.set(phrasebook)
    try:
        yield
    finally:
        _spoken.reset(token)


def switch_to(phrasebook: Phrasebook) -> None:
    """Change the language for the rest of a `speaking` block."""
    _spoken.set(phrasebook)


def spoken() -> Phrasebook:
    """The phrasebook of the page that is being made, and plain English outside one."""
    return _spoken.get(None) or Phrasebook("en", {}, of_images=False)


def translate(english: str, /, **values: Any) -> str:
    return spoken()(english, **values)


def to_translate(english: str) -> str:
    """Marks a string that is translated later, so that the test of the list of strings finds it."""
    return english
