"""Hides paintings from participants, in every study."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched

from django.db.models import Exists, OuterRef, Q, QuerySet

from collector.core.database import bulk_step, exclusive, writing
from collector.core.edits import own_changes
from collector.models import Anchor, Painting, Tag, Tagging


def covered_by_tags() -> QuerySet[Painting]:
    """Return the paintings that a hiding tag covers, or has yet to judge."""
    covered = Tagging.objects.filter(tag__hides=True, present=True)
    twins = covered.exclude(painting__twin_group=None).values("painting__twin_group")
    condition = Q(pk__in=covered.values("painting")) | Q(twin_group__in=twins)
    if Tag.objects.filter(hides=True).exclude(lesson=None).exists():
        condition |= Q(awaits_tags=True)
    return Painting.objects.filter(condition)


def with_twins(painting_ids: Sequence[int]) -> list[int]:
    groups = Painting.objects.filter(pk__in=painting_ids, twin_group__isnull=False).values("twin_group")
    return list(Painting.objects.filter(Q(pk__in=painting_ids) | Q(twin_group__in=groups)).values_list("pk", flat=True))


def hide(painting_ids: list[int]) -> int:
    """Hide paintings for staff, and count those that were not hidden yet."""
    with exclusive("hiding"):
        hidden = _states(painting_ids)
        set_hidden(hidden, hidden=True)  # also those that a tag hides, which then stay hidden without it
    return list(hidden.values()).count(False)


@dataclass
class Shown:
    count: int
    hidden_by_tag: int
    hidden_meanwhile: int


def show(painting_ids: list[int], *, seen: Mapping[int, bool] = {}) -> Shown:
    """Show paintings again. `seen` says which the user saw as hidden: one that was hidden since then stays so."""
    with exclusive("hiding"):
        before = _states(painting_ids)
        ids, _ = own_changes(dict.fromkeys(before, False), seen, before)
        set_hidden(ids, hidden=False)
        still_hidden = {pk for pk, hidden in _states(painting_ids).items() if hidden}
    by_tag = len(still_hidden.intersection(ids))
    return Shown(len(ids) - by_tag, by_tag, len(still_hidden) - by_tag)


def _states(painting_ids: list[int]) -> dict[int, bool]:
    return dict(Painting.objects.filter(pk__among=painting_ids).values_list("pk", "hidden"))


def set_hidden(painting_ids: Iterable[int], *, hidden: bool, by_tag: bool = False) -> None:
    """Hide or show the paintings and their duplicates.

    A painting that a hiding tag covers stays hidden, and a tag never changes what staff have hidden.
    """
    for batch in batched(painting_ids, 500):
        with bulk_step():
            ids = with_twins(batch)
            paintings, anchors = Painting.objects.filter(pk__in=ids), Anchor.objects.filter(painting__in=ids)
            if by_tag:  # checked by the write itself, since staff may have hidden some since the ids were read
                paintings = paintings.filter(Q(hidden=False) | Q(hidden_by_tag=True))
            if hidden:
                paintings.update(hidden=True, hidden_by_tag=by_tag)
            else:
                kept = list(covered_by_tags().filter(pk__in=ids).values_list("pk", flat=True))
                paintings.filter(pk__in=kept).update(hidden=True, hidden_by_tag=True)
                paintings.exclude(pk__in=kept).update(hidden=False, hidden_by_tag=False)
                anchors.filter(painting__hidden=False).exclude(_has_lost_its_tag()).update(hidden=False)
            anchors.filter(painting__hidden=True).update(hidden=True)


def _has_lost_its_tag() -> Q:
    """Return the condition that an anchor's study is limited to a tag that its painting lacks."""
    tagging = Tagging.objects.filter(tag=OuterRef("study__tag"), painting=OuterRef("painting"), present=True)
    return Q(study__tag__isnull=False) & ~Q(Exists(tagging))


def follow_in_studies(tag: Tag) -> None:
    """In studies that are limited to the tag, hide the anchors that lost it and show those that regained it."""
    anchors = Anchor.objects.filter(study__tag=tag)
    with writing():
        anchors.filter(_has_lost_its_tag(), hidden=False).update(hidden=True)
        anchors.filter(hidden=True, painting__hidden=False).exclude(_has_lost_its_tag()).update(hidden=False)
