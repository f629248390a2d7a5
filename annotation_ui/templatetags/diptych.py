from functools import cache
from typing import TYPE_CHECKING

from django import template
from django.utils.safestring import SafeString, mark_safe

from annotation_ui.pictures import picture_url
from collector.emotions import Emotion
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

register = template.Library()


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Raw HTML is escaped, script links are refused, and no picture loads from another host.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_parser().render(text))


@register.filter
def small(digest: str) -> str:
    return picture_url(digest, THUMBNAIL)


@register.filter
def medium(digest: str) -> str:
    return picture_url(digest, MEDIUM)


@register.filter
def large(digest: str) -> str:
    return picture_url(digest, LARGE)


@register.filter
def percent(share: float | None, digits: int = 0) -> str:
    return f"{share:.{digits}%}" if isinstance(share, int | float) else "–"


@register.filter
def sign(emotion: int) -> int:
    return Emotion(emotion).sign


@register.filter
def points(share: float) -> str:
    return f"{100 * share:+.1f}"
