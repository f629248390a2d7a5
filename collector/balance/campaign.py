"""A contrastive study's anchors and answers as arrays, for the planner and the simulation."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from collector.balance.landscape import Landscape
from collector.balance.priority import Planner
from collector.collecting.anchors import plan_anchors
from collector.emotions import NEGATIVE, POSITIVE
from collector.frames import read_frame
from collector.models import Assignment, Study
from collector.similarity.stored import GRID


@dataclass
class Campaign:
    """Anchor arrays are in resting order."""

    landscape: Landscape
    scope: np.ndarray
    ids: np.ndarray
    signs: np.ndarray
    candidates: np.ndarray
    free: np.ndarray
    leased: np.ndarray
    answered: np.ndarray
    picks: np.ndarray

    def planner(self) -> Planner:
        landscape = self.landscape
        return Planner(
            averaging=landscape.averaging, scope=self.scope, first=landscape.votes.first, candidates=self.candidates,
            signs=self.signs,
        )  # fmt: skip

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
    leases = Assignment.objects.filter(status=Assignment.Status.LEASED).values_list("anchor", flat=True)
    open_leases = pl.DataFrame({"id": list(leases)}, {"id": pl.Int32}).group_by("id").len("leased")
    anchors = anchors.join(open_leases, on="id", how="left", maintain_order="left").with_columns(
        pl.col("leased").fill_null(0)
    )
    size = len(landscape.neighbours)
    columns = picked["choice"].to_numpy() + size * (picked["emotion"].to_numpy() < NEGATIVE.start)
    return _campaign(study, landscape, anchors, np.bincount(columns.astype(int), minlength=2 * size))


def imagined_campaign(study: Study, landscape: Landscape, rng: np.random.Generator) -> Campaign:
    """What an unsaved study would be if it opened now."""
    anchors = plan_anchors(study, rng).filter(hidden=False).with_columns(id=0, free=study.per_anchor, leased=0)
    return _campaign(study, landscape, anchors, np.zeros(2 * len(landscape.neighbours), int))


def _campaign(study: Study, landscape: Landscape, anchors: pl.DataFrame, picks: np.ndarray) -> Campaign:
    if study.candidates == Study.Candidates.PAPER:
        packed = b"".join(row[: 8 * GRID].ljust(8 * GRID, b"\0") for row in anchors["fixed_candidates"])
        candidates = np.frombuffer(packed, "<i4").reshape(-1, GRID, 2)[:, :, 0]
    else:
        candidates = landscape.neighbours[anchors["painting_id"].to_numpy()]
    free, leased = (anchors[name].to_numpy().astype(int) for name in ("free", "leased"))
    return Campaign(
        landscape=landscape,
        scope=landscape.scope(study.styles),
        ids=anchors["id"].to_numpy(),
        signs=anchors["sign"].to_numpy(),
        candidates=np.where(landscape.mask(pl.col("hidden"))[candidates], 0, candidates),
        free=free,
        leased=leased,
        answered=study.per_anchor - free - leased,
        picks=picks,
    )
