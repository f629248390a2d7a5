"""Finds signs that a program wrote or entered a person's explanations. docs/authorship.md has the measured rates."""

from collections.abc import Callable, Iterator
from itertools import chain
from statistics import fmean

from collector.collecting.typing_evidence import Typing
from collector.crowd.flags.assistant_phrases import evidence_of_assistant
from collector.crowd.flags.work import Answer, Finding, Work

MOSTLY = 75  # percent of a text
HABIT = 2  # answers: one may be a slip of a tool
FIRM_HABIT = 3  # for signs that honest people show more often
FEWEST_GAPS = 8
FASTEST_PACE = 55  # ms a key; the fastest real typist's median is 64
FASTEST_WORD = 150  # ms
SLOW_PACE = 300  # ms a key; on-screen and gaze keyboards are slower, and release their keys at once
EVEN_SPREAD = 0.12
MOSTLY_INSTANT = 85
EVEN_HOLD = 12  # ms
NARROW_SPREAD = 0.5
GAPS_FOR_A_PAUSE = 150  # nobody types this many keys without one
STEADY_SPREAD = 0.39
GAPS_FOR_A_SLIP = 250
BREATH = 700  # ms between two dictated phrases
AWAY_SECONDS = 5


def pasting(work: Work) -> Iterator[Finding]:
    """Flag a text that was mostly pasted. Every visit sends this share in quarters, with or without the rest."""
    shares = {each.id: each.typing.pasted if each.typing else 25 * (each.pasted or 0) for each in work.written}
    pasted = {pk: share for pk, share in shares.items() if round(share / 25) >= 3}
    for pk, share in pasted.items():
        yield pk, f"About {share}% of the text was pasted. {_so_far(len(pasted), len(shares))}"


def not_typing(work: Work) -> Iterator[Finding]:
    """Flag a habit of texts that appear without keys, faster than anybody could have dictated them."""

    def sign(answer: Answer, typing: Typing) -> str:
        if typing.inserted < MOSTLY / 3 or typing.inserted + typing.pasted < MOSTLY:
            return ""
        return f"{typing.inserted}% of the text appeared without keys, faster than anybody speaks."

    yield from _habit(work, sign, least=HABIT)


def automation(work: Work) -> Iterator[Finding]:
    """Flag a browser that a program controls, and a habit of typing as no hand does."""
    findings = dict(
        chain(
            _never_pausing(work),
            _never_slipping(work),
            _holding_evenly(work),
            _habit(work, _capitals_without_shift, least=_most_of(work)),
            _habit(work, _machine_rhythm, least=HABIT),
        )
    )
    for answer, typing in work.observed:
        if typing.webdriver:
            findings[answer.id] = "The browser said that a program controls it."
    yield from findings.items()


def leaving(work: Work) -> Iterator[Finding]:
    """Flag a habit of going to another window between seeing the task and writing."""

    def sign(answer: Answer, typing: Typing) -> str:
        return f"Away from the page for {typing.away} s before writing." if typing.away >= AWAY_SECONDS else ""

    yield from _habit(work, sign, least=_most_of(work))


def assistant_text(work: Work) -> Iterator[Finding]:
    """Flag a refusal or a stock phrase of a chatbot."""
    for each in work.written:
        if evidence := evidence_of_assistant(each.text):
            yield each.id, evidence


def _habit(work: Work, sign: Callable[[Answer, Typing], str], *, least: float) -> Iterator[Finding]:
    """Flag the answers that show a sign, if enough of them do."""
    signs = {answer.id: found for answer, typing in work.observed if (found := sign(answer, typing))}
    if len(signs) >= least:
        yield from ((pk, f"{found} {_so_far(len(signs), len(work.observed))}") for pk, found in signs.items())


def _most_of(work: Work) -> float:
    return max(FIRM_HABIT, 2 / 3 * len(work.observed))


def _so_far(count: int, among: int) -> str:
    return f"Their texts that show this: {count} of {among}."


