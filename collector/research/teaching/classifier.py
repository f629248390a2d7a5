"""A small classifier for a person's own categories: ridge regression on frozen embeddings. Arrays in, arrays out."""

from typing import NamedTuple

import numpy as np

RIDGE = 0.5
SHARPNESS = 8  # turns scores near 0 and 1 into something like confidences


class Taught(NamedTuple):
    categories: np.ndarray  # of every painting
    confidences: np.ndarray
    held_out: np.ndarray  # what each example is taken for when it is left out


def teach(vectors: np.ndarray, examples: np.ndarray, categories: np.ndarray) -> Taught:
    """`examples` are rows of `vectors`. Each category weighs the same, however many examples it has."""
    centre = vectors[:: max(1, len(vectors) // 2000)].mean(0)
    inputs = vectors[examples].astype(float) - centre
    scale = 1 / max(np.linalg.norm(inputs, axis=1).mean(), 1e-9)
    inputs *= scale
    counts = np.bincount(categories)
    targets, weights = np.eye(len(counts))[categories] - 1 / len(counts), (counts.mean() / counts)[categories]
    solver = np.linalg.solve((inputs.T * weights) @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T * weights)
    directions = solver @ targets

    # For ridge regression, leaving one example out needs no new fit.
    leverage = np.einsum("ij,ji->i", inputs, solver)[:, None]
    held_out = ((inputs @ directions - leverage * targets) / (1 - leverage)).argmax(1)
    directions = (directions * scale).astype(np.float32)
    scores = vectors @ directions - centre @ directions
    odds = np.exp(SHARPNESS * (scores - scores.max(1, keepdims=True)))
    found, confidences = scores.argmax(1), 1 / odds.sum(1)
    found[examples], confidences[examples] = categories, 1
    return Taught(found, confidences, held_out)
