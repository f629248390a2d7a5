"""Everything that balance depends on, as arrays indexed by painting id."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from collector.annotations.votes import Votes, load_votes, scores
from collector.balance import measures
from collector.core.frames import read_frame
from collector.models import Study
from collector.similarity.stored import load_neighbours


@dataclass
class Landscape:
    votes: Votes
    neighbours: np.ndarray
    paintings: pl.DataFrame  # id, art_style, has_picture, hidden
    tags: pl.DataFrame  # id, tag, name
    edition: int = 0  # rises when the first impressions change

    @cached_property
    def takes_part(self) -> np.ndarray:
        """A painting needs a first impression, and a picture by which to have a neighbourhood."""
        return (self.votes.first.sum(1) > 0) & self.mask(pl.col("has_picture"))

    @cached_property
    def averaging(self) -> csr_array:
        return measures.neighbourhoods(self.neighbours, self.takes_part)

    def take_votes(self, ids: list[int], newer: Votes) -> None:
        stale = ["local_bias"]
        if (self.votes.first[ids] != newer.first[ids]).any():
            self.votes.first[ids], self.edition = newer.first[ids], self.edition + 1
            stale += ["takes_part", "averaging"]
        self.votes.contrastive[ids] = newer.contrastive[ids]
        self.votes.combined[ids] = newer.first[ids] + newer.contrastive[ids]
        for name in stale:
            vars(self).pop(name, None)

    def mask(self, condition: pl.Expr) -> np.ndarray:
        selected = np.zeros(len(self.neighbours), bool)
        selected[self.paintings.filter(condition)["id"].to_numpy()] = True
        return selected

    def scope(self, study: Study) -> np.ndarray:
        """The paintings over which a study is measured: those of its styles and its tag."""
        wanted = pl.col("art_style").is_in(study.styles) if study.styles else pl.lit(True)
        if study.tag_id:
            wanted &= pl.col("id").is_in(self.tags.filter(tag=study.tag_id)["id"].implode())
        return self.takes_part & self.mask(wanted)

    @cached_property
    def local_bias(self) -> np.ndarray:
        return measures.local_bias(self.averaging, scores(self.votes.combined))

    def bias(self, scope: np.ndarray) -> float:
        return float(self.local_bias[scope].sum() / max(scope.sum(), 1))


def load_landscape() -> Landscape:
    """Call inside a snapshot."""
    votes = load_votes()
    paintings = read_frame(
        "SELECT id, art_style, digest <> '', hidden FROM collector_painting",
        {"id": pl.Int32, "art_style": pl.String, "has_picture": pl.Boolean, "hidden": pl.Boolean},
    )
    tags = read_frame(
        "SELECT painting_id, tag_id, name FROM collector_tagging JOIN collector_tag t ON t.id = tag_id WHERE present",
        {"id": pl.Int32, "tag": pl.Int32, "name": pl.String},
    )
    return Landscape(votes, load_neighbours(len(votes.first)), paintings, tags)
