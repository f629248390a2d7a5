"""Sorts minority labels into those that fit their author, and those that nothing explains."""

from dataclasses import dataclass

import numpy as np
from torch import Tensor

from collector.research.disagreement.heads import DisCo, Labels, Tick

FOLDS = 3


@dataclass
class Dissent:
    personal: np.ndarray  # DisCo's probability of each label, from a model that did not see it
    predicted: np.ndarray
    consistent: np.ndarray
    unexplained: np.ndarray


def sort_dissent(
    features: Tensor,
    labels: Labels,
    counts: np.ndarray,
    by_majority: np.ndarray,
    seed: int = 0,
    tick: Tick = lambda: None,
) -> Dissent:
    """Sort the minority labels that the majority model doubts into consistent and unexplained ones.

    `counts` has every item's votes; `by_majority` is the majority model's probability of each given label.
    Each label is held out, since a model that had seen it would call a random click consistent too.
    """
    rows, classes = np.arange(len(labels.label)), counts.shape[1]
    fold = np.random.default_rng(seed).permutation(rows) % FOLDS
    chances = np.zeros((len(rows), classes))
    for held in (fold == number for number in range(FOLDS)):
        model = DisCo(features, labels[~held], labels.rater.max() + 1, classes, seed, tick)
        chances[held] = model.predict(labels[held])
    personal = chances[rows, labels.label]

    # A quarter of the way from chance to certainty.
    likely = 1 / classes + (1 - 1 / classes) / 4
    doubted = (counts[labels.item, labels.label] < counts.max(1)[labels.item]) & (by_majority < 1 / classes)
    return Dissent(personal, chances.argmax(1), doubted & (personal >= likely), doubted & (personal < likely))
