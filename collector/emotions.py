"""The nine ArtEmis emotions, and what makes a painting one-sided."""

from enum import IntEnum


class Emotion(IntEnum):
    """Numbered as in the ArtEmis authors' code."""

    AMUSEMENT = 0
    AWE = 1
    CONTENTMENT = 2
    EXCITEMENT = 3
    ANGER = 4
    DISGUST = 5
    FEAR = 6
    SADNESS = 7
    SOMETHING_ELSE = 8

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def sign(self) -> int:
        return 1 if self < 4 else -1 if self < 8 else 0


LABELS = [emotion.label for emotion in Emotion]
COLUMNS = [emotion.name.lower() for emotion in Emotion]
BY_LABEL = {emotion.label: emotion for emotion in Emotion}
POSITIVE, NEGATIVE = slice(0, 4), slice(4, 8)
BIAS_THRESHOLD = 0.3


def offered_for(anchor_sign: int) -> list[Emotion]:
    """The four opposite emotions, or all nine for an anchor with no sign (a first impression)."""
    return [emotion for emotion in Emotion if anchor_sign == 0 or emotion.sign == -anchor_sign]
