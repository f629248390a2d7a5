"""What a speaker's scores mean, in one plain sentence. Imports no torch."""

from typing import Any

from collector.models import Comparison, Evaluation
from collector.releases.sets import TRAINING_SETS

METRIC = "CIDEr"
# With fewer, a bootstrap's intervals are too narrow to trust.
FEWEST_PAINTINGS = 20
BASELINES = {
    "fixed_sentence": "the best fixed sentence",
    "shuffled_pictures": "itself with shuffled pictures",
    "human": "a held-out human caption",
}


def headline(metrics: list[dict[str, Any]]) -> dict[str, Any]:
    return next(each for each in metrics if each["metric"] == METRIC)


def _direction(differences: list[dict[str, Any]], paintings: int) -> int:
    """Return 1 or -1 if the interval is wholly above or below zero on enough paintings, and otherwise 0."""
    lead = headline(differences)
    return 0 if paintings < FEWEST_PAINTINGS else (lead["low"] > 0) - (lead["high"] < 0)


def _leads(evaluation: Evaluation) -> dict[str, int]:
    scored = evaluation.baselines or {}
    return {
        name: _direction(each["speaker_lead"], each["paintings"]) for name in BASELINES if (each := scored.get(name))
    }


def _is_on_training_data(evaluation: Evaluation) -> bool:
    return evaluation.test_set in TRAINING_SETS


def uses_pictures(evaluation: Evaluation) -> bool:
    if _is_on_training_data(evaluation):
        return False
    leads = _leads(evaluation)
    return leads.get("fixed_sentence") == leads.get("shuffled_pictures") == 1


def _too_few(paintings: int) -> str:
    return f"{paintings} test paintings, where it takes {FEWEST_PAINTINGS}."


def of_speaker(evaluation: Evaluation) -> str:
    if _is_on_training_data(evaluation):
        return "These are training paintings, whose captions it may have memorised: score it on a test set."
    if evaluation.baselines is None:
        return "These scores have no baselines, so they say little: score the speaker again."
    if (paintings := evaluation.scores[0]["paintings"]) < FEWEST_PAINTINGS:
        return f"There is too little data to tell whether it beats the baselines: {_too_few(paintings)}"
    leads = _leads(evaluation)
    parts = [
        f"{verb} {' and '.join(names)}"
        for direction, verb in ((1, "beats"), (0, "cannot be told from"), (-1, "scores below"))
        if (names := [BASELINES[name] for name, lead in leads.items() if lead == direction])
    ]
    meaning = "It describes" if uses_pictures(evaluation) else "It has not been shown to describe"
    return f"{meaning} the picture: by {METRIC}, it {'; it '.join(parts)}."


def of_comparison(comparison: Comparison, pair: list[Evaluation]) -> str:
    if _is_on_training_data(pair[0]):
        return "These are training paintings, so they cannot tell: compare on a test set."
    if any(each.baselines is None for each in pair):
        return "This comparison has no baselines, so it says little: run it again."
    paintings, lead = pair[0].scores[0]["paintings"], headline(comparison.differences or [])
    if paintings < FEWEST_PAINTINGS:
        return f"There is too little data to tell: {_too_few(paintings)}"
    if not any(map(uses_pictures, pair)):
        return "There is too little data to tell: neither speaker beats both a fixed sentence and shuffled pictures."
    change = f"{METRIC} {lead['value']:+.3f}, probably {lead['low']:+.3f} to {lead['high']:+.3f}"
    return {
        1: f"Yes: contrastive data made a better speaker ({change}).",
        0: f"There is too little data to tell: the difference could be chance ({change}).",
        -1: f"No: contrastive data made a worse speaker ({change}).",
    }[_direction(comparison.differences or [], paintings)]
