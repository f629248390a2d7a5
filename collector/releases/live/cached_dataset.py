"""Spares the database: of one edition, only the newest answers are read again."""

from contextlib import suppress
from functools import cached_property

import polars as pl
from django.db.models import Q

from collector.annotations import live_cache
from collector.models import Assignment
from collector.releases.dataset import Dataset
from collector.releases.live.state import State

MOST_READ_AGAIN = 10_000
FRAMES = ("annotations", "answers", "names", "paintings")


class CachedDataset(Dataset):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.earlier, self.known_id = state, dict[str, pl.DataFrame](), 0
        with suppress(FileNotFoundError):
            self.earlier = {name: self._load(name) for name in FRAMES}
            self.known_id = self.earlier["annotations"].select(pl.max("annotation_id")).item() or 0

    def _load(self, name: str) -> pl.DataFrame:
        with (live_cache.folder() / f"{self.state.edition}.{name}.arrow").open("rb") as file:
            return pl.read_ipc(file)

    @cached_property
    def stored_annotations(self) -> pl.DataFrame:
        newest = self._annotations_after(self.known_id)
        return pl.concat([self.earlier["annotations"], newest]) if self.earlier else newest

    @cached_property
    def answers(self) -> pl.DataFrame:
        """Only those that have an annotation, which is all that the annotations' table needs."""
        if not self.earlier:
            return self.answers_ending(Assignment.Status.ANSWERED)
        ids = self.stored_annotations.filter(pl.col("annotation_id") > self.known_id)["assignment_id"].drop_nulls()
        newest = self.answers_ending(Assignment.Status.ANSWERED, only=Q(pk__among=ids.to_list()))
        return pl.concat([self.earlier["answers"], newest])

    @cached_property
    def names(self) -> pl.DataFrame:
        return self.earlier["names"] if self.earlier else super().names

    @cached_property
    def stored_paintings(self) -> pl.DataFrame:
        return self.earlier["paintings"] if self.earlier else super().stored_paintings

    def read(self) -> None:
        """Read all that the table needs, so that the snapshot can end before the long work begins."""
        frames = ("names", "stored_annotations", "answers", "screening", "stored_paintings")
        for name in ("setup", *frames, "studies", "sources"):
            getattr(self, name)

    def remember(self) -> None:
        if self.earlier and self.state.settled_id - self.known_id < MOST_READ_AGAIN:
            return
        settled = self.stored_annotations.filter(pl.col("annotation_id") <= self.state.settled_id)
        answers = self.answers.join(settled.select("assignment_id"), on="assignment_id", how="semi")
        live_cache.empty()  # first, so that frames of two runs never lie side by side
        for name, frame in zip(FRAMES, (settled, answers, self.names, self.stored_paintings), strict=True):
            live_cache.keep(f"{self.state.edition}.{name}.arrow", frame.write_ipc)
