"""The participant's pages are Jinja templates, which render several times as fast as Django's own."""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.templatetags.static import static
from django.utils import formats, translation
from jinja2 import Environment
from markupsafe import Markup

from annotation_ui.templatetags.diptych import large, markdown, medium, small


@cache
def translator(language: str) -> Callable[[str], Markup]:
    """Gives `_`, for our own literals alone: they may hold markup, so they are not escaped."""

    @cache
    def translate(literal: str) -> Markup:
        with translation.override(language):
            return Markup(translation.gettext(literal))

    return translate


def environment(**options: Any) -> Environment:
    jinja = Environment(**options)
    jinja.filters.update(markdown=markdown, small=small, medium=medium, large=large, localize=formats.localize)
    jinja.globals.update(
        static=cache(static),
        translator=translator,
        get_language=translation.get_language,
        get_language_bidi=translation.get_language_bidi,
    )
    return jinja
