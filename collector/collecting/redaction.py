"""Takes studies' links and codes out of texts that will be published."""

import re
from collections.abc import Iterable
from typing import Any

from collector.annotations.signatures import REMOVED
from collector.collecting.study_schema import PRIVATE
from collector.models import Study

SHORTEST_SECRET = 4  # a shorter code could be guessed anyway, and removing it would damage ordinary text


def without_secrets(texts: Any, *, also: Iterable[str] = ()) -> Any:
    """Redact a text, or all the texts in lists and dictionaries."""
    return _without(_secrets(also), texts)


def _secrets(also: Iterable[str]) -> re.Pattern[str]:
    """Match the links and codes that a researcher may have typed into a text.

    Those of every study count, since a copy or a blind check inherits another study's texts.
    """
    values = [value for row in Study.objects.values_list("token", *PRIVATE) for value in row]
    texts = {text for value in values for text in (value if isinstance(value, list) else [value])} | set(also)
    longest_first = sorted((text for text in texts if len(text) >= SHORTEST_SECRET), key=len, reverse=True)
    any_secret = "|".join(map(re.escape, longest_first)) or "(?!)"  # an empty pattern would match between letters
    return re.compile(f"(?<![A-Za-z0-9])(?:{any_secret})(?![A-Za-z0-9])")


def _without(secrets: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without(secrets, each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without(secrets, each) for each in value]
    return secrets.sub(REMOVED, value)
