"""Writes a study's counts of evidence, flags and review as a paragraph for a paper."""

from collector.core.plurals import counted
from collector.models import Flag
from collector.reporting.authorship import Authorship

NOT_COUNTED = "not counting any that were withdrawn or that came from trials or returned submissions"
NO_PROOF = (
    "Flags are no proof, and neither is their absence: an agent that replays a human typing rhythm, or a person who "
    "retypes a generated text, passes unflagged."
)
NEED_EVIDENCE = (Flag.Kind.NOT_TYPED, Flag.Kind.AUTOMATED, Flag.Kind.LEFT_PAGE)


def paragraph(counts: Authorship) -> str:
    if not counts.answers:
        return f"The study has no answers, {NOT_COUNTED}."
    parts = (_answers, _own_words, _evidence, _flags, _review)
    return " ".join([*(sentence for part in parts for sentence in part(counts)), NO_PROOF])


def _percent(part: int, whole: int) -> str:
    """Rounding never turns a few into none, or most into all."""
    shown = f"{part / whole:.1%}"
    if 0 < part < whole:
        return {"0.0%": "under 0.1%", "100.0%": "over 99.9%"}.get(shown, shown)
    return shown


def _share(part: int, whole: int, of: str = "") -> str:
    """Such as "3 (1.5%)", or with a noun, "3 of the 200 answers (1.5%)"."""
    among = f" of the {counted(whole, of)}" if of else ""
    return f"{part:,}{among} ({_percent(part, whole)})"


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _answers(counts: Authorship) -> list[str]:
    return [
        f"{counted(counts.people, 'person', 'people')} gave {counted(counts.answers, 'answer')}, {NOT_COUNTED}.",
        f"A written explanation came with {_share(counts.explained, counts.answers, 'answer')}.",
    ]


def _own_words(counts: Authorship) -> list[str]:
    # With none, it says nothing: the researcher may have asked in words of their own.
    if not counts.asked_own_words:
        return []
    asked = "asked to write in their own words, without AI tools"
    if counts.asked_own_words == counts.explained:
        return [f"Participants were {asked}."]
    return [f"For {_share(counts.asked_own_words, counts.explained, 'explanation')}, the writers were {asked}."]


def _evidence(counts: Authorship) -> list[str]:
    if not counts.explained:
        return ["There is thus no typing evidence, which only an explanation can have."]
    if not counts.typing_evidence and counts.not_agreed == counts.explained:
        return ["The study did not collect typing evidence, so no explanation has any."]
    sentences = [
        "Typing evidence (a few summary numbers on how a text was entered, with no log of keys) exists for "
        f"{_share(counts.with_evidence, counts.explained, 'explanation')}."
    ]
    if counts.not_agreed:
        sentences.append(
            f"It is missing for {_share(counts.not_agreed, counts.explained)} because the visit began without "
            "agreement to collect it."
        )
    if counts.nothing_sent:
        sentences.append(
            f"For {_share(counts.nothing_sent, counts.explained)}, the participant had agreed but the page sent "
            "nothing, as happens without JavaScript or when a program sends the answer."
        )
    return sentences


def _flags(counts: Authorship) -> list[str]:
    if counts.awaiting_screening == counts.answers and not counts.flagged:
        return ["No answer has been screened for flags yet."]
    # A zero would read as a check that was passed.
    checked = {Flag.Kind.PASTED: counts.pasting_known} | dict.fromkeys(NEED_EVIDENCE, counts.with_evidence)
    unchecked = [kind for kind, answers in checked.items() if not answers and not counts.flags[kind]]
    each = [
        f"“{Flag.Kind(kind).label.lower()}” on {_share(number, counts.answers)}"
        for kind, number in counts.flags.items()
        if kind not in unchecked
    ]
    sentences = [
        f"Automatic screening flagged {_share(counts.flagged, counts.answers, 'answer')} for any reason, and "
        f"{_share(counts.flagged_for_authorship, counts.answers)} over who wrote the text.",
        f"The flags of authorship, of which an answer can have several, were {_listed(each)}.",
    ]
    if unchecked:
        names = _listed([f"“{kind.label.lower()}”" for kind in unchecked])
        sentences.append(f"Without typing evidence, {names} could not be checked.")
    if counts.awaiting_screening:
        waiting = _share(counts.awaiting_screening, counts.answers, "answer")
        sentences.append(f"Screening is still to come for {waiting}, so these counts may change.")
    return sentences


def _review(counts: Authorship) -> list[str]:
    if counts.reviewed:
        sentences = [
            f"Staff reviewed {_share(counts.reviewed, counts.answers, 'answer')}, singly or several in one decision, "
            f"and excluded {_share(counts.excluded, counts.answers)}."
        ]
    else:
        sentences = ["Staff have reviewed no answer, and excluded none."]
    if counts.flagged_for_authorship and 0 < counts.excluded < counts.answers:
        doubted = _share(counts.flagged_for_authorship_and_excluded, counts.flagged_for_authorship, "answer")
        sentences.append(f"Where authorship was flagged, they excluded {doubted}.")
    if counts.repeated:
        sentences.append(f"Another {_share(counts.repeated, counts.answers)} stayed out for repeating an earlier one.")
    kept = counts.answers - counts.excluded - counts.repeated
    if kept < counts.answers:
        sentences.append(f"That leaves {counted(kept, 'answer') if kept else 'no answer'} in the dataset.")
    return sentences
