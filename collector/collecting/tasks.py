"""What one assignment shows."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from collector.collecting import queries
from collector.models import Assignment

Grid = list[tuple[int, int]]  # each candidate's id and its rank among the neighbours, in the order shown


class Drawn(NamedTuple):
    """An anchor, with what its grid is drawn from."""

    painting_id: int
    sign: int
    fixed_candidates: bytes | None
    neighbours: bytes | None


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
    votes: list[int]  # by label number

    @property
    def is_open(self) -> bool:
        return self.status in Assignment.OPEN

    def pictures(self, participant_id: int) -> tuple[Picture | None, list[Picture]]:
        """The anchor and the grid, less whatever has been hidden, or has upset this person, since the lease."""
        rows = queries.pictures([self.painting_id, *self.candidates], participant_id)
        anchor = Picture(*rows[self.painting_id]) if self.painting_id in rows else None
        return anchor, [Picture(*rows[pk]) for pk in self.candidates if pk in rows]


def load_task(visit_id: int, assignment_id: int | None = None) -> Task | None:
    """Read one of a visit's assignments or, with no id, its current lease. Somebody else's is not found."""
    row = queries.assignment(visit_id, assignment_id)
    if row is None:
        return None
    pk, status, leased_at, expires_at, candidates, ranks, anchor_id, painting_id, sign, votes = row
    return Task(
        id=pk,
        status=status,
        leased_at=leased_at.replace(tzinfo=UTC),
        expires_at=expires_at.replace(tzinfo=UTC),
        candidates=unpack(candidates),
        ranks=list(bytes(ranks)),
        anchor_id=anchor_id,
        painting_id=painting_id,
        sign=sign,
        votes=[int(count) for count in votes.split(",")],
    )


def unpack(ids: bytes | memoryview) -> list[int]:
    return array("i", bytes(ids)).tolist()


def pack(ids: Sequence[int]) -> bytes:
    return array("i", ids).tobytes()
