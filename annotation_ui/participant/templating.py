"""The participant's pages are Jinja templates, which render several times as fast as Django's own."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from django.templatetags.static import static
from django.utils import formats, translation
from jinja2 import Environment
from markupsafe import Markup, escape

from annotation_ui.templatetags.diptych import large, markdown, medium, small
from collector.languages.phrasebook import Phrasebook, spoken


@lru_cache(maxsize=256)
def translator(phrasebook: Phrasebook) -> Callable[..., Markup]:
    """Give a template its `_`, which remembers each string as it is translated and escaped."""

    @lru_cache(maxsize=1024)
    def translate(english: str, **values: Any) -> Markup:
        return escape(phrasebook(english, **values))

    return translate


def emphasis(text: str) -> Markup:
    """Stress what stands between asterisks, and keep the rest as text."""
    return Markup(re.sub(r"\*([^*]+)\*", r"<em>\1</em>", str(escape(text))))


def localize(amount: Decimal) -> str:
    with translation.override(spoken().language):
        return formats.localize(amount)


def environment(**options: Any) -> Environment:
    jinja = Environment(**options)
    jinja.filters.update(
        markdown=markdown, small=small, medium=medium, large=large, localize=localize, emphasis=emphasis
    )
    jinja.globals.update(static=cache(static), spoken=spoken, translator=translator)
    return jinja
