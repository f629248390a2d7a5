"""One painting and every label: a collection's first round."""

from typing import TYPE_CHECKING

import numpy as np

from collector.collecting.kinds.base import Pool, TaskKind
from collector.models import Study

if TYPE_CHECKING:
    import polars as pl


class FirstImpression(TaskKind):
    name = "first-impression"
    title = "First impression"

    def choose_anchors(self, study: Study, pool: Pool) -> pl.DataFrame:
        """Every picture once, those with the fewest votes first."""
        originals = pool.paintings.select("painting_id", "group").group_by("group").min()["painting_id"]
        in_order = pool.paintings[np.argsort(pool.counts.sum(1), kind="stable")]
        return in_order.filter(in_order["painting_id"].is_in(originals.implode()))
