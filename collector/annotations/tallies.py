"""Vote counts per painting. They are derived, and `recount` rebuilds them from the annotations."""

from collections.abc import Iterable
from itertools import batched, groupby
from operator import itemgetter
from typing import Any

from django.db.models import Count, Q, QuerySet

from collector.core.database import bulk_step, execute, insert_from, on_postgres, prepared
from collector.labels.setup import current_labels
from collector.models import Annotation, Painting, Source, Tally

TALLY_LOCK = 0x7A11
TALLIED_BY = ("painting_id", "language", "emotion", "contrastive")


def stored() -> QuerySet[Annotation]:
    """The rows that were collected, or whose import stands. Some of them are dropped."""
    published = Source.objects.filter(state=Source.State.PUBLISHED)
    return Annotation.objects.filter(Q(source=None) | Q(source__in=published))


def in_dataset() -> QuerySet[Annotation]:
    return stored().filter(dropped=False)


def counted_afresh() -> QuerySet[Annotation, Any]:
    """What the tallies should hold, with their columns."""
    return in_dataset().values(*TALLIED_BY).annotate(count=Count("*"))


def add_vote(*, painting_id: int, language: str, emotion: int, contrastive: bool) -> None:
    """Count a new annotation. Call in the transaction that saves it."""
    # Without the lock, a recount that cannot see this vote yet could overwrite it.
    locked = f"FROM pg_advisory_xact_lock_shared({TALLY_LOCK})" if on_postgres() else ""
    prepared(
        f"""INSERT INTO collector_tally (painting_id, language, emotion, contrastive, count)
        SELECT %(painting)s, %(language)s, %(emotion)s, %(contrastive)s, 1 {locked} WHERE TRUE
        ON CONFLICT (painting_id, language, emotion, contrastive) DO UPDATE SET count = collector_tally.count + 1""",
        painting=painting_id,
        language=language,
        emotion=emotion,
        contrastive=contrastive,
    )


def recount(painting_ids: Iterable[int] | None = None) -> None:
    """Rebuild the tallies of these paintings, or of all."""
    if painting_ids is None:
        painting_ids = Painting.objects.values_list("pk", flat=True)
    for batch in batched(sorted(set(painting_ids)), 2500):
        with bulk_step():
            if on_postgres():
                execute(f"SELECT pg_advisory_xact_lock({TALLY_LOCK})")
            Tally.objects.filter(painting__among=batch).delete()
            insert_from(Tally, [*TALLIED_BY, "count"], counted_afresh().filter(painting__among=batch))


def padded(counts: list[int], size: int) -> list[int]:
    """Stored counts by label, with zeros for the labels that have been added since."""
    return [*counts, *[0] * (size - len(counts))]


def shift_sources(changes: Iterable[tuple[int, bool, int, int]]) -> None:
    """Correct imports' own counts, in the transaction in which their rows enter or leave the dataset.

    A change is a source's id, whether the rows are contrastive, their emotion, and how many more there are.
    """
    for source_id, own in groupby(sorted(changes), itemgetter(0)):
        source = Source.objects.select_for_update(no_key=True).get(pk=source_id)
        source.counts = [padded(counts, len(current_labels())) for counts in source.counts]
        for _, contrastive, emotion, more in own:
            source.counts[contrastive][emotion] += more
        source.rows = sum(map(sum, source.counts))
        source.save(update_fields=["rows", "counts"])


def subtract_from_sources(leaving: QuerySet[Annotation]) -> None:
    """Take imported rows out of their imports' counts, before they are deleted."""
    shift_sources((*row, -1) for row in leaving.filter(dropped=False).values_list("source", "contrastive", "emotion"))
