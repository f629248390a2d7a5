"""The points that a data map draws."""

from typing import Any

import numpy as np
import polars as pl

POINTS_SHOWN = 2000


def sample_points(table: pl.DataFrame, seed: int) -> list[tuple[Any, ...]]:
    sample = table[np.sort(np.random.default_rng(seed).permutation(table.height)[:POINTS_SHOWN])]
    place = pl.col("variability", "confidence", "agreement").cast(pl.Float64).round(3)
    return sample.select("painting_id", place).rows()
