"""Sets paintings' tags, from a lesson's predictions or staff's corrections, and hides paintings by them."""

from collections.abc import Collection
from itertools import batched

from django.db.models import QuerySet

from collector.core import jobs
from collector.core.database import bulk_step, execute_many, writing
from collector.core.errors import Conflict, InputError
from collector.models import Painting, Study, Tag, Tagging
from collector.pictures.hiding import covered_by_tags, follow_in_studies, set_hidden


def tagged(tag_id: int) -> QuerySet[Tagging, int]:
    return Tagging.objects.filter(tag=tag_id, present=True).values_list("painting", flat=True)


def await_tags(among: Collection[int] | None = None) -> bool:
    """Mark new pictures as waiting for tags, and return whether any lesson gives tags. Call it before embedding."""
    if not Tag.objects.exclude(lesson=None).exists():
        return False
    paintings = Painting.objects.all() if among is None else Painting.objects.filter(pk__in=among)
    with writing():
        paintings.exclude(digest="").filter(embedding=None).update(awaits_tags=True)
    _hide_covered(paintings)
    return True


def request_judging() -> None:
    """Queue the job that tags new paintings, if any are waiting."""
    if Painting.objects.filter(awaits_tags=True).exists():
        jobs.request(jobs.Kind.TAG_NEW_PAINTINGS)


def set_predicted(tag: Tag, painting_ids: Collection[int], *, among: Collection[int] | None = None) -> None:
    """Give the tag to these paintings, and take it off the others (of `among`, if given). Corrections stay."""
    held, wanted = set(tag.taggings.filter(corrected=False).values_list("painting", flat=True)), set(painting_ids)
    if among is not None:
        held, wanted = held.intersection(among), wanted.intersection(among)
    execute_many(
        "INSERT INTO collector_tagging (tag_id, painting_id, present, corrected) VALUES {rows} ON CONFLICT DO NOTHING",
        ((tag.pk, pk, True, False) for pk in wanted - held),
    )
    for batch in batched(held - wanted, 2000):
        with bulk_step():
            tag.taggings.filter(corrected=False, painting__among=batch).delete()
    follow_in_studies(tag)
    follow_tags()


def correct(tag: Tag, painting_ids: Collection[int], *, present: bool) -> int:
    """Record staff's decision that the paintings have or lack the tag. Return for how many that is new."""
    settled = tag.taggings.filter(present=present, corrected=True).values("painting")
    paintings = Painting.objects.filter(pk__in=painting_ids).exclude(pk__in=settled)
    with writing():
        corrected = Tagging.objects.bulk_create(
            [Tagging(tag=tag, painting=painting, present=present, corrected=True) for painting in paintings],
            update_conflicts=True,
            unique_fields=["tag", "painting"],
            update_fields=["present", "corrected"],
        )
        follow_in_studies(tag)
    follow_tags()
    return len(corrected)


def effect_on_studies(tag: Tag) -> list[str]:
    """Describe what a change of the tag does to each running study that is limited to it."""
    lines = []
    for study in Study.objects.filter(tag=tag, state__in=[Study.State.OPEN, Study.State.PAUSED]).order_by("pk"):
        lost = study.anchors.exclude(painting__in=tagged(tag.pk)).count()
        lines.append(
            f"The study {study} has stopped asking about {lost:,} of its {study.anchors.count():,} anchors, which no "
            "longer have the tag. It gains no paintings that were tagged after it opened."
            if lost
            else f"The study {study} keeps the anchors that it opened with, and gains none."
        )
    return lines


def set_hides(tag: Tag, *, hides: bool) -> bool:
    with writing():
        changed = Tag.objects.filter(pk=tag.pk, hides=not hides).update(hides=hides)
    follow_tags()
    request_judging()
    return bool(changed)


def delete(tag: Tag, *, seen_hiding: bool = True) -> None:
    with writing():
        if study := Study.objects.filter(tag=tag).first():
            raise InputError(f"The study {study} chooses its anchors by this tag, so the tag stays.")
        if not seen_hiding and Tag.objects.filter(pk=tag.pk, hides=True).exists():
            raise Conflict(f"Since your page showed it, {tag} has been set to hide its paintings. It was not deleted.")
        tag.delete()
    follow_tags()
    request_judging()


def follow_tags() -> None:
    """Hide what a hiding tag covers, and show again what only a tag had hidden."""
    _hide_covered(Painting.objects.all())
    freed = Painting.objects.filter(hidden_by_tag=True).exclude(pk__in=covered_by_tags())
    set_hidden(list(freed.values_list("pk", flat=True)), hidden=False, by_tag=True)


def _hide_covered(paintings: QuerySet[Painting]) -> None:
    showing = covered_by_tags() & paintings.filter(hidden=False)
    set_hidden(list(showing.values_list("pk", flat=True)), hidden=True, by_tag=True)
