"""A lesson's predictions, packed into its row. Imports no torch."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from django.utils import timezone

from collector.collecting.words import words
from collector.database import Affects, writing
from collector.models import Lesson

PREDICTION = np.dtype([("painting", "<i4"), ("text", "<i4"), ("confidence", "<f4")])
FREQUENT = 20


def unpack(lesson: Lesson) -> np.ndarray:
    """`text` is a place in the outcome's `texts`."""
    return np.frombuffer(lesson.predictions, PREDICTION)


def paintings_with(lesson: Lesson, text: str) -> list[int]:
    rows = unpack(lesson)
    return rows["painting"][rows["text"] == lesson.outcome["texts"].index(text)].tolist()


def publish(
    lesson: Lesson,
    paintings: Any,
    texts: Sequence[str],
    places: Any,
    confidences: Any,
    examples: Sequence[str],
    **facts: Any,
) -> bool:
    """False if the person has pressed Train again meanwhile."""
    rows = np.empty(len(paintings), PREDICTION)
    rows["painting"], rows["text"], rows["confidence"] = paintings, places, confidences
    predicted = dict(zip(texts, np.bincount(rows["text"], minlength=len(texts)).tolist(), strict=True))

    def frequent(counts: dict[str, int]) -> Counter[str]:
        found: Counter[str] = Counter()
        for text, count in counts.items():
            found.update(dict.fromkeys([text] if lesson.mode == Lesson.Mode.CATEGORY else words(text), count))
        return found

    taught, seen = frequent(Counter(examples)), frequent(predicted)
    # Every category is listed, since that is where it can be made a tag.
    listed = None if lesson.mode == Lesson.Mode.CATEGORY else FREQUENT
    outcome = facts | {
        "texts": list(texts),
        "examples": len(examples),
        "frequent": [
            [word, taught[word], seen[word]] for word in sorted(taught, key=lambda word: (-seen[word], word))[:listed]
        ],
    }
    with writing(Affects.NOTHING):
        current = Lesson.objects.filter(pk=lesson.pk, round=lesson.round)
        return bool(
            current.update(
                predictions=rows.tobytes(), outcome=outcome, trained_round=lesson.round, trained_at=timezone.now()
            )
        )
