"""Names the present state of the data, without reading it."""

from importlib.metadata import version
from typing import NamedTuple

from django.db.models import Count, Max

from collector.annotations import live_cache
from collector.balance.freshness import revisions
from collector.core.database import Affects
from collector.core.edits import version_of
from collector.crowd.flags.screening import unscreened
from collector.models import Annotation, Decision, Flag, Installation
from collector.releases.columns import ANNOTATION_COLUMNS

# On PostgreSQL, answers that are saved together can appear out of the order of their ids, but never this far.
UNSETTLED_ROWS = 1000


class State(NamedTuple):
    edition: str  # changes with everything but new answers and flags
    flags: str
    last_id: int
    newest: str  # a hash of the last ids, and of how many answers await screening
    settled_id: int  # no new answer will have an id up to this one

    @property
    def table_name(self) -> str:
        return f"{table_prefix(self.edition, self.flags)}{self.last_id}.{self.newest}.parquet"

    def is_covered_by(self, table_name: str) -> bool:
        """Whether that table is of this state or a later one."""
        edition, flags, last_id, *_ = table_name.split(".")
        is_later = (edition, flags) == (self.edition, self.flags) and int(last_id) > self.last_id
        return table_name == self.table_name or is_later


def table_prefix(edition: str, flags: str) -> str:
    """Tables whose names begin alike differ only by the answers at their end."""
    return f"{edition}.{flags}."


def current_state() -> State:
    ids = list(Annotation.objects.order_by("-pk").values_list("pk", flat=True)[:UNSETTLED_ROWS])
    settled_id = ids[-1] - 1 if len(ids) == UNSETTLED_ROWS else 0
    newest = version_of([ids, unscreened().count()])
    return State(current_edition(), current_flags(), max(ids, default=0), newest, settled_id)


def current_flags() -> str:
    return version_of(Flag.objects.aggregate(Count("pk"), Max("pk")))  # no id is used twice


def current_edition() -> str:
    # Accepting an answer, or undoing that, moves no revision.
    decisions = Decision.objects.aggregate(Count("pk"), Count("undone_at"), Max("pk"))
    installation = list(Installation.objects.values_list("setup_stamp", "demo"))
    layout = [version("diptych"), *ANNOTATION_COLUMNS]
    return version_of([revisions().get(Affects.DATASET), decisions, installation, layout])


def forget_outdated() -> None:
    """Delete the files of earlier editions, which may hold rows that have been taken out since."""
    edition = current_edition()
    live_cache.empty(spare=lambda name: name.startswith(edition))
