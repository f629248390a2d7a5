"""Rating scales that a study asks for with each answer."""

from dataclasses import dataclass
from typing import Any

from collector.languages.phrasebook import Phrasebook, to_translate
from collector.models import Study

PARTS = ("question", "low_name", "high_name")
BUILT_IN = {
    "valence": (
        to_translate("How pleasant is your feeling?"),
        to_translate("Very unpleasant"),
        to_translate("Very pleasant"),
    ),
    "arousal": (
        to_translate("How calm or stirred up do you feel?"),
        to_translate("Very calm"),
        to_translate("Very stirred up"),
    ),
    "intensity": (
        to_translate("How strong is your feeling?"),
        to_translate("Very weak"),
        to_translate("Very strong"),
    ),
}


@dataclass
class ShownScale:
    key: str
    points: list[str]
    question: str
    low_name: str
    high_name: str

    @property
    def field(self) -> str:
        return column_of(self.key)


def column_of(key: str) -> str:
    """The scale's name in the task's form and in exports."""
    return f"scale_{key}"


def words_of(scale: dict[str, Any]) -> list[tuple[dict[str, str], str]]:
    """For the question and each end: the researcher's own words by language, and the built-in English ones."""
    built_in = BUILT_IN.get(scale["key"], (scale["key"].replace("_", " ").capitalize(), "", ""))
    return [(scale.get(part, {}), english) for part, english in zip(PARTS, built_in, strict=True)]


def shown_scales(study: Study, phrasebook: Phrasebook) -> list[ShownScale]:
    return [
        ShownScale(
            scale["key"],
            [str(point) for point in range(scale["low"], scale["high"] + 1)],
            *(phrasebook.pick(own, english) for own, english in words_of(scale)),
        )
        for scale in study.scales
    ]
