"""What an admin chooses about a release."""

from dataclasses import dataclass

from collector.labels.setup import current_setup

DEFAULT_TITLE = "Contrastive affective captions of paintings"
LICENCES = {
    "none": ("No licence is granted; ask the authors", ""),
    "cc-by-4.0": ("CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"),
    "cc-by-sa-4.0": ("CC BY-SA 4.0", "https://creativecommons.org/licenses/by-sa/4.0/"),
    "cc-by-nc-4.0": ("CC BY-NC 4.0", "https://creativecommons.org/licenses/by-nc/4.0/"),
    "cc0-1.0": ("CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/"),
}


@dataclass(frozen=True)
class Options:
    title: str = ""  # empty for `default_title()`, which depends on the subject
    creator: str = "Unnamed authors"
    licence: str = "none"
    collected_only: bool = False
    pictures: bool = False


def default_title() -> str:
    return current_setup().say(DEFAULT_TITLE)
