"""Joins a name that only annotations know to the painting that has its picture, and parts them again."""

from collections.abc import Sequence

from django.db.models import Q

from collector.annotations import tallies
from collector.annotations.imported_rows import apply_changes, changes_for
from collector.annotations.importing import finish_interrupted
from collector.annotations.shown_votes import refuse_if_shown
from collector.annotations.votes import load_tallies
from collector.core.database import bulk_step, exclusive, writing
from collector.core.errors import Conflict, InputError
from collector.models import Alias, Annotation, FormerName, Join, Painting
from collector.pictures.hiding import set_hidden
from collector.pictures.names import find_painting, keys_for

NAME_FIELDS = ("key", "art_style", "name", "spelled_by_table")


def check_pair(named: Painting, pictured: Painting) -> None:
    if named.digest:
        raise InputError(f"{named} has a picture already. A pair needs a name that has none, and then a picture.")
    if not pictured.digest:
        raise InputError(f"{pictured} has no picture. A pair needs a name that has none, and then a picture.")


def apply_pairs(pairs: Sequence[tuple[int, int]]) -> int:
    """Join names to pictures. Each pair is the id of a name with no picture, and the id of a picture."""
    if len(dict(pairs)) < len(pairs):
        raise InputError("A name can be joined to only one picture.")
    with exclusive("catalog"):
        finish_interrupted()
        for pair in pairs:
            found = Painting.objects.in_bulk(pair)
            if not found.keys() >= set(pair):
                raise Conflict("That name has been joined to a picture already.")
            check_pair(found[pair[0]], found[pair[1]])
            merge(found[pair[0]], found[pair[1]])
    return len(pairs)


def merge(named: Painting, pictured: Painting, *, take_name: bool = False) -> Join:
    """Give a name's annotations to a picture. Call holding the catalog lock.

    The picture's row is the one that stays, since neighbour lists and answers point to it.
    """
    with bulk_step():
        before = {name: getattr(pictured, name) for name in NAME_FIELDS}
        before |= {
            "hidden": pictured.hidden,
            "named_id": named.pk,
            "aliases": list(named.aliases.values_list("key", flat=True)),
        }
        own = {name: getattr(named, name) for name in ("key", "art_style", "name", "split", "hidden")}
        named.joins.all().delete()  # from when it had a picture of its own
        join = Join.objects.create(painting=pictured, before=before, **own)
        Annotation.objects.filter(painting=named).update(painting=pictured, painting_join=join.pk)
        Annotation.objects.filter(anchor=named).update(anchor=pictured, anchor_join=join.pk)
        named.aliases.update(painting=pictured)
        Painting.objects.filter(pk=named.pk).delete()
        # Annotations' spelling wins, as at import.
        Painting.objects.filter(pk=pictured.pk).update(spelled_by_table=True)
        if take_name or not pictured.spelled_by_table:
            rename(pictured, named.art_style, named.name, named.key)
        else:
            Alias.objects.create(key=named.key, painting=pictured)
        if named.hidden:
            set_hidden([pictured.pk], hidden=True)
        _mark_again([pictured.pk])
    return join


def rename(painting: Painting, art_style: str, name: str, key: str) -> None:
    Alias.objects.filter(key=key, painting=painting).delete()
    Alias.objects.create(key=painting.key, painting=painting)
    Painting.objects.filter(pk=painting.pk).update(key=key, art_style=art_style, name=name)


def find_join(reference: str) -> Join:
    joins = list(find_painting(reference).joins.all())
    if named := [join for join in joins if join.key in keys_for(reference)] or (joins if len(joins) == 1 else []):
        return named[0]
    others = f" These have: {', '.join(join.key for join in joins)}." if joins else ""
    raise InputError(f"{reference} has not been joined to a picture.{others}")


def undo_joins(join_ids: Sequence[int]) -> int:
    """Part names from their pictures.

    Each name gets its rows back, with those imported under it since. Returns how many were still joined.
    """
    with exclusive("catalog"), exclusive("opening"):
        finish_interrupted()
        with writing():
            joins = list(Join.objects.filter(pk__in=join_ids).order_by("-pk").values_list("pk", "painting"))
            paintings = [painting for _, painting in joins]
            before = load_tallies(paintings)
            for pk, _ in joins:
                _part(Join.objects.select_related("painting").get(pk=pk))
            refuse_if_shown(before, load_tallies(paintings))
    return len(joins)


def _part(join: Join) -> None:
    pictured, before = join.painting, join.before
    Alias.objects.filter(key=join.key).delete()
    if pictured.key == join.key:
        Alias.objects.filter(key=before["key"]).delete()
        FormerName.objects.get_or_create(key=join.key, painting=pictured)
        Painting.objects.filter(pk=pictured.pk).update(**{name: before[name] for name in NAME_FIELDS})
        # A later join of the same picture must not bring this name back.
        for later in pictured.joins.filter(before__key=join.key):
            later.before |= {name: before[name] for name in NAME_FIELDS}
            later.save(update_fields=["before"])
    own = {name: getattr(join, name) for name in ("key", "art_style", "name", "split", "hidden")}
    named = Painting.objects.create(spelled_by_table=True, **own)
    Alias.objects.filter(key__in=before["aliases"]).update(painting=named)
    Annotation.objects.filter(painting=pictured, painting_join=join.pk).update(painting=named, painting_join=None)
    Annotation.objects.filter(anchor=pictured, anchor_join=join.pk).update(anchor=named, anchor_join=None)
    _take_exported_copies(join, named)
    join.delete()
    if join.hidden and not before["hidden"]:
        if heir := pictured.joins.filter(hidden=True).first():
            heir.before["hidden"] = False
            heir.save(update_fields=["before"])
        elif pictured.twin_group is None:  # a duplicate may be hidden for a reason of its own
            set_hidden([pictured.pk], hidden=False)
    _mark_again([pictured.pk, named.pk])


def _take_exported_copies(join: Join, named: Painting) -> None:
    """Give the name its rows' copies too.

    An export that was imported during the join has the name's texts under the picture's name.
    """
    for role in ("painting", "anchor"):
        texts = Annotation.objects.filter(**{role: named}).exclude(utterance="").values("utterance")
        copies = Annotation.objects.filter(dropped=True, source__created_at__gt=join.created_at, utterance__in=texts)
        copies.filter(**{role: join.painting}).update(**{role: named})


def _mark_again(painting_ids: list[int]) -> None:
    """Mark the repeats again, and recount.

    Rows that were imported under both names are one answer while the names are one.
    """
    involved = Annotation.objects.filter(Q(painting__in=painting_ids) | Q(anchor__in=painting_ids))
    apply_changes(changes_for(set(involved.values_list("painting", flat=True))))
    tallies.recount(painting_ids)
