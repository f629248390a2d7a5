"""The tallies as arrays, indexed by painting id."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from collector.annotations.tallies import IN_DATASET
from collector.core.database import execute, id_list
from collector.core.frames import read_frame
from collector.emotions import BIAS_THRESHOLD, COLUMNS, NEGATIVE, POSITIVE


@dataclass
class Votes:
    """Row i holds the nine counts of the painting with id i."""

    first: np.ndarray
    contrastive: np.ndarray

    @cached_property
    def combined(self) -> np.ndarray:
        return self.first + self.contrastive


def load_votes(only: Collection[int] | None = None) -> Votes:
    """Of all paintings, or with zeros for all but these. Call inside a snapshot."""
    size = execute("SELECT COALESCE(MAX(id), 0) + 1 FROM collector_painting")[0][0]
    schema = {"painting": pl.Int32, "contrastive": pl.Boolean} | dict.fromkeys(COLUMNS, pl.Int32)
    wanted = "TRUE" if only is None else f"painting_id IN ({id_list(only)})"
    if execute("SELECT 1 FROM collector_source WHERE NOT tallied AND state <> 'loading' LIMIT 1"):
        # An import is still counting, or was killed while it did: only the annotations are whole.
        counts = ", ".join(f"COUNT(*) FILTER (WHERE emotion = {index})" for index in range(len(COLUMNS)))
        sql = f"""SELECT painting_id, contrastive, {counts} FROM collector_annotation a
            WHERE {IN_DATASET} AND {wanted} GROUP BY 1, 2"""
    else:
        sql = f"SELECT painting_id, contrastive, {', '.join(COLUMNS)} FROM collector_tally WHERE {wanted}"
    table = read_frame(sql, schema).to_numpy()
    counted = np.zeros((2, size, len(COLUMNS)), np.int32)
    counted[table[:, 1], table[:, 0]] = table[:, 2:]
    return Votes(counted[0], counted[1])


def scores(counts: np.ndarray) -> np.ndarray:
    """(positive - negative) / all votes, and 0 with no votes."""
    lean = counts[..., POSITIVE].sum(-1) - counts[..., NEGATIVE].sum(-1)
    return lean / np.maximum(counts.sum(-1), 1)


def is_biased(counts: np.ndarray) -> np.ndarray:
    return np.abs(scores(counts)) > BIAS_THRESHOLD
