"""Records what an import of pictures or metadata overwrote, and puts it back."""

from collections.abc import Mapping, Sequence
from itertools import batched
from typing import Any

from django.db.models import Q

from collector.annotations.merging import undo_joins
from collector.core.database import bulk_step, writing
from collector.core.errors import InputError
from collector.models import (
    Alias,
    Anchor,
    Annotation,
    Assignment,
    Embedding,
    FormerName,
    Join,
    Neighbourhood,
    Painting,
    PaintingChange,
    Source,
    Study,
)
from collector.pictures.filters import conditions_of, within
from collector.pictures.hiding import set_hidden, with_twins
from collector.pictures.metadata import OWN_COLUMNS, write_metadata
from collector.pictures.replacing import PaintingsInUse


class ChangeLog:
    """The record of one import. It is saved with the first change, so an import that changes nothing has none."""

    def __init__(self, name: str) -> None:
        self.source = Source(name=name, of_pictures=True, state=Source.State.PUBLISHED, tallied=True)
        self.seen: set[int] = set()

    def record(self, before: Mapping[int, dict[str, Any]]) -> None:
        """Save each painting's earlier values. Call it in the transaction that changes them."""
        if before:
            self.seen |= before.keys()
            self.source.rows = len(self.seen)
            self.source.save()
            PaintingChange.objects.bulk_create(
                PaintingChange(source=self.source, painting_id=pk, before=values) for pk, values in before.items()
            )


def revert(source: Source) -> None:
    """Put back what an import overwrote. The caller updates the neighbour lists afterwards."""
    touched = source.changes.values("painting")
    later = PaintingChange.objects.filter(painting__in=touched, source__gt=source).values_list("source", flat=True)
    if number := later.order_by("-source").first():
        raise InputError(f"Import {number} changed the same paintings later. Undo that one first.")
    changes = list(source.changes.order_by("-pk"))
    if any("digest" in change.before for change in changes) and (
        Anchor.objects.filter(painting__in=touched, study__opened_at__gte=source.created_at).exists()
        or Assignment.objects.filter(leased_at__gte=source.created_at).exists()
    ):
        raise InputError("A study has run since these pictures came, and may have shown them. Hide them instead.")
    _refuse_if_answers_would_move(source, changes)
    _refuse_if_a_study_would_shrink(changes)
    undo_joins([change.before.pop("join") for change in changes if "join" in change.before])
    for batch in batched(changes, 200):
        with bulk_step():
            write_metadata(_earlier_metadata(batch))
            for change in batch:
                _put_back(change)
            PaintingChange.objects.filter(pk__among=[change.pk for change in batch]).delete()
    with writing():
        # Any embedding that is not indexed makes the next update look at every list.
        Embedding.objects.filter(pk__in=Embedding.objects.values("pk")[:1]).update(indexed=False)
        Source.objects.filter(pk=source.pk).update(state=Source.State.UNDONE)


def _refuse_if_answers_would_move(source: Source, changes: list[PaintingChange]) -> None:
    keys = dict(Painting.objects.filter(pk__in=source.changes.values("painting")).values_list("pk", "key"))
    # A title is logged with a picture only where a different one took its place.
    replaced = [keys[each.painting_id] for each in changes if {"digest", "title"} <= each.before.keys()]
    in_use = PaintingsInUse()
    for some in batched(replaced, 500):
        if taken := in_use.among(some):
            raise InputError(
                f"This would put a different picture under the annotations of {min(taken)}. Undo their import first."
            )
    for batch in batched((each for each in changes if "key" in each.before), 500):
        ids = [each.painting_id for each in batch]
        named_since = Annotation.objects.filter(Q(painting__in=ids) | Q(anchor__in=ids), source__gt=source)
        if number := named_since.order_by("-source").values_list("source", flat=True).first():
            raise InputError(f"Import {number} came after these paintings got their new style. Undo that one first.")
        if join := Join.objects.filter(painting__in=ids, created_at__gt=source.created_at).first():
            raise InputError(f"{join.key} has been joined to one of these paintings since. Undo that first.")
        if other := Painting.objects.filter(key__in=[each.before["key"] for each in batch]).first():
            raise InputError(f"Another painting is now called {other.key}, so this one cannot get that name back.")


def _refuse_if_a_study_would_shrink(changes: list[PaintingChange]) -> None:
    """Refuse to take away the metadata by which a running study chose its paintings, and still balances them."""
    earlier = _earlier_metadata(changes)
    for study in Study.objects.filter(state__in=[Study.State.OPEN, Study.State.PAUSED]).exclude(where={}):
        members = earlier.keys() & set(within(study).values_list("pk", flat=True))
        for column, wanted in conditions_of(study).items():
            cells = (earlier[pk] if column in OWN_COLUMNS else earlier[pk]["details"] for pk in members)
            if any(column in each and each[column] not in wanted for each in cells):
                raise InputError(f"The study {study} is limited by {column}, which this import set. Close it first.")


def _earlier_metadata(changes: Sequence[PaintingChange]) -> dict[int, dict[str, Any]]:
    """Return each painting's metadata from before these changes, which are given newest first."""
    earlier: dict[int, dict[str, Any]] = {}
    for change in changes:
        values = earlier.setdefault(change.painting_id, {"details": {}})
        values |= {name: change.before[name] for name in OWN_COLUMNS if name in change.before}
        values["details"] |= change.before.get("details", {})
    return earlier


def _put_back(change: PaintingChange) -> None:
    """Put back the painting's picture, name and visibility."""
    pk = change.painting_id
    values = {name: value for name, value in change.before.items() if name not in (*OWN_COLUMNS, "details")}
    if "hidden" in values:
        hidden, twins = values.pop("hidden"), values.pop("twins", [pk])
        # A duplicate found since then may be hidden for a reason of its own.
        if hidden or set(with_twins([pk])) <= set(twins):
            set_hidden([pk], hidden=hidden)
    if "key" in values:
        Alias.objects.filter(key=values["key"]).delete()
        FormerName.objects.get_or_create(key=change.painting.key, painting_id=pk)
    if "digest" in values:
        Embedding.objects.filter(pk=pk).delete()
        Neighbourhood.objects.filter(pk=pk).delete()
        values["twin_group"] = None
    if values:
        Painting.objects.filter(pk=pk).update(**values)
