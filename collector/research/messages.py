"""Words our own messages for the installation's subject."""

from typing import Any

from collector.labels.setup import current_setup


def say(text: str, /, **values: Any) -> str:
    """Put "image" for "painting" if that is the subject. Users' text goes in `values`, which are left as they are."""
    said = current_setup().say(text)
    return said.format(**values) if values else said
