"""Keeping paintings away from participants, in every study."""

from collections.abc import Iterable

from django.db.models import Q

from collector.database import batched, bulk_step
from collector.models import Anchor, Painting


def set_hidden(painting_ids: Iterable[int], *, hidden: bool, by_tag: bool = False) -> None:
    """Duplicates are one picture, so they are hidden and shown together."""
    for batch in batched(painting_ids, 500):
        with bulk_step():
            groups = Painting.objects.filter(pk__in=batch, twin_group__isnull=False).values("twin_group")
            ids = list(Painting.objects.filter(Q(pk__in=batch) | Q(twin_group__in=groups)).values_list("pk", flat=True))
            Painting.objects.filter(pk__in=ids).update(hidden=hidden, hidden_by_tag=by_tag)
            Anchor.objects.filter(painting__in=ids).update(hidden=hidden)
