"""What one assignment shows."""

import random
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from collector.collecting import queries
from collector.emotions import Emotion, offered_for
from collector.models import Assignment
from collector.similarity.stored import GRID


class Picture(NamedTuple):
    id: int
    digest: str
    width: int
    height: int


@dataclass
class Task:
    id: int
    status: str
    leased_at: datetime
    expires_at: datetime
    candidates: list[int]
    ranks: list[int]
    anchor_id: int
    painting_id: int
    sign: int
    votes: list[int]

    @property
    def emotions(self) -> list[Emotion]:
        return offered_for(self.sign)

    @property
    def is_open(self) -> bool:
        return self.status in Assignment.OPEN

    def pictures(self, participant_id: int) -> tuple[Picture | None, list[Picture]]:
        """The anchor and the grid, less whatever has been hidden, or has upset this person, since the lease."""
        rows = queries.pictures([self.painting_id, *self.candidates], participant_id)
        anchor = Picture(*rows[self.painting_id]) if self.painting_id in rows else None
        return anchor, [Picture(*rows[pk]) for pk in self.candidates if pk in rows]


def load_task(visit_id: int, assignment_id: int | None = None) -> Task | None:
    """Somebody else's assignment is not found. With no id, the visit's current lease."""
    row = queries.assignment(visit_id, assignment_id)
    if row is None:
        return None
    pk, status, leased_at, expires_at, candidates, ranks, anchor_id, painting_id, sign, votes = row
    return Task(
        pk, status, leased_at.replace(tzinfo=UTC), expires_at.replace(tzinfo=UTC), unpack(candidates),
        list(bytes(ranks)), anchor_id, painting_id, sign, [int(count) for count in votes.split(",")],
    )  # fmt: skip


def unpack(ids: bytes | memoryview) -> list[int]:
    return array("i", bytes(ids)).tolist()


def pack(ids: Sequence[int]) -> bytes:
    return array("i", ids).tobytes()


def draw_grid(neighbours: bytes | None, fixed: bytes | None, participant_id: int) -> list[tuple[int, int]]:
    """Up to 24 pairs of painting and neighbour rank, shuffled. The next in line fills any gap."""
    if fixed is None:
        ranked = [(pk, rank) for rank, pk in enumerate(unpack(neighbours or b""), 1)]
    else:
        pairs = unpack(fixed)
        ranked = list(zip(pairs[::2], pairs[1::2], strict=True))
    by_group: dict[int, tuple[int, int]] = {}
    # The first few nearly always suffice.
    for part in (ranked[: GRID + 4], ranked[GRID + 4 :]):
        if part and len(by_group) < GRID:
            groups = queries.offerable([pk for pk, _ in part], participant_id)
            for pk, rank in part:
                if pk in groups:
                    by_group.setdefault(groups[pk], (pk, rank))
    grid = list(by_group.values())[:GRID]
    random.shuffle(grid)
    return grid
