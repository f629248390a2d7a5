"""A classifier for a person's own categories: logistic regression on frozen embeddings. Arrays in, arrays out.

People label about as many examples of each category, however rare it is. So the classifier also learns from a sample of
unlabelled paintings, which show how common each category is and what the ordinary painting looks like.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from threadpoolctl import threadpool_limits

# Chosen on painters and subjects. benchmarks/teach_rare.py reports on styles.
LOOSENESS = 40  # the inverse of the penalty on large weights
UNLABELLED, UNLABELLED_WEIGHT = 600, 60  # together, they weigh as much as that many examples
# Each round shrinks the smallest category. One that starts too large needs many, and after that it loses true members.
MOST_ROUNDS, SMALL, MINORITY, SETTLED = 8, 0.08, 0.25, 0.8
SHARPNESS = 2  # of the guesses for them, since a model with few examples is too unsure
CAUTION = 1.1  # learning from its own guesses makes it too sure, and a count of misses had better err high
FOLDS = 5
LEAN = 1.0  # toward rare categories, since missing one costs more than a false find
INTERCEPT = 4.5  # as a constant input, whose size makes its penalty slight


class Taught(NamedTuple):
    categories: np.ndarray  # of every painting
    confidences: np.ndarray  # lowest where two categories are tied
    wrong: np.ndarray  # for each category, how many of its paintings are expected not to belong
    missed: np.ndarray  # and how many of the others are expected to


@threadpool_limits.wrap(limits=1, user_api="blas")  # NumPy's threads and SciPy's fight, which is ten times slower
def teach(vectors: np.ndarray, examples: np.ndarray, categories: np.ndarray) -> Taught:
    """Classify all `vectors`, given the categories of those in the rows `examples`."""
    order = np.random.default_rng(0).permutation(len(vectors))
    unlabelled = order[~np.isin(order, examples)][:UNLABELLED]
    centre = vectors[order[:2000]].mean(0)
    inputs = vectors[np.concatenate([examples, unlabelled])] - centre
    scale = 1 / max(np.linalg.norm(inputs, axis=1).mean(), 1e-9)
    inputs = np.column_stack([inputs * scale, np.full(len(inputs), INTERCEPT)]).astype(np.float32)
    known, others = np.eye(categories.max() + 1, dtype=np.float32)[categories], inputs[len(examples) :]

    def shares(weights: np.ndarray) -> np.ndarray:
        counts = np.bincount((others @ weights).argmax(1), minlength=known.shape[1]) + 1
        return counts / counts.sum()

    balance = (np.bincount(categories).mean() / np.bincount(categories))[categories, None]
    weights = _first_fit(inputs[: len(examples)], categories, known * balance)
    smallest = [shares(weights).min()]
    while len(others) and not _has_shrunk_enough(smallest):
        guesses = softmax(SHARPNESS * others @ weights + np.log(shares(weights)), axis=1)
        targets = np.vstack([known * np.sqrt(balance), guesses * min(UNLABELLED_WEIGHT / len(others), 0.5)])
        weights = _fit(inputs, targets, weights)
        smallest.append(shares(weights).min())

    directions = (weights[:-1] * scale).astype(np.float32)
    scores = vectors @ directions - centre @ directions + INTERCEPT * weights[-1]
    chances, leaning = softmax(scores / CAUTION, axis=1), softmax(scores - LEAN * shares(weights), axis=1)
    chances[examples] = leaning[examples] = known
    found = leaning.argmax(1)
    right = np.bincount(found, chances[np.arange(len(found)), found], known.shape[1])
    wrong = np.bincount(found, minlength=known.shape[1]) - right
    return Taught(found, leaning.max(1), wrong, chances.sum(0) - right)


def _has_shrunk_enough(smallest: list[float]) -> bool:
    """Say whether to stop, given the smallest category's share at first and after each round."""
    rounds, share = len(smallest) - 1, smallest[-1]
    has_settled = rounds >= 2 and SETTLED * smallest[-2] < share < MINORITY
    return has_settled or (rounds >= 3 and share < SMALL) or rounds == MOST_ROUNDS


def _first_fit(inputs: np.ndarray, categories: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Fit the examples alone, and put each boundary halfway between examples that the model has not seen.

    Otherwise the category with fewer examples gets too little, and learning from guesses then takes the rest from it.
    """
    weights = _fit(inputs, targets, np.zeros((inputs.shape[1], targets.shape[1])))
    folds, unseen = np.argsort(np.argsort(categories, kind="stable")) % FOLDS, np.zeros(targets.shape)
    if len(several := np.flatnonzero(np.bincount(categories) > 1)) > 1:
        for held in (folds == fold for fold in np.unique(folds)):
            unseen[held] = inputs[held] @ _fit(inputs[~held], targets[~held], weights)
        means = np.array([unseen[categories == each][:, several].mean(0) for each in several])
        margins = np.diag(means)[:, None] - means  # by which the row's examples beat the column's category
        weights[-1, several] += (margins.T - margins).mean(1) / 2 / INTERCEPT
    return weights


def _fit(inputs: np.ndarray, targets: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Fit a logistic regression. Each row of `targets` sums to that input's weight."""
    importance = targets.sum(1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(start.shape)
        logs = log_softmax((inputs @ weights.astype(np.float32)).astype(float), axis=1)
        slope = inputs.T @ (importance * np.exp(logs) - targets).astype(np.float32) + 2 * weights / LOOSENESS
        return flat @ flat / LOOSENESS - (targets * logs).sum(), slope.ravel()

    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-6})
    return found.x.reshape(start.shape)
