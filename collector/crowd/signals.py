"""Signs of careless or dishonest work, from behaviour alone. None of them looks at which emotion was chosen."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz.distance import Indel

from collector.collecting.gibberish import doubt_about

COPY_SIMILARITY = 0.9
COPY_LEAST_BYTES = 30
COPIED_IN_ALL_BYTES = 80  # one short sentence can match somebody else's by chance
TEMPLATE_SIMILARITY = 0.7
TEMPLATE_REACH = 20
FASTEST_CHARACTERS_A_SECOND = 14
SHORTEST_LOOK_SECONDS = 2
UNLIKELY = 0.002
POSITION_HABIT = 3  # honest people, too, favour some places in a grid: up to this many times chance
RELATED_ON_AVERAGE = 0.72
SHINGLES = 6


@dataclass
class Work:
    """One answer, as the signals see it."""

    id: int
    words: list[str]
    characters: int
    seconds: float | None
    position: int | None
    grid_size: int
    found_none: bool
    pasted: int | None
    relevance: float | None
    resembles: int | None
    others_answered: int = 0
    others_found_none: int = 0


Finding = tuple[int, str]  # the answer's id, and the evidence


def shingles(words: Sequence[str]) -> list[int]:
    """The lowest hashes of a text's word triples. Texts that differ in a word or two share some."""
    triples = {" ".join(words[start : start + 3]) for start in range(max(1, len(words) - 2))}
    return sorted(zlib.crc32(triple.encode()) - 2**31 for triple in triples)[:SHINGLES]


def roughly_alike(text: str, others: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """A quick first pass, which spares most texts the splitting into words."""
    lowered = text.lower()
    return [pair for pair in others if Indel.normalized_similarity(lowered, pair[1].lower(), score_cutoff=0.7)]


def copy_similarity(words: Sequence[str], other: Sequence[str]) -> float:
    """How alike two texts are, or 0 if that is no sign of copying."""
    text = " ".join(words)
    if len(text.encode()) < COPY_LEAST_BYTES:
        return 0
    return Indel.normalized_similarity(text, " ".join(other), score_cutoff=COPY_SIMILARITY)


def copying(work: Sequence[Work]) -> Iterator[Finding]:
    copies = [each for each in work if each.resembles]
    if sum(len(" ".join(each.words).encode()) for each in copies) >= COPIED_IN_ALL_BYTES:
        evidence = f"At least {COPY_SIMILARITY:.0%} the same as an earlier text, as are {len(copies)} of theirs in all."
        yield from ((each.id, evidence) for each in copies)


def templates(work: Sequence[Work]) -> Iterator[Finding]:
    written = [each for each in work if each.words]
    for place, each in enumerate(written):
        alike = sum(
            Indel.normalized_similarity(each.words, other.words) >= TEMPLATE_SIMILARITY
            for other in written[max(0, place - TEMPLATE_REACH) : place + TEMPLATE_REACH + 1]
            if other is not each
        )
        if alike >= 2:
            yield (
                each.id,
                f"Shares at least {TEMPLATE_SIMILARITY:.0%} of its words, in order, with {alike} others of theirs.",
            )


def haste(work: Sequence[Work]) -> Iterator[Finding]:
    for each in work:
        least = SHORTEST_LOOK_SECONDS + each.characters / FASTEST_CHARACTERS_A_SECOND
        if each.seconds is not None and each.seconds < least:
            yield (
                each.id,
                f"{each.seconds:.1f} s for {each.characters} characters; a very fast person needs {least:.1f} s.",
            )


def one_position(work: Sequence[Work]) -> Iterator[Finding]:
    picks = [each for each in work if each.position]
    for position, count in Counter(each.position for each in picks).most_common(1):
        chance = min(1, POSITION_HABIT / fmean(each.grid_size for each in picks))
        if _at_least(count, len(picks), chance) < UNLIKELY:
            evidence = f"Picked position {position} in {count} of {len(picks)} shuffled grids."
            yield from ((each.id, evidence) for each in picks if each.position == position)


def finding_none(work: Sequence[Work]) -> Iterator[Finding]:
    """Compared with others on the same anchors, since some anchors have no opposite nearby."""
    count = sum(each.found_none for each in work)
    if count < 3:
        return
    # Two imagined people at 12% stand in where few others have answered yet.
    expected = fmean((each.others_found_none + 0.24) / (each.others_answered + 2) for each in work)
    if count >= 2 * expected * len(work) and _at_least(count, len(work), max(expected, 0.1)) < UNLIKELY:
        others = sum(each.others_found_none for each in work), sum(each.others_answered for each in work)
        evidence = "Found none in {} of {} tasks; others on the same anchors, in {} of {}.".format(
            count, len(work), *others
        )
        yield from ((each.id, evidence) for each in work if each.found_none)


def pasting(work: Sequence[Work]) -> Iterator[Finding]:
    for each in work:
        if (each.pasted or 0) >= 3:
            yield each.id, f"About {25 * (each.pasted or 0)}% of the text was pasted."


def mashing(work: Sequence[Work]) -> Iterator[Finding]:
    for each in work:
        if evidence := doubt_about(each.words):
            yield each.id, evidence


def unrelated(work: Sequence[Work]) -> Iterator[Finding]:
    """One explanation can be about a memory and not the picture, so it takes a habit to raise this."""
    scored = {each.id: each.relevance for each in work if each.relevance is not None}
    if len(scored) >= 3 and (average := fmean(scored.values())) < RELATED_ON_AVERAGE:
        for pk, relevance in scored.items():
            if relevance < RELATED_ON_AVERAGE:
                yield pk, (
                    f"By CLIP, {1 - relevance:.0%} of random paintings fit this text better than the chosen one "
                    f"({1 - average:.0%} over their {len(scored)} texts; unrelated text gives 50%)."
                )  # fmt: skip


def _at_least(count: int, tries: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(count - 1, tries, chance))
