"""Reading simulated curves of bias against tasks. Arrays in, numbers out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


def tasks_to_reach(tasks: Sequence[float], biases: Sequence[float], bias: float) -> float | None:
    """Where a curve first falls to this bias, between two of its points."""
    for index, here in enumerate(biases):
        if here <= bias:
            if index == 0:
                return 0
            share = (biases[index - 1] - bias) / (biases[index - 1] - here)
            return tasks[index - 1] + share * (tasks[index] - tasks[index - 1])
    return None


@dataclass
class Curves:
    """The bias after so many further tasks: as expected, and at either end of its range."""

    tasks: list[float]
    expected: list[float]
    low: list[float]
    high: list[float]

    def at(self, tasks: float) -> dict[str, float]:
        curves = {"bias": self.expected, "bias_low": self.low, "bias_high": self.high}
        return {name: float(np.interp(tasks, self.tasks, curve)) for name, curve in curves.items()}

    def from_here(self, done: int, bias: float) -> Curves:
        """What is left after more tasks, moved to today's bias, so that a forecast is as fresh as the statistics."""
        ahead = [done, *(tasks for tasks in self.tasks if tasks > done)]

        def moved(curve: list[float]) -> np.ndarray:
            values = np.interp(ahead, self.tasks, curve)
            return np.maximum(bias + (values - values[0]), 0)

        expected = moved(self.expected)
        low, high = np.minimum(moved(self.low), expected), np.maximum(moved(self.high), expected)
        return Curves([tasks - done for tasks in ahead], expected.tolist(), low.tolist(), high.tolist())
