"""Joins a name that only annotations know to the painting that has its picture."""

from collections.abc import Sequence

import polars as pl
from django.db.models import Q

from collector.catalog import tallies
from collector.catalog.annotations import beyond, delete_imported, finish_interrupted, identified
from collector.database import bulk_step, exclusive
from collector.errors import InputError
from collector.models import Alias, Annotation, Painting


def apply_pairs(pairs: Sequence[tuple[int, int]]) -> int:
    """Each pair is the id of a name with no picture, and the id of a picture."""
    with exclusive("catalog"):
        finish_interrupted()
        for named_id, pictured_id in pairs:
            named = Painting.objects.filter(pk=named_id, digest="").first()
            pictured = Painting.objects.filter(pk=pictured_id).exclude(digest="").first()
            if not named or not pictured:
                raise InputError("A pair needs a name that has no picture, and then a picture.")
            merge(named, pictured)
    return len(pairs)


def merge(named: Painting, pictured: Painting, *, take_name: bool = False) -> None:
    """The picture's row stays, since neighbour lists and answers point to it. Call holding the catalog lock."""
    with bulk_step():
        repeats = _held_under_both_names(named, pictured)
        tallies.subtract_from_sources(Annotation.objects.filter(pk__in=repeats))
        affected = [pictured.pk, *Annotation.objects.filter(pk__in=repeats).values_list("painting", flat=True)]
        delete_imported(repeats)
        Annotation.objects.filter(painting=named).update(painting=pictured)
        Annotation.objects.filter(anchor=named).update(anchor=pictured)
        named.aliases.update(painting=pictured)
        Painting.objects.filter(pk=named.pk).delete()
        # Annotations' spelling wins, as at import, and so does a split that a release gave them.
        Painting.objects.filter(pk=pictured.pk).update(spelled_by_table=True, split=pictured.split or named.split)
        if take_name or not pictured.spelled_by_table:
            rename(pictured, named.art_style, named.name, named.key)
        else:
            Alias.objects.create(key=named.key, painting=pictured)
        tallies.recount(affected)


def rename(painting: Painting, art_style: str, name: str, key: str) -> None:
    Alias.objects.filter(key=key, painting=painting).delete()
    Alias.objects.create(key=painting.key, painting=painting)
    Painting.objects.filter(pk=painting.pk).update(key=key, art_style=art_style, name=name)


def _held_under_both_names(named: Painting, pictured: Painting) -> list[int]:
    """Rows that would not have been added had the two names been known as one."""
    both = [named.pk, pictured.pk]
    columns = {
        "id": pl.Int32, "key": pl.Int32, "anchor_key": pl.Int32, "source": pl.Int32, "emotion": pl.Int8,
        "contrastive": pl.Boolean, "language": pl.String, "utterance": pl.String,
    }  # fmt: skip
    found = Annotation.objects.filter(Q(painting__in=both) | Q(anchor__in=both)).order_by("pk")
    rows = pl.DataFrame(list(found.values_list("pk", "painting", "anchor", *list(columns)[3:])), columns, orient="row")
    rows = identified(rows).with_columns(
        pl.col("key", "anchor_key").replace(named.pk, pictured.pk),
        moves=(pl.col("key") == named.pk) | pl.col("anchor_key").eq_missing(named.pk),
    )
    repeats: list[int] = []
    for (source,), moving in rows.filter("moves").group_by("source"):
        kept = beyond(moving, rows.filter(~pl.col("moves") & pl.col("source").ne_missing(source)))
        repeats += set(moving["id"]) - set(kept["id"]) if source else ()
    return repeats