def _machine_rhythm(answer: Answer, typing: Typing) -> str:
    if typing.pace is None or typing.spread is None or typing.gaps < FEWEST_GAPS or _dictated_as_keys(typing):
        return ""
    # Dictation can show its guesses at a steady rate, but composes or revises them.
    if typing.spread < EVEN_SPREAD and not typing.corrections and typing.composed < MOSTLY:
        return f"The text grew every {typing.pace} ms, as evenly as a clock."
    if _is_streamed(answer, typing):
        return f"Words came without keys every {typing.pace} ms, with no time for a breath."
    if not _is_quickly_typed(answer, typing):
        return ""
    if typing.pace < FASTEST_PACE:
        return f"A letter came every {typing.pace} ms; a very fast typist needs 60."
    if (typing.instant or 0) >= MOSTLY_INSTANT:
        return f"{typing.instant}% of the keys were released at once, or pressed just as the last was released."
    return ""


def _capitals_without_shift(answer: Answer, typing: Typing) -> str:
    """Unlike the rhythm, this still shows when a busy computer makes a program's timing uneven."""
    found = typing.unshifted and _is_quickly_typed(answer, typing)
    return "Capitals were typed with neither Shift nor Caps Lock." if found else ""


def _never_pausing(work: Work) -> Iterator[Finding]:
    """Random delays between two limits vary like a person's, but lack the pauses."""
    quick = _quickly_typed(work)
    gaps, pauses = sum(each.gaps for each in quick.values()), sum(each.pauses or 0 for each in quick.values())
    if len(quick) >= HABIT and gaps >= GAPS_FOR_A_PAUSE * (pauses + 1):
        evidence = f"Pauses in {gaps} letters of {len(quick)} texts: {pauses}. Typists make about one in seven."
        yield from dict.fromkeys(quick, evidence).items()


def _never_slipping(work: Work) -> Iterator[Finding]:
    """A slow computer adds pauses to a program's typing, but no slips. The steadiest typists' keys overlap."""
    quick = _quickly_typed(work)
    gaps = sum(each.gaps for each in quick.values())
    is_flawless = all(each.corrections == 0 and each.overlaps == 0 for each in quick.values())
    if len(quick) < FIRM_HABIT or gaps < GAPS_FOR_A_SLIP or not is_flawless:
        return
    if fmean(each.spread or 0 for each in quick.values()) < STEADY_SPREAD:
        evidence = (
            f"{gaps} letters of {len(quick)} texts came steadily, with no correction and no two keys overlapping."
        )
        yield from dict.fromkeys(quick, evidence).items()


def _holding_evenly(work: Work) -> Iterator[Finding]:
    """A few real keyboards report every key as held equally long, so the rhythm must be narrow too."""
    even = {
        pk: each
        for pk, each in _quickly_typed(work).items()
        if each.hold_spread is not None and each.hold_spread <= EVEN_HOLD
    }
    if len(even) >= FIRM_HABIT and fmean(each.spread or 0 for each in even.values()) < NARROW_SPREAD:
        evidence = f"In {len(even)} texts, nearly every key was held equally long, and the rhythm varied little."
        yield from dict.fromkeys(even, evidence).items()


def _quickly_typed(work: Work) -> dict[int, Typing]:
    return {answer.id: typing for answer, typing in work.observed if _is_quickly_typed(answer, typing)}


def _is_quickly_typed(answer: Answer, typing: Typing) -> bool:
    """Whether the text came letter by letter, with no input method, at a pace that takes fingers."""
    by_letter = typing.gaps >= max(FEWEST_GAPS, 0.7 * len(answer.text))
    is_plain = typing.typed + typing.dictated + typing.inserted >= MOSTLY and not _dictated_as_keys(typing)
    return by_letter and is_plain and (typing.pace or 0) < SLOW_PACE


def _is_streamed(answer: Answer, typing: Typing) -> bool:
    """Whether the text came in word-sized pieces, without keys, as fast as a language model writes."""
    in_pieces = typing.dictated + typing.inserted >= MOSTLY and len(answer.text) >= 3 * typing.gaps
    return in_pieces and not typing.corrections and (typing.pace or 0) < FASTEST_WORD and (typing.longest or 0) < BREATH


def _dictated_as_keys(typing: Typing) -> bool:
    """Some dictation programs send each phrase as a burst of keys. Bursts of one word each are not phrases."""
    in_bursts = (typing.pace or 0) < FASTEST_PACE and (typing.longest or 0) >= BREATH
    return in_bursts and (typing.pauses or 0) < typing.gaps / 10
