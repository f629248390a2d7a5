"""The semantic-space analysis on the installation's data."""

from typing import Any

import numpy as np
import polars as pl

from collector.core import results
from collector.core.database import snapshot
from collector.core.devices import chosen_device
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.research.explanations import english_explanations
from collector.research.semantics import DEFAULT_MODEL
from collector.research.semantics.classifier import Classifier
from collector.research.semantics.space import summarise

FEWEST, SAMPLE = 100, 3000


def analyse(
    *, model: str = DEFAULT_MODEL, sample: int = SAMPLE, seed: int = 0, progress: Progress = silent
) -> dict[str, Any]:
    if sample < FEWEST:
        raise InputError(f"The sample must be at least {FEWEST} explanations.")
    texts: dict[str, list[str]] = {}
    sizes: dict[str, int] = {}
    with snapshot():
        for name, contrastive in (("first_impressions", False), ("contrastive", True)):
            explained = english_explanations().filter(contrastive=contrastive).order_by("pk")
            ids = list(explained.values_list("pk", flat=True))
            drawn = np.random.default_rng(seed).permutation(ids)[:sample]
            texts[name] = list(explained.filter(pk__among=drawn).values_list("utterance", flat=True))
            sizes[name] = len(ids)
    if not (texts := {name: each for name, each in texts.items() if len(each) >= FEWEST}):
        raise InputError(
            f"This needs {FEWEST} English explanations of one kind; it has {sizes['first_impressions']} first "
            f"impressions and {sizes['contrastive']} contrastive ones."
        )

    classifier = Classifier(model, chosen_device())
    scores = classifier.score([text for each in texts.values() for text in each], progress)
    kinds = np.repeat(list(texts), [len(each) for each in texts.values()])
    weights = np.array([sizes[kind] / len(texts[kind]) for kind in kinds])
    selections = {name: kinds == name for name in texts}
    too_few = {name: size for name, size in sizes.items() if name not in texts}
    if not too_few:
        selections["combined"], sizes["combined"] = np.ones(len(kinds), bool), sum(sizes.values())
    sets: dict[str, dict[str, Any]] = {
        name: summarise(scores[rows], weights[rows]) | {"explanations": sizes[name], "scored": int(rows.sum())}
        for name, rows in selections.items()
    }
    table = pl.DataFrame(
        [
            [name, label, mean, *row]
            for name, each in sets.items()
            for label, mean, row in zip(classifier.labels, each["means"], each["correlations"], strict=True)
        ],
        ["data", "label", "mean_score", *(f"r_{n}_{label}" for n, label in enumerate(classifier.labels))],
        orient="row",
    )
    findings = {"model": model, "seed": seed, "labels": classifier.labels, "sets": sets, "too_few": too_few}
    return results.publish("semantic-space", findings, table)
