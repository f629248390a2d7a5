from django import template
from django.utils.safestring import SafeString, mark_safe

from annotation_ui.pictures import picture_url
from collector.core.markdown import as_html
from collector.labels.setup import last_read_setup
from collector.models import Label
from collector.pictures.renditions import LARGE, MEDIUM, THUMBNAIL

register = template.Library()


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(as_html(text))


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
def label(number: int) -> Label:
    """The label with this number. The page has read the setup, so this costs no query."""
    return last_read_setup().labels[number]


@register.filter
def say(text: str) -> str:
    """One of our own texts, with "image" for "painting" if that is the subject."""
    return last_read_setup().say(text)


@register.filter
def pairs(counts: dict[str, int]) -> list[tuple[str, int]]:
    """A template's `counts.items` would find a label that is called "items"."""
    return list(counts.items())


@register.filter
def points(share: float) -> str:
    return f"{100 * share:+.1f}"
