"""The labels of a dataset, and how files may spell them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from collector.languages.phrasebook import Strings, shipped_languages, shipped_strings
from collector.models import Label


def plain_key(text: str) -> str:
    """A label's key or name without the case, spacing and full stop that tables vary in."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold())


class LabelSet:
    """Indexed by a label's number, as every array of counts is. Iterating goes in the order of display."""

    def __init__(self, labels: Iterable[Label], loaded: Iterable[Strings] = ()) -> None:
        self._loaded = list(loaded)
        self._by_number = sorted(labels, key=lambda label: label.number)
        self._in_order = sorted(self._by_number, key=lambda label: label.position)
        self.keys = [label.key for label in self._by_number]
        self.poles = np.array([label.pole for label in self._by_number], int)

    def __len__(self) -> int:
        return len(self._by_number)

    def __getitem__(self, number: int) -> Label:
        return self._by_number[number]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._in_order)

    def __str__(self) -> str:
        return ", ".join(label.key for label in self)

    def find(self, text: str) -> Label | None:
        """The label with this key, former key or name in any language. A name that two share finds neither."""
        return self._by_key.get(plain_key(text)) or self._by_name.get(plain_key(text))

    @cached_property
    def _by_key(self) -> dict[str, Label]:
        return {plain_key(key): label for label in self for key in (*label.other_keys, label.key)}

    @cached_property
    def _by_name(self) -> dict[str, Label | None]:
        names: dict[str, Label | None] = {}
        translations = [*map(shipped_strings, shipped_languages()), *self._loaded]
        for label in self:
            translated = filter(None, (strings.get(label.english_name) for strings in translations))
            for name in set(map(plain_key, [*label.names.values(), *translated])):
                names[name] = None if name in names else label
        return names
