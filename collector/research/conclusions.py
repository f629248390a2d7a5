"""Each analysis's answer in one plain sentence, for its page and for the command. Imports no torch."""

import math
from typing import Any

from collector.research.messages import say

Findings = dict[str, Any]
# With a fine-tuned model on text, the published figure is 0.44.
READABLE_FROM = 0.3


def map_is_readable(found: Findings) -> bool:
    """Say whether the model's confidence follows people's agreement, by more than chance would make it."""
    r = found.get("confidence_follows_agreement")
    return r is not None and r >= max(READABLE_FROM, 3 / math.sqrt(found["paintings"]))


def disagreement(findings: Findings) -> str:
    first = findings["first_impressions"]
    if (alpha := first["alpha_emotion"]) is None:
        return "Everybody gave the same emotion, so there is no disagreement to measure."
    amount = "little" if alpha < 0.4 else "moderately" if alpha < 0.667 else "well"
    follows = "can be read" if map_is_readable(first) else "is too weak to read"
    return say(
        f"People agree {amount} on which emotion a painting gives (alpha {alpha:.2f}, where 0 is chance and 1 is full "
        f"agreement), and the map of where they disagree {follows}."
    )


def reporting_bias(findings: Findings) -> str:
    if not (overall := findings.get("overall")):
        return "This result is from a method that could not tell presence from mention, so run the analysis again."
    things = f"one of these {count} things" if (count := len(findings["words"])) > 1 else "this thing"
    return say(
        f"When {things} is in a painting, at least one explanation mentions it about {overall['by_anyone']:.0%} of "
        f"the time (probably {overall['by_anyone_low']:.0%} to {overall['by_anyone_high']:.0%})."
    )


def semantic_space(findings: Findings) -> str:
    sets = findings["sets"]

    def strongest(name: str) -> str:
        ranked = sorted(zip(sets[name]["means"], findings["labels"], strict=True), reverse=True)
        return " and ".join(label for mean, label in ranked[:2] if mean >= ranked[0][0] / 2)

    if "combined" not in sets:
        [name] = sets
        kind = "contrastive answers" if name == "contrastive" else "first impressions"
        return f"The {kind} mostly express {strongest(name)}, and there is too little other text to compare them with."
    sentence = (
        f"First impressions mostly express {strongest('first_impressions')}, and contrastive answers "
        f"{strongest('contrastive')}"
    )
    before, now = (sets[name]["mean_absolute_correlation"] for name in ("first_impressions", "combined"))
    if before is None or now is None:
        return f"{sentence}."
    if round(before, 2) == round(now, 2):
        return f"{sentence}; adding them leaves the overlap between emotions at {now:.2f}."
    return f"{sentence}; adding them takes the overlap between emotions from {before:.2f} to {now:.2f}."


CONCLUSIONS = {"disagreement": disagreement, "reporting-bias": reporting_bias, "semantic-space": semantic_space}
