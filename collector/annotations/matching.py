"""Finds annotated names that match no picture, and the pictures that they probably mean."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from collector.annotations.spellings import readings, without_accents
from collector.core.database import execute
from collector.emotions import COLUMNS

_VOTES = f"(SELECT COALESCE(SUM({' + '.join(COLUMNS)}), 0) FROM collector_tally WHERE painting_id = p.id)"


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
    names = _paintings(
        f"digest = '' AND ({_VOTES} > 0 OR EXISTS (SELECT 1 FROM collector_annotation a WHERE a.anchor_id = p.id))"
    )
    unannotated = _paintings("digest <> '' AND NOT EXISTS (SELECT 1 FROM collector_tally WHERE painting_id = p.id)")
    return Mismatches(names, unannotated, likely_pairs(names, _paintings("digest <> ''")) if names else [])


def _paintings(condition: str) -> list[Named]:
    sql = f"SELECT id, key, {_VOTES} FROM collector_painting p WHERE {condition} ORDER BY id"
    return [Named(*row) for row in execute(sql)]


def mismatch_summary() -> dict[str, int]:
    """Says nothing before there are any pictures, when every name is waiting for one."""
    sides = execute("SELECT DISTINCT digest = '' FROM collector_painting")
    found = find_mismatches() if len(sides) == 2 else Mismatches([], [], [])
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
