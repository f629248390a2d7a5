"""The majority-label model, DisCo (Weerasooriya et al. 2023), and their data maps (Swayamdipta et al. 2020)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

EPOCHS = 8
FEWEST_STEPS_AN_EPOCH, MOST_STEPS_AN_EPOCH = 10, 400
Tick = Callable[[], None]


@dataclass
class Labels:
    """Individual labels. Items and raters are row numbers."""

    item: np.ndarray
    rater: np.ndarray
    label: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Labels:
        return Labels(self.item[rows], self.rater[rows], self.label[rows])

    def counts(self, of: np.ndarray, size: int, classes: int) -> np.ndarray:
        return np.bincount(of.astype(int) * classes + self.label, minlength=size * classes).reshape(size, classes)


@dataclass
class DataMap:
    confidence: np.ndarray
    variability: np.ndarray
    correctness: np.ndarray


def standardised(features: np.ndarray) -> Tensor:
    centred = features.astype(np.float32) - features.mean(0, dtype=np.float32)
    return torch.from_numpy(centred / max(float(centred.std()), 1e-9))


def majority(counts: np.ndarray, seed: int) -> np.ndarray:
    """Return each item's most frequent label. Ties are drawn by lot, or the first label would win them all."""
    return (counts + np.random.default_rng(seed).random(counts.shape) / 2).argmax(1)


def _train(
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    predict: Callable[[], np.ndarray],
    given: np.ndarray,
    rate: float,
    tick: Tick,
) -> DataMap:
    size = len(given)
    batch = int(np.clip(200, size / MOST_STEPS_AN_EPOCH, max(8, size / FEWEST_STEPS_AN_EPOCH)))
    optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
    chances, right = [], []
    for _ in range(EPOCHS):
        model.train()
        for rows in torch.randperm(size).split(batch):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()
        model.eval()
        predicted = predict()
        chances.append(predicted[np.arange(size), given])
        right.append(predicted.argmax(1) == given)
        tick()
    return DataMap(np.mean(chances, 0), np.std(chances, 0), np.mean(right, 0))


class MajorityModel:
    """A linear head that learns each item's most frequent label."""

    def __init__(self, features: Tensor, counts: np.ndarray, seed: int = 0, tick: Tick = lambda: None) -> None:
        torch.manual_seed(seed)
        self.features, self.items = features, np.flatnonzero(counts.sum(1))
        self.labels = majority(counts[self.items], seed)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(features.shape[1], counts.shape[1]))
        inputs, targets = features[torch.from_numpy(self.items)], torch.from_numpy(self.labels)

        def loss(rows: Tensor) -> Tensor:
            return functional.cross_entropy(self.head(inputs[rows]), targets[rows])

        self.map = _train(self.head, loss, lambda: self.predict(self.items), self.labels, 0.002, tick)

    @torch.no_grad()
    def predict(self, items: np.ndarray) -> np.ndarray:
        return self.head(self.features).softmax(1).numpy()[items]


class DisCo(nn.Module):
    """Predicts one rater's label, and is held to the item's and the rater's label distributions as well."""

    def __init__(
        self, features: Tensor, labels: Labels, raters: int, classes: int, seed: int = 0, tick: Tick = lambda: None
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.features, self.classes = features, classes
        self.project, self.raters = nn.Linear(features.shape[1], 128), nn.Embedding(raters, 64)
        self.first, self.second, self.heads = nn.Linear(128 + 64, 128), nn.Linear(128, 128), nn.Linear(128, 3 * classes)
        nn.init.normal_(self.raters.weight, std=0.05)  # so that a rater with no labels is an average one
        item, rater, label = (torch.from_numpy(column.astype(np.int64)) for column in vars(labels).values())
        of_items, of_raters = (
            functional.normalize(torch.from_numpy(labels.counts(of, size, classes)).float(), p=1)
            for of, size in ((labels.item, len(features)), (labels.rater, raters))
        )

        def loss(rows: Tensor) -> Tensor:
            seen = functional.dropout(features[item[rows]], 0.5)
            own, as_item, as_rater = self._scores(self.project(seen), rater[rows]).log_softmax(2).unbind(1)
            return (
                functional.nll_loss(own, label[rows])
                + functional.kl_div(as_item, of_items[item[rows]], reduction="batchmean")
                + functional.kl_div(as_rater, of_raters[rater[rows]], reduction="batchmean")
            )

        self.map = _train(self, loss, lambda: self.predict(labels), labels.label, 0.002, tick)

    def _scores(self, projected: Tensor, raters: Tensor) -> Tensor:
        hidden = functional.softsign(self.first(torch.cat([functional.softsign(projected), self.raters(raters)], 1)))
        hidden = hidden + functional.softsign(self.second(functional.dropout(hidden, 0.5, self.training)))
        return self.heads(hidden).unflatten(1, (3, self.classes))

    @torch.no_grad()
    def predict(self, labels: Labels) -> np.ndarray:
        projected = self.project(self.features)
        parts = zip(
            *(torch.from_numpy(of.astype(np.int64)).split(20_000) for of in (labels.item, labels.rater)), strict=True
        )
        return torch.cat([self._scores(projected[items], raters)[:, 0].softmax(1) for items, raters in parts]).numpy()
