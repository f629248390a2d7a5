"""What the disagreement models predict: each label, or each label's sign."""

from typing import NamedTuple

import numpy as np
import polars as pl

from collector.labels.label_set import LabelSet
from collector.models import Label


class Classes(NamedTuple):
    names: pl.Series
    of_label: np.ndarray  # for each label's number, its place in `names`

    def counts(self, by_label: np.ndarray) -> np.ndarray:
        """Sum the labels' columns into the classes'."""
        return by_label @ np.eye(len(self.names), dtype=int)[self.of_label]


def emotions(labels: LabelSet) -> Classes:
    return Classes(pl.Series(labels.keys), np.arange(len(labels)))


def signs(labels: LabelSet) -> Classes:
    """A class for each pole that has a label. An empty class would lower what counts as chance."""
    names: dict[int, str] = {pole.value: pole.label for pole in Label.Pole if pole.value in labels.poles}
    neutral = [label.key for label in labels if label.pole == Label.Pole.NEITHER]
    if len(neutral) == 1 and neutral[0] not in names.values():
        names[Label.Pole.NEITHER] = neutral[0]
    return Classes(pl.Series(list(names.values())), np.array([list(names).index(pole) for pole in labels.poles]))
