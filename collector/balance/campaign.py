"""A contrastive study's anchors and answers as arrays, for the planner and the simulation."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from django.db.models import BinaryField
from django.db.models.functions import Substr

from collector.annotations.votes import Voters
from collector.balance.grids import Grids
from collector.balance.priority import Planner
from collector.balance.snapshot import Balance, Snapshot
from collector.collecting.anchors import plan_anchors
from collector.collecting.leases import open_leases
from collector.core.frames import read_frame
from collector.labels.poles import lean
from collector.models import Anchor, Study
from collector.similarity.stored import GRID, STORED


@dataclass
class Campaign:
    """Anchor arrays are in resting order."""

    balance: Balance
    study: Study
    ids: np.ndarray
    grids: Grids
    free: np.ndarray
    leased: np.ndarray
    picks: np.ndarray
    _planner: tuple[int, Planner] | None = None

    @property
    def scope(self) -> np.ndarray:
        return self.balance.scope(self.study)

    @property
    def answered(self) -> np.ndarray:
        return self.study.per_anchor - self.free - self.leased

    def follow(self, answered_anchors: set[int], picked: pl.DataFrame) -> None:
        """Read again the places of the anchors that have been answered, or are or were leased."""
        leases = open_leases("anchor")
        moved = np.flatnonzero(np.isin(self.ids, [*answered_anchors, *leases]) | (self.leased > 0))
        ids = self.ids[moved].tolist()
        free = dict(Anchor.objects.filter(pk__among=ids).values_list("pk", "free_places"))
        self.free[moved], self.leased[moved] = [free[pk] for pk in ids], [leases[pk] for pk in ids]
        size = len(self.balance.votes.first)
        columns = picked["choice"].to_numpy() + size * (self.balance.poles[picked["emotion"].to_numpy()] > 0)
        self.picks = np.bincount(columns.astype(int), minlength=2 * size)

    def planner(self) -> Planner:
        balance = self.balance
        if self._planner is None or self._planner[0] != balance.edition:
            planner = Planner(
                averaging=balance.averaging,
                scope=self.scope,
                first=balance.votes.first,
                poles=balance.poles,
                grids=self.grids,
            )
            self._planner = balance.edition, planner
        return self._planner[1]

    def lean_and_votes(self) -> tuple[np.ndarray, np.ndarray]:
        counts = self.balance.votes.combined
        return lean(counts, self.balance.poles), counts.sum(1)


def load_campaign(study: Study, snapshot: Snapshot, picked: pl.DataFrame) -> Campaign:
    """Read a study's anchors, in the snapshot's transaction. `picked` has the `choice` and `emotion` of its answers."""
    anchors = read_frame(
        study.anchors.filter(hidden=False),
        id=pl.Int32,
        painting_id=pl.Int32,
        sign=pl.Int8,
        free=("free_places", pl.Int32),
        resting_turn=pl.Float64,
        fixed_candidates=(Substr("fixed_candidates", 1, 8 * _width(study), output_field=BinaryField()), pl.Binary),
    )
    campaign = _campaign(study, snapshot, anchors.sort("resting_turn"))
    campaign.follow(set(), picked)
    return campaign


def imagined_campaign(study: Study, snapshot: Snapshot, rng: np.random.Generator) -> Campaign:
    """What an unsaved study would be if it opened now."""
    anchors = plan_anchors(study, rng).filter(hidden=False).with_columns(id=0, free=study.per_anchor)
    return _campaign(study, snapshot, anchors)


def _width(study: Study) -> int:
    """How many of an anchor's candidates can come into its grid."""
    return STORED if study.painting_limit else GRID


def _campaign(study: Study, snapshot: Snapshot, anchors: pl.DataFrame) -> Campaign:
    width = _width(study)
    if study.candidates == Study.Candidates.PAPER:
        packed = b"".join(row[: 8 * width].ljust(8 * width, b"\0") for row in anchors["fixed_candidates"])
        candidates = np.frombuffer(packed, "<i4").reshape(-1, width, 2)[:, :, 0]
    else:
        neighbours = snapshot.all_neighbours if width > GRID else snapshot.neighbours
        candidates = neighbours[anchors["painting_id"].to_numpy()]
    visible = np.where(snapshot.mask(pl.col("hidden"))[candidates], 0, candidates)
    return Campaign(
        balance=snapshot.balance(Voters.of(study)),
        study=study,
        ids=anchors["id"].to_numpy(),
        grids=Grids(visible, anchors["sign"].to_numpy(), snapshot.groups, study.painting_limit, GRID),
        free=anchors["free"].to_numpy().astype(int),
        leased=np.zeros(anchors.height, int),
        picks=np.zeros(2 * len(snapshot.neighbours), int),
    )
