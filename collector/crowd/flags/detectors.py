"""Finds signs of careless or dishonest work in one person's answers."""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from rapidfuzz.distance import Indel

from collector.collecting.gibberish import doubt_about
from collector.crowd.flags.work import Finding, Work

COPY_SIMILARITY = 0.9
COPIED_IN_ALL_BYTES = 80  # one short sentence can match somebody else's by chance
TEMPLATE_SIMILARITY = 0.7
TEMPLATE_REACH = 20
FASTEST_CHARACTERS_A_SECOND = 14
SHORTEST_LOOK_SECONDS = 2
UNLIKELY = 0.002
POSITION_HABIT = 3  # honest people, too, favour some places in a grid: up to this many times chance
RELATED_ON_AVERAGE = 0.72


def copying(work: Work) -> Iterator[Finding]:
    """Flag near-copies of earlier texts, once there is more copied text than chance explains."""
    copies = [each for each in work.written if each.resembles]
    if sum(len(" ".join(each.words).encode()) for each in copies) >= COPIED_IN_ALL_BYTES:
        evidence = f"At least {COPY_SIMILARITY:.0%} the same as an earlier text, as are {len(copies)} of theirs."
        yield from ((each.id, evidence) for each in copies)


def templates(work: Work) -> Iterator[Finding]:
    """Flag a text that shares most of its words with two or more others of the same person."""
    written = work.written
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


def haste(work: Work) -> Iterator[Finding]:
    """Flag an answer that came sooner than anybody could look and type."""
    for each in work.answers:
        least = SHORTEST_LOOK_SECONDS + len(each.text) / FASTEST_CHARACTERS_A_SECOND
        if each.seconds is not None and each.seconds < least:
            yield (
                each.id,
                f"{each.seconds:.1f} s for {len(each.text)} characters; a very fast person needs {least:.1f} s.",
            )


def one_position(work: Work) -> Iterator[Finding]:
    """Flag a habit of picking the same place in the shuffled grids."""
    picks = [each for each in work.answers if each.position]
    for position, count in Counter(each.position for each in picks).most_common(1):
        chance = min(1, POSITION_HABIT / fmean(each.grid_size for each in picks))
        if _chance_of_at_least(count, len(picks), chance) < UNLIKELY:
            evidence = f"Picked position {position} in {count} of {len(picks)} shuffled grids."
            yield from ((each.id, evidence) for each in picks if each.position == position)


def finding_none(work: Work) -> Iterator[Finding]:
    """Flag finding no painting far more often than others did on the same anchors. Some anchors have none to find."""
    answers = work.answers
    count = sum(each.found_none for each in answers)
    if count < 3:
        return
    # Two imagined people at 12% stand in where few others have answered yet.
    expected = fmean((each.others_found_none + 0.24) / (each.others_answered + 2) for each in answers)
    if count >= 2 * expected * len(answers) and _chance_of_at_least(count, len(answers), max(expected, 0.1)) < UNLIKELY:
        others_found_none = sum(each.others_found_none for each in answers)
        others_answered = sum(each.others_answered for each in answers)
        evidence = (
            f"Found none in {count} of {len(answers)} tasks; "
            f"others on the same anchors, in {others_found_none} of {others_answered}."
        )
        yield from ((each.id, evidence) for each in answers if each.found_none)


def mashing(work: Work) -> Iterator[Finding]:
    """Flag a text that looks like random keys."""
    for each in work.written:
        if evidence := doubt_about(each.words):
            yield each.id, evidence


def unrelated(work: Work) -> Iterator[Finding]:
    """Flag a habit of texts that do not fit their paintings. A single one may be about a memory."""
    scored = {each.id: each.relevance for each in work.written if each.relevance is not None}
    if len(scored) >= 3 and (average := fmean(scored.values())) < RELATED_ON_AVERAGE:
        for pk, relevance in scored.items():
            if relevance < RELATED_ON_AVERAGE:
                evidence = (
                    f"By CLIP, {1 - relevance:.0%} of random paintings fit this text better than the chosen one "
                    f"({1 - average:.0%} over their {len(scored)} texts; unrelated text gives 50%)."
                )
                yield pk, evidence


def inattention(work: Work) -> Iterator[Finding]:
    """Flag every answer of a visit in which an attention check was failed."""
    for each in work.answers:
        if each.failed_checks:
            yield each.id, f"Attention checks failed in this visit: {each.failed_checks}."


def _chance_of_at_least(count: int, tries: int, chance: float) -> float:
    from scipy.special import bdtrc

    return float(bdtrc(count - 1, tries, chance))
