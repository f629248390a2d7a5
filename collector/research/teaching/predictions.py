"""A lesson's predictions, packed into its row. Imports no torch."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from django.utils import timezone

from collector.collecting.words import words
from collector.core.database import Affects, writing
from collector.models import Lesson, Speaker
from collector.research.function_words import FUNCTION_WORDS

PREDICTION = np.dtype([("painting", "<i4"), ("text", "<i4"), ("confidence", "<f4")])
FREQUENT = 20
ENOUGH_EXAMPLES = 10
NAMES_FOR_THE_REST = ("other", "others", "rest", "no", "none")


def unpack(lesson: Lesson) -> np.ndarray:
    """Return the lesson's predictions. Each one's `text` is a place in the outcome's `texts`."""
    return np.frombuffer(lesson.predictions, PREDICTION)


def publish(
    lesson: Lesson,
    paintings: Any,
    texts: Sequence[str],
    places: Any,
    confidences: Any,
    examples: Sequence[str],
    speaker: Speaker | None = None,
    **facts: Any,
) -> bool:
    """Store the predictions. Return False instead if the person has pressed Train again meanwhile."""
    rows = np.empty(len(paintings), PREDICTION)
    rows["painting"], rows["text"], rows["confidence"] = paintings, places, confidences
    predicted = dict(zip(texts, np.bincount(rows["text"], minlength=len(texts)).tolist(), strict=True))

    def frequent(counts: dict[str, int]) -> Counter[str]:
        found: Counter[str] = Counter()
        for text, count in counts.items():
            terms = {text} if lesson.mode == Lesson.Mode.CATEGORY else set(words(text)) - FUNCTION_WORDS
            found.update(dict.fromkeys(terms, count))
        return found

    taught, seen = frequent(Counter(examples)), frequent(predicted)
    # Every category is listed, since that is where it can be made a tag.
    listed = None if lesson.mode == Lesson.Mode.CATEGORY else FREQUENT
    outcome = facts | {
        "texts": list(texts),
        "examples": len(examples),
        "unique": sum(count == 1 for count in Counter(examples).values()),
        "frequent": [
            [word, taught[word], seen[word]] for word in sorted(taught, key=lambda word: (-seen[word], word))[:listed]
        ],
    }
    with writing(Affects.NOTHING):
        return bool(
            Lesson.objects.filter(pk=lesson.pk, round=lesson.round).update(
                predictions=rows.tobytes(),
                outcome=outcome | ({"speaker": speaker.name} if speaker else {}),
                speaker=Speaker.objects.filter(pk=speaker.pk).first() if speaker else None,  # unless deleted meanwhile
                trained_round=lesson.round,
                trained_at=timezone.now(),
            )
        )


def _sizes_found(outcome: dict[str, Any], tagged: Collection[str], things: str) -> str:
    """Say how many it finds of the category that is a tag or, of two, of the one that is not the rest."""
    rows = {name: (seen, taught) for name, taught, seen in outcome["frequent"]}
    total = sum(seen for seen, _ in rows.values())
    if len(rows) > 2 and not rows.keys() & tagged:
        found, fewest = f"It sorts {total:,} {things} into {len(rows)} categories", min(n for _, n in rows.values())
        doubt = f"roughly {sum(outcome['wrong'].values()):,} may be in the wrong one"
    else:
        name = min(rows, key=lambda name: (name not in tagged, name in NAMES_FOR_THE_REST, rows[name]))
        size, taught = rows[name]
        found, fewest = (
            f"It finds {size:,} of {total:,} {things} to be “{name}”",
            min(taught, outcome["examples"] - taught),
        )
        wrong, missed = outcome["wrong"][name], outcome["missed"][name]
        doubt = f"roughly {wrong:,} of those may be wrong, and it may miss roughly {missed:,} more"
    if fewest < ENOUGH_EXAMPLES:
        return f"{found}, but that can be far off until each kind has {ENOUGH_EXAMPLES} examples."
    return f"{found}; {doubt}."


def conclusion(lesson: Lesson, tagged: Collection[str], things: str = "paintings") -> str:
    """Say in one sentence what the last training found. `things` is what the collection holds."""
    outcome = lesson.outcome
    if "missed" in outcome:
        return _sizes_found(outcome, tagged, things)
    if lesson.mode == Lesson.Mode.CATEGORY:
        return "These predictions are from a classifier that tagged far too many: press Train again." if outcome else ""
    if "held_out" not in outcome:
        return ""
    if outcome.get("unique", 0) > outcome["examples"] / 2:  # left out, such a text cannot be guessed
        return "Most of your texts occur only once, so no score can be given: read the predictions to judge them."
    return (
        f"It gives your exact text for {outcome['held_out']:.0%} of your examples when they are left out, where always "
        f"guessing the commonest gives {outcome['chance']:.0%}."
    )
