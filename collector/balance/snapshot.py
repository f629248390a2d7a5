"""Everything that balance depends on, as arrays indexed by painting id."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl
from django.db.models import IntegerField, Q
from django.db.models.functions import Coalesce
from scipy.sparse import csr_array

from collector.annotations.votes import EVERYBODY, Tallies, Voters, Votes, load_tallies
from collector.balance import measures
from collector.core.frames import read_frame
from collector.labels.poles import scores
from collector.models import Painting, Study, Tagging
from collector.pictures.filters import within
from collector.similarity.stored import STORED, load_neighbours


@dataclass
class Snapshot:
    """The paintings, with the votes of every language."""

    tallies: Tallies
    neighbours: np.ndarray
    paintings: pl.DataFrame  # id, art_style, has_picture, hidden, group
    tags: pl.DataFrame  # id, name
    _balances: dict[Voters, Balance] = field(default_factory=dict)
    _members: dict[int | None, np.ndarray] = field(default_factory=dict)

    def balance(self, voters: Voters = EVERYBODY) -> Balance:
        """The balance among these voters, which is kept and follows later answers."""
        if voters not in self._balances:
            self._balances[voters] = Balance(self, self.tallies.votes(voters))
        return self._balances[voters]

    def follow(self, painting_ids: Collection[int]) -> set[str]:
        """Read these paintings' votes again. Returns the languages in which any have changed."""
        newer, is_read = load_tallies(painting_ids), pl.col("painting").is_in(list(painting_ids))
        changed = pl.concat([self.tallies.rows.filter(is_read), newer.rows]).unique(keep="none")
        self.tallies.rows = pl.concat([self.tallies.rows.filter(~is_read), newer.rows])
        for voters, balance in self._balances.items():
            balance.take_votes(sorted(painting_ids), newer.votes(voters))
        return set(changed["language"])

    @cached_property
    def all_neighbours(self) -> np.ndarray:
        """Every stored neighbour, for a study with a limit per painting. Read it in the same transaction."""
        return load_neighbours(len(self.neighbours), STORED)

    @cached_property
    def groups(self) -> np.ndarray:
        """For each painting, the id that it shares with its duplicates."""
        groups = np.zeros(len(self.neighbours), np.int32)
        groups[self.paintings["id"].to_numpy()] = self.paintings["group"].to_numpy()
        return groups

    def mask(self, condition: pl.Expr) -> np.ndarray:
        selected = np.zeros(len(self.neighbours), bool)
        selected[self.paintings.filter(condition)["id"].to_numpy()] = True
        return selected

    def members(self, study: Study) -> np.ndarray:
        """A mask of the paintings that pass the study's filters."""
        if study.pk not in self._members:
            wanted = pl.col("has_picture")
            if study.styles or study.tag_id or study.where:
                wanted = pl.col("id").is_in(list(within(study).values_list("pk", flat=True)))
            self._members[study.pk] = self.mask(wanted)
        return self._members[study.pk]


@dataclass
class Balance:
    """The votes of some languages, over the paintings' neighbourhoods."""

    snapshot: Snapshot
    votes: Votes
    edition: int = 0  # rises when the first impressions change

    @property
    def poles(self) -> np.ndarray:
        return self.votes.labels.poles

    @cached_property
    def takes_part(self) -> np.ndarray:
        """A mask of the paintings that have a first impression, and a picture by which to have a neighbourhood."""
        return (self.votes.first.sum(1) > 0) & self.snapshot.mask(pl.col("has_picture"))

    @cached_property
    def averaging(self) -> csr_array:
        return measures.neighbourhoods(self.snapshot.neighbours, self.takes_part)

    def take_votes(self, ids: list[int], newer: Votes) -> None:
        stale = ["local_bias"]
        first, contrastive = newer.first[ids], newer.contrastive[ids]
        if (self.votes.first[ids] != first).any():
            self.votes.first[ids], self.edition = first, self.edition + 1
            stale += ["takes_part", "averaging"]
        self.votes.contrastive[ids] = contrastive
        self.votes.combined[ids] = first + contrastive
        for name in stale:
            vars(self).pop(name, None)

    def scope(self, study: Study) -> np.ndarray:
        """A mask of the paintings over which a study is measured."""
        return self.takes_part & self.snapshot.members(study)

    @cached_property
    def local_bias(self) -> np.ndarray:
        return measures.local_bias(self.averaging, scores(self.votes.combined, self.poles))

    def bias(self, scope: np.ndarray) -> float:
        return float(self.local_bias[scope].sum() / max(scope.sum(), 1))


def load_snapshot() -> Snapshot:
    """Read the paintings, their neighbours and their votes. Call inside a database snapshot."""
    tallies = load_tallies()
    paintings = read_frame(
        Painting.objects.all(),
        id=pl.Int32,
        art_style=pl.String,
        has_picture=(~Q(digest=""), pl.Boolean),
        hidden=pl.Boolean,
        group=(Coalesce("twin_group", "pk", output_field=IntegerField()), pl.Int32),
    )
    tags = read_frame(Tagging.objects.filter(present=True), id=("painting", pl.Int32), name=("tag__name", pl.String))
    return Snapshot(tallies, load_neighbours(tallies.size), paintings, tags)
