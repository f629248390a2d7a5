"""Caption metrics from pycocoevalcap, with bootstrap intervals over paintings."""

import shutil
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from collector.research.extras import require_extra

RESAMPLES = 500
Samples = dict[str, tuple[float, np.ndarray]]  # each metric, and its value in every resample


def resampled_scores(captions: Sequence[str], references: Sequence[Sequence[str]], *, meteor: bool = True) -> Samples:
    """Score tokenised captions. Resamples depend only on their number, so two speakers' can be subtracted."""
    require_extra("pycocoevalcap", "Scoring captions")
    from pycocoevalcap.bleu.bleu_scorer import BleuScorer
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    size, rng = len(captions), np.random.default_rng(0)
    times = np.array([np.bincount(rng.integers(0, size, size), minlength=size) for _ in range(RESAMPLES)], np.float32)
    bleu = BleuScorer(n=4)
    for caption, own in zip(captions, references, strict=True):
        bleu += (caption, list(own))
    values, _ = bleu.compute_score(option="closest")
    drawn = _resampled_bleu(bleu.ctest, times)
    samples = {f"BLEU-{n + 1}": (float(values[n]), drawn[:, n]) for n in range(4)}

    scorers: dict[str, Callable[[], Any]] = {"ROUGE-L": Rouge, "CIDEr": Cider}
    if meteor and shutil.which("java"):
        scorers["METEOR"] = _meteor
    for name, scorer in scorers.items():
        value, each = scorer().compute_score(
            dict(enumerate(map(list, references))), {n: [text] for n, text in enumerate(captions)}
        )
        # METEOR's corpus score is not quite its captions' mean, so their spread is centred on it.
        samples[name] = (float(value), times @ np.array(each) / size - np.mean(each) + value)
    return samples


@cache
def _meteor() -> Any:
    """Return the one METEOR scorer, since starting Java takes seconds."""
    from pycocoevalcap.meteor.meteor import Meteor

    return Meteor()


def _resampled_bleu(counts: list[dict[str, Any]], times: np.ndarray) -> np.ndarray:
    """Compute BLEU for each resample. It is a ratio of sums, so the library's counts are summed anew."""
    correct, guessed, length = (
        times @ np.array([each[name] for each in counts], float) for name in ("correct", "guess", "testlen")
    )
    closest = times @ np.array(
        [min((abs(n - each["testlen"]), n) for n in each["reflen"])[1] for each in counts], float
    )
    brevity = np.exp(np.minimum(0, 1 - closest / np.maximum(length, 1e-9)))
    return (correct / np.maximum(guessed, 1e-9)).cumprod(1) ** (1 / np.arange(1, 5)) * brevity[:, None]


def with_intervals(samples: Samples) -> list[dict[str, Any]]:
    return [
        {
            "metric": name,
            "value": value,
            "low": float(np.percentile(drawn, 2.5)),
            "high": float(np.percentile(drawn, 97.5)),
        }
        for name, (value, drawn) in samples.items()
    ]


def difference(first: Samples, second: Samples) -> Samples:
    return {name: (value - second[name][0], drawn - second[name][1]) for name, (value, drawn) in first.items()}
