"""A trained presence model as plain arrays, which a page can apply without torch."""

import io
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

PRESENT = 0.5


@dataclass
class Presence:
    for_cells: np.ndarray  # features by words
    for_whole: np.ndarray
    bias: np.ndarray

    def heat(self, whole: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """For each picture, cell and word, the chance that the word is present there."""
        return expit(cells.astype(np.float32) @ self.for_cells + (whole @ self.for_whole + self.bias)[:, None])

    def __call__(self, whole: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """Noisy-OR over the grid."""
        parts = [slice(start, start + 256) for start in range(0, len(whole), 256)]
        return np.concatenate([1 - (1 - self.heat(whole[part], cells[part])).prod(1) for part in parts])

    def to_bytes(self) -> bytes:
        data = io.BytesIO()
        np.savez(data, **vars(self))
        return data.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Presence":
        return cls(**np.load(io.BytesIO(data)))
