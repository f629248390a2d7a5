"""Finds annotated names that match no picture, and the pictures that they probably mean."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from collector.database import execute
from collector.emotions import COLUMNS

# What an accented letter becomes when a name is garbled. Decomposed, it leaves its plain letter in front.
DAMAGE = re.compile(r"[a-z]?[^\x00-\x3e\x40-\x7f]+")
ANY_SPELLING = r"[a-z]{0,3}[^\x00-\x3e\x40-\x7f]*"
FEWEST_INTACT_CHARACTERS = 6
MOST_DAMAGED_SPOTS = 8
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
    """Names that differ from exactly one picture's only in damage, case or separators."""
    found = {*_alike(names, pictures), *((named, pictured) for pictured, named in _alike(pictures, names))}
    matches = Counter(named for named, _ in found)
    return sorted(pair for pair in found if matches[pair[0]] == 1)


def _alike(these: list[Named], those: list[Named]) -> Iterator[tuple[Named, Named]]:
    by_style: dict[str, dict[str, list[Named]]] = defaultdict(lambda: defaultdict(list))
    for other in those:
        style, name = _loosely(other.key)
        by_style[style][name].append(other)
    listings = {style: "\n" + "\n".join(names) + "\n" for style, names in by_style.items()}
    for each in these:
        style, name = _loosely(each.key)
        intact, spellings = DAMAGE.split(name), [name]
        if 1 < len(intact) <= MOST_DAMAGED_SPOTS and len("".join(intact)) >= FEWEST_INTACT_CHARACTERS:
            pattern = ANY_SPELLING.join(map(re.escape, intact))
            spellings = re.findall(f"\n({pattern})(?=\n)", listings.get(style, ""))
        yield from ((each, other) for spelling in spellings for other in by_style[style].get(spelling, ()))


def _loosely(key: str) -> tuple[str, str]:
    style, _, name = re.sub(r"[ \t\n_-]+", "-", key.lower()).partition("/")
    return style, name
