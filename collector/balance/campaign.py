"""A contrastive study's anchors and answers as arrays, for the planner and the simulation."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from collector.balance.priority import Planner
from collector.balance.snapshot import Landscape
from collector.collecting.anchors import plan_anchors
from collector.collecting.leases import open_leases
from collector.core.database import execute, id_list
from collector.core.frames import read_frame
from collector.emotions import NEGATIVE, POSITIVE
from collector.models import Study
from collector.similarity.stored import GRID


@dataclass
class Campaign:
    """Anchor arrays are in resting order."""

    landscape: Landscape
    study: Study
    ids: np.ndarray
    signs: np.ndarray
    candidates: np.ndarray
    free: np.ndarray
    leased: np.ndarray
    picks: np.ndarray
    _planner: tuple[int, Planner] | None = None

    @property
    def scope(self) -> np.ndarray:
        return self.landscape.scope(self.study)

    @property
    def answered(self) -> np.ndarray:
        return self.study.per_anchor - self.free - self.leased

    def follow(self, answered_anchors: set[int], picked: pl.DataFrame) -> None:
        """Read again the places of the anchors that have been answered, or are or were leased."""
        leases = open_leases("anchor")
        moved = np.flatnonzero(np.isin(self.ids, [*answered_anchors, *leases]) | (self.leased > 0))
        ids = self.ids[moved].tolist()
        free = dict(execute(f"SELECT id, free_places FROM collector_anchor WHERE id IN ({id_list(ids)})"))
        self.free[moved], self.leased[moved] = [free[pk] for pk in ids], [leases[pk] for pk in ids]
        size = len(self.landscape.neighbours)
        columns = picked["choice"].to_numpy() + size * (picked["emotion"].to_numpy() < NEGATIVE.start)
        self.picks = np.bincount(columns.astype(int), minlength=2 * size)

    def planner(self) -> Planner:
        landscape = self.landscape
        if self._planner is None or self._planner[0] != landscape.edition:
            planner = Planner(
                averaging=landscape.averaging, scope=self.scope, first=landscape.votes.first,
                candidates=self.candidates, signs=self.signs,
            )  # fmt: skip
            self._planner = landscape.edition, planner
        return self._planner[1]

    def lean_and_votes(self) -> tuple[np.ndarray, np.ndarray]:
        counts = self.landscape.votes.combined
        return counts[:, POSITIVE].sum(1) - counts[:, NEGATIVE].sum(1), counts.sum(1)


def load_campaign(study: Study, landscape: Landscape, picked: pl.DataFrame) -> Campaign:
    """Call inside the landscape's snapshot. `picked` has the `choice` and `emotion` of the study's answers."""
    anchors = read_frame(
        f"""SELECT id, painting_id, sign, free_places, resting_turn, SUBSTR(fixed_candidates, 1, {8 * GRID})
        FROM collector_anchor WHERE study_id = {study.pk} AND NOT hidden""",
        {
            "id": pl.Int32, "painting_id": pl.Int32, "sign": pl.Int8, "free": pl.Int32, "resting_turn": pl.Float64,
            "fixed_candidates": pl.Binary,
        },
    ).sort("resting_turn")  # fmt: skip
    campaign = _campaign(study, landscape, anchors)
    campaign.follow(set(), picked)
    return campaign


def imagined_campaign(study: Study, landscape: Landscape, rng: np.random.Generator) -> Campaign:
    """What an unsaved study would be if it opened now."""
    anchors = plan_anchors(study, rng).filter(hidden=False).with_columns(id=0, free=study.per_anchor)
    return _campaign(study, landscape, anchors)


def _campaign(study: Study, landscape: Landscape, anchors: pl.DataFrame) -> Campaign:
    if study.candidates == Study.Candidates.PAPER:
        packed = b"".join(row[: 8 * GRID].ljust(8 * GRID, b"\0") for row in anchors["fixed_candidates"])
        candidates = np.frombuffer(packed, "<i4").reshape(-1, GRID, 2)[:, :, 0]
    else:
        candidates = landscape.neighbours[anchors["painting_id"].to_numpy()]
    return Campaign(
        landscape=landscape,
        study=study,
        ids=anchors["id"].to_numpy(),
        signs=anchors["sign"].to_numpy(),
        candidates=np.where(landscape.mask(pl.col("hidden"))[candidates], 0, candidates),
        free=anchors["free"].to_numpy().astype(int),
        leased=np.zeros(anchors.height, int),
        picks=np.zeros(2 * len(landscape.neighbours), int),
    )
