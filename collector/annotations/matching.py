"""Finds annotated names that match no picture, and the pictures that they probably mean."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, Sum

from collector.annotations.spellings import readings, without_accents
from collector.models import Annotation, Painting, Tally


class Named(NamedTuple):
    id: int
    key: str
    rows: int


@dataclass
class Mismatches:
    names: list[Named]  # annotated, with no picture
    pictures: list[Named]  # with no annotation
    pairs: list[tuple[Named, Named]]


def find_mismatches() -> Mismatches:
    has_votes = Q(Exists(Tally.objects.filter(painting=OuterRef("pk"))))
    is_anchor = Q(Exists(Annotation.objects.filter(anchor=OuterRef("pk"))))
    has_picture = ~Q(digest="")
    names = _paintings(~has_picture & (has_votes | is_anchor))
    pairs = likely_pairs(names, _paintings(has_picture)) if names else []
    return Mismatches(names, _paintings(has_picture & ~has_votes), pairs)


def _paintings(condition: Q) -> list[Named]:
    counted = Painting.objects.filter(condition).values("pk", "key").annotate(rows=Sum("tallies__count", default=0))
    return [Named(*row) for row in counted.order_by("pk").values_list("pk", "key", "rows")]


def mismatch_summary() -> dict[str, int]:
    """Count the mismatches. There are none before the first picture, when every name is waiting for one."""
    has_both = Painting.objects.filter(digest="").exists() and Painting.objects.exclude(digest="").exists()
    found = find_mismatches() if has_both else Mismatches([], [], [])
    return {"names_without_picture": len(found.names), "likely_pairs": len(found.pairs)}


def likely_pairs(names: list[Named], pictures: list[Named]) -> list[tuple[Named, Named]]:
    """Names that differ from exactly one picture's only by garbling, lost accents, case or separators."""
    by_reading: dict[str, set[Named]] = defaultdict(set)
    by_bare_form: dict[str, set[Named]] = defaultdict(set)
    for pictured in pictures:
        for reading in readings(pictured.key):
            by_reading[reading].add(pictured)
            for bare in without_accents(reading):
                by_bare_form[bare].add(pictured)
    pairs: list[tuple[Named, Named]] = []
    for named in names:
        found: set[Named] = set()
        for reading in readings(named.key):
            # One side only may have lost its accents: côte and côté are two words.
            found.update(by_reading.get(reading, ()), by_bare_form.get(reading, ()))
            found.update(*(by_reading.get(bare, ()) for bare in without_accents(reading)))
        if len(found) == 1:
            pairs.append((named, found.pop()))
    return sorted(pairs)
