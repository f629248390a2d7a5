"""Vote counts per painting. They are derived, and `recount` rebuilds them from the annotations."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter

from django.db.models import Q, QuerySet

from collector.core.database import batched, bulk_step, execute, id_list, on_postgres, prepared
from collector.emotions import COLUMNS, Emotion
from collector.models import Annotation, Painting, Source

# In SQL, for `collector_annotation a`: the row was collected or its import stands, and it belongs to the dataset.
PUBLISHED = "(a.source_id IS NULL OR a.source_id IN (SELECT id FROM collector_source WHERE state = 'published'))"
IN_DATASET = f"NOT a.dropped AND {PUBLISHED}"
TALLY_LOCK = 0x7A11


def in_dataset() -> QuerySet[Annotation]:
    published = Source.objects.filter(state=Source.State.PUBLISHED)
    return Annotation.objects.filter(Q(source=None) | Q(source__in=published), dropped=False)


def add_vote(*, painting_id: int, emotion: Emotion, contrastive: bool) -> None:
    """Call in the transaction that saves the annotation."""
    column = COLUMNS[emotion]
    # Without the lock, a recount that cannot see this vote yet could overwrite it.
    locked = f"FROM pg_advisory_xact_lock_shared({TALLY_LOCK})" if on_postgres() else ""
    prepared(
        f"""INSERT INTO collector_tally (painting_id, contrastive, {column})
        SELECT %(painting)s, %(contrastive)s, 1 {locked} WHERE TRUE
        ON CONFLICT (painting_id, contrastive) DO UPDATE SET {column} = collector_tally.{column} + 1""",
        painting=painting_id,
        contrastive=contrastive,
    )


def recount(painting_ids: Iterable[int] | None = None) -> None:
    """Rebuild the tallies of these paintings, or of all."""
    if painting_ids is None:
        painting_ids = Painting.objects.values_list("pk", flat=True)
    counts = ", ".join(f"COUNT(*) FILTER (WHERE a.emotion = {int(emotion)})" for emotion in Emotion)
    for batch in batched(sorted(set(painting_ids)), 2500):
        ids = id_list(batch)
        with bulk_step():
            if on_postgres():
                execute(f"SELECT pg_advisory_xact_lock({TALLY_LOCK})")
            execute(f"DELETE FROM collector_tally WHERE painting_id IN ({ids})")
            execute(
                f"""INSERT INTO collector_tally (painting_id, contrastive, {", ".join(COLUMNS)})
                SELECT a.painting_id, a.contrastive, {counts} FROM collector_annotation a
                WHERE a.painting_id IN ({ids}) AND {IN_DATASET} GROUP BY a.painting_id, a.contrastive"""
            )


def shift_sources(changes: Iterable[tuple[int, bool, int, int]]) -> None:
    """Correct imports' own counts, in the transaction in which their rows enter or leave the dataset.

    A change is a source's id, whether the rows are contrastive, their emotion, and how many more there are.
    """
    for source_id, own in groupby(sorted(changes), itemgetter(0)):
        source = Source.objects.select_for_update(no_key=True).get(pk=source_id)
        for _, contrastive, emotion, more in own:
            source.counts[contrastive][emotion] += more
        source.rows = sum(map(sum, source.counts))
        source.save(update_fields=["rows", "counts"])


def subtract_from_sources(leaving: QuerySet[Annotation]) -> None:
    """Before imported rows are deleted."""
    shift_sources((*row, -1) for row in leaving.filter(dropped=False).values_list("source", "contrastive", "emotion"))
