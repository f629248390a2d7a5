"""The installation's subject, labels and translations, which each process keeps until their stamp changes."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from collector.core.database import writing
from collector.labels.label_set import LabelSet
from collector.languages.phrasebook import Phrasebook, Strings, shipped_languages
from collector.models import Installation, Label, Translation

Subject = Installation.Subject
IMAGE_WORDS = {"a painting": "an image", "A painting": "An image", "painting": "image", "Painting": "Image"}
PAINTING_WORDS = re.compile(rf"\b({'|'.join(IMAGE_WORDS)})(?=s?\b)")


@dataclass
class Setup:
    stamp: str | None
    subject: str
    labels: LabelSet
    loaded: dict[str, Strings]
    _phrasebooks: dict[str, Phrasebook] = field(default_factory=dict)

    @property
    def of_images(self) -> bool:
        return self.subject == Subject.IMAGE

    @property
    def languages(self) -> list[str]:
        """The tags that have strings of their own."""
        return list(dict.fromkeys([*shipped_languages(), *self.loaded]))

    @property
    def languages_used(self) -> list[str]:
        """Also the regional tags that this process has shown a page in."""
        return [*self.languages, *self._phrasebooks]

    def phrasebook(self, language: str) -> Phrasebook:
        if language not in self._phrasebooks:
            self._phrasebooks[language] = Phrasebook(language, self.loaded, of_images=self.of_images)
        return self._phrasebooks[language]

    def say(self, text: str) -> str:
        """One of our own English texts for staff, with "image" for "painting" if that is the subject."""
        return PAINTING_WORDS.sub(lambda found: IMAGE_WORDS[found[0]], text) if self.of_images else text


_kept = Setup(None, Subject.PAINTING, LabelSet([]), {})


def current_setup(stamp: str | None = None) -> Setup:
    """Costs one small query, or none for a caller who has read the installation's `setup_stamp` already."""
    global _kept
    if stamp is None:
        stamp = Installation.objects.values_list("setup_stamp", flat=True).first() or ""
    if (setup := _kept).stamp != stamp:
        subject = Installation.objects.values_list("subject", flat=True).first() or Subject.PAINTING
        loaded = dict(Translation.objects.order_by("language").values_list("language", "strings"))
        setup = _kept = Setup(stamp, subject, LabelSet(Label.objects.all(), loaded.values()), loaded)
    return setup


def current_labels() -> LabelSet:
    return current_setup().labels


def last_read_setup() -> Setup:
    """The setup without a query: for error pages, and for the template of a page that has just read it."""
    return _kept


@contextmanager
def changing_setup() -> Iterator[None]:
    """The transaction for any change of the subject, the labels or the translations."""
    with writing():
        Installation.objects.select_for_update().get(pk=Installation.get().pk)
        yield
        Installation.objects.update(setup_stamp=secrets.token_hex(8))
