"""Puts a stored comparison into words and table rows, for the study's page, the datasheet and the command."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from collector.core.plurals import counted
from collector.reporting.stored import FEWEST_PAINTINGS, FEWEST_PAIRS, FEWEST_WRITERS, Freshness, Missing

HEADER = ("Measure", "First impressions", "Contrastive", "Difference")
SIDES = ("first_impressions", "contrastive", "difference")
METHOD = (
    "Each of the study's sampled texts is paired with one of the other kind, from anywhere in the dataset, on the same "
    "painting and in the same language. The difference is contrastive minus first impressions. Brackets hold 95% "
    "intervals, which allow for texts that share a writer or a painting. Specificity is the share of a painting's 24 "
    "neighbours that CLIP ranks below it for the text. Chance is near 50%. The two kinds also differ in their "
    "writers, instructions and emotions, so a difference need not come from the task."
)
REASONS = {
    Missing.NO_FIRST_IMPRESSIONS: "There is no first impression with a text to compare.",
    Missing.NO_CONTRASTIVE: "There is no contrastive answer with a text to compare.",
    Missing.TOO_FEW: (
        f"That is too few to compare. It takes {FEWEST_PAIRS} pairs on {FEWEST_PAINTINGS} paintings, and "
        f"{FEWEST_WRITERS} writers of each kind."
    ),
    Missing.TOO_FEW_WORDS: "Vocabulary is not measured: the texts have too few words.",
    Missing.NOT_ENGLISH: "Specificity is not measured: CLIP reads only English.",
    Missing.NO_NEIGHBOURS: "Specificity is not measured: too few of these paintings have a picture with neighbours.",
    Missing.OTHER_ENCODER: (
        "Specificity is not measured: the CLIP model was changed, and not all the pictures are embedded with it."
    ),
    Missing.NO_MODEL: "Specificity is not measured: the CLIP model could not be loaded.",
}


@dataclass
class Section:
    """One language's part. A row has a measure's name, then a value and an interval for each of the three columns."""

    language: str
    sentences: list[str]
    rows: list[tuple[str, list[tuple[str, str]]]] = field(default_factory=list)

    @property
    def note(self) -> str:
        return " ".join(self.sentences)

    @property
    def plain_rows(self) -> list[list[str]]:
        return [[name, *map(" ".join, cells)] for name, cells in self.rows]


def warning(comparison: dict[str, Any]) -> str:
    """What a reader must know before the figures. Empty if they are current."""
    if comparison["state"] == Freshness.MISSING:
        return "This comparison has not been computed."
    if comparison["state"] == Freshness.STALE:
        return (
            f"This comparison is out of date. It was computed on {comparison['computed_on']}, and the texts, the "
            "pictures or the CLIP model have changed since."
        )
    return ""


def sections(comparison: dict[str, Any], say: Callable[[str], str]) -> list[Section]:
    with_figures_first = sorted(comparison["languages"], key=lambda each: "missing" in each)
    return [_section(each, comparison["encoder"], say) for each in with_figures_first]


def _section(result: dict[str, Any], encoder: str, say: Callable[[str], str]) -> Section:
    section = Section(result["language"], [])
    if all(result["texts"].values()):
        section.sentences.append(say(_sample(result)))
    if "missing" in result:
        section.sentences.append(say(REASONS[result["missing"]]))
        return section
    if unknown := result["texts_of_unknown_writers"]:
        section.sentences.append(
            f"The writer of {counted(unknown, 'imported text')} is unknown. Each counts as another person, so the "
            "intervals may be too narrow."
        )
    names = {
        "length": "Length, in words",
        "vocabulary": f"Different words in {result['vocabulary'].get('words', 0):,}",
        "specificity": "Specificity, in %",
    }
    for key, name in names.items():
        if "missing" in (measure := result[key]):
            section.sentences.append(say(REASONS[measure["missing"]]))
        else:
            scale = 100 if key == "specificity" else 1
            section.rows.append((name, [_cell(measure[side], scale, signed=side == "difference") for side in SIDES]))
    if scored := result["specificity"].get("pairs"):
        chance = say(f"Shuffled among the paintings, the same texts score {result['specificity']['shuffled']:.1%}.")
        section.sentences += [f"Specificity is by {encoder}, on {counted(scored, 'pair')}.", chance]
    return section


def _sample(result: dict[str, Any]) -> str:
    texts, writers = result["texts"], result["writers"]
    sentence = (
        f"The sample has {counted(result['pairs'], 'pair')} on {counted(result['paintings'], 'painting')}, drawn from "
        f"{counted(texts['first_impressions'], 'first impression')} and "
        f"{counted(texts['contrastive'], 'contrastive answer')}."
    )
    known = [
        f"{name} by {counted(writers[side], 'known person', 'known people')}"
        for side, name in (("first_impressions", "first impressions"), ("contrastive", "contrastive answers"))
        if writers[side]
    ]
    return f"{sentence} It holds {' and '.join(known)}." if known else sentence


def _cell(estimate: dict[str, float], scale: int, *, signed: bool) -> tuple[str, str]:
    form = "+z.1f" if signed else ".1f"
    value, low, high = (format(scale * estimate[name], form).replace("-", "−") for name in ("value", "low", "high"))
    return value, f"[{low}, {high}]"
