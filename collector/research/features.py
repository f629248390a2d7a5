"""Each picture's features, computed once and kept in storage. Reading them needs no torch."""

import hashlib
import io

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

GRID_SIDE = 7


def _path(model: str, digest: str) -> str:
    return f"features/{hashlib.sha256(model.encode()).hexdigest()[:12]}/{digest[:2]}/{digest}.npy"


def cached(model: str, digest: str) -> np.ndarray | None:
    try:
        with default_storage.open(_path(model, digest)) as file:
            return np.load(io.BytesIO(file.read()))
    except FileNotFoundError, ValueError, EOFError:  # the last two: a write that was cut short
        return None


def store(model: str, digest: str, features: np.ndarray) -> None:
    data = io.BytesIO()
    np.save(data, features)
    default_storage.save(_path(model, digest), ContentFile(data.getvalue()))


def coarse(grid: np.ndarray) -> np.ndarray:
    """Shrink a 7×7 grid to 4×4 cells, each the mean of the patches that it touches."""
    spans = [slice(GRID_SIDE * n // 4, -(-GRID_SIDE * (n + 1) // 4)) for n in range(4)]
    square = grid.reshape(GRID_SIDE, GRID_SIDE, -1).astype(np.float32)
    return np.array([square[rows, columns].mean((0, 1)) for rows in spans for columns in spans], np.float16)
