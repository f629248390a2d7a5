"""First impressions of a contrastive study's chosen and unchosen candidates, by people who do not know which."""

from typing import TYPE_CHECKING, Any

import numpy as np

from collector.collecting.contrast import contrast
from collector.collecting.kinds.base import Pool, TaskKind
from collector.labels.label_set import LabelSet
from collector.models import Study

if TYPE_CHECKING:
    import polars as pl


class BlindCheck(TaskKind):
    name = "blind-check"
    title = "Blind check"
    can_be_chosen = False

    def choose_anchors(self, study: Study, pool: Pool) -> pl.DataFrame:
        checked = [pk for pair in study.checked_pairs or [] for pk in pair[:2]]
        return pool.paintings.filter(pool.paintings["painting_id"].is_in(checked))

    def figures(self, study: Study, picks: pl.DataFrame, labels: LabelSet) -> dict[str, Any]:
        """Compare the chosen paintings with the unchosen.

        Only the check's own ratings count: earlier votes were seen by nobody blind, or shaped the choice.
        """
        pairs = np.array(study.checked_pairs)
        ratings = np.zeros((pairs[:, :2].max() + 1, len(labels)), int)
        np.add.at(ratings, (picks["choice"].to_numpy(), picks["emotion"].to_numpy()), 1)
        return {"contrast": contrast(pairs, ratings, labels.poles) | {"sampled": len(pairs)}}
