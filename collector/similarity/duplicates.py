"""Finds the pictures that are copies of one another. Arrays in, arrays out."""

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

SKETCH_SIDE = 16
# (CLIP cosine, correlation of the sketches): a pair that clears any row is one picture. CLIP alone would
# join different pictures of one plain motif, and miss a copy that was compressed hard.
EVIDENCE = ((0.9995, -1.0), (0.98, 0.8), (0.85, 0.99))
LEAST_COSINE = min(cosine for cosine, _ in EVIDENCE)


def sketch(image: Image.Image) -> bytes:
    return image.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BOX).convert("L").tobytes()


def are_twins(first: np.ndarray, second: np.ndarray, cosines: np.ndarray, sketches: np.ndarray) -> np.ndarray:
    """For each pair of row numbers, whether they show one picture."""
    centred = sketches - sketches.mean(1, keepdims=True, dtype=np.float32)
    centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)
    correlations = np.zeros(len(first), np.float32)
    for start in range(0, len(first), 20_000):
        part = slice(start, start + 20_000)
        correlations[part] = np.einsum("ij,ij->i", centred[first[part]], centred[second[part]])
    return np.any([(cosines > cosine) & (correlations >= least) for cosine, least in EVIDENCE], axis=0)


def groups(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row, the lowest row that it is linked to, directly or through others."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(size, size))
    _, component = connected_components(links, directed=False)
    return np.unique(component, return_index=True)[1][component]
