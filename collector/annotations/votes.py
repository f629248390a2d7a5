"""The tallies in memory, and as arrays that are indexed by painting id and label number."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from django.db.models import Max

from collector.annotations.tallies import counted_afresh
from collector.core.frames import read_frame
from collector.labels.label_set import LabelSet
from collector.labels.setup import current_labels
from collector.models import Painting, Source, Study, Tally


class Voters(NamedTuple):
    """The languages whose first impressions count, and those whose contrastive votes do. Empty means all."""

    first: tuple[str, ...] = ()
    contrastive: tuple[str, ...] = ()

    @classmethod
    def speaking(cls, language: str) -> Voters:
        return cls((language,), (language,))

    @classmethod
    def of(cls, study: Study) -> Voters:
        """A study's own answers always count, or it could not move the balance that it steers by."""
        if not study.vote_languages:
            return cls()
        return cls(tuple(sorted(study.vote_languages)), tuple(sorted({*study.vote_languages, *study.languages})))


EVERYBODY = Voters()


@dataclass
class Votes:
    first: np.ndarray
    contrastive: np.ndarray
    labels: LabelSet

    @cached_property
    def combined(self) -> np.ndarray:
        return self.first + self.contrastive


@dataclass
class Tallies:
    rows: pl.DataFrame  # painting, language, emotion, contrastive, count
    size: int  # one more than the highest painting id
    labels: LabelSet

    @property
    def languages(self) -> list[str]:
        """The one with the most votes first."""
        totals = self.rows.group_by("language").agg(pl.sum("count"))
        return totals.sort("count", "language", descending=[True, False])["language"].to_list()

    def votes(self, voters: Voters = EVERYBODY) -> Votes:
        return Votes(self._counts(False, voters.first), self._counts(True, voters.contrastive), self.labels)

    def _counts(self, contrastive: bool, languages: tuple[str, ...]) -> np.ndarray:
        rows = self.rows.filter(contrastive=contrastive)
        if languages:
            rows = rows.filter(pl.col("language").is_in(languages))
        counts = np.zeros((self.size, len(self.labels)), np.int32)
        np.add.at(counts, (rows["painting"].to_numpy(), rows["emotion"].to_numpy()), rows["count"].to_numpy())
        return counts


def load_tallies(only: Collection[int] | None = None) -> Tallies:
    """Read the tallies of all paintings, or of these. Call inside a snapshot."""
    # While an import is still counting, or if it was killed while it did, only the annotations are whole.
    is_counting = Source.objects.filter(tallied=False).exclude(state=Source.State.LOADING).exists()
    counted = counted_afresh() if is_counting else Tally.objects.all()
    rows = read_frame(
        counted if only is None else counted.filter(painting__among=only),
        painting=("painting_id", pl.Int32),
        language=pl.String,
        emotion=pl.Int8,
        contrastive=pl.Boolean,
        count=pl.Int32,
    )
    return Tallies(rows, Painting.objects.aggregate(last=Max("pk", default=0))["last"] + 1, current_labels())


def load_votes(only: Collection[int] | None = None, voters: Voters = EVERYBODY) -> Votes:
    """Read the votes of all paintings, or with zeros for all but these. Call inside a snapshot."""
    return load_tallies(only).votes(voters)
