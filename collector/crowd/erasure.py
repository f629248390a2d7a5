"""Taking answers back: one, to replace it, or all of them, on withdrawal."""

from django.db.models import QuerySet
from django.utils import timezone

from collector.annotations import erased_texts
from collector.annotations.tallies import recount
from collector.collecting import leases
from collector.core import results, write_ahead_log
from collector.core.database import writing
from collector.crowd import inclusion
from collector.models import Annotation, Assignment, Dissent, Flag, UpsettingPainting, Visit


def withdraw(visit: Visit) -> None:
    """Erase everything that this person gave in this study. What they are owed stands."""
    with writing():
        visits = [each.pk for each in inclusion.lock_person(visit.study, visit.participant_id)]
        assignments = Assignment.objects.filter(visit__in=visits)
        UpsettingPainting.objects.filter(participant=visit.participant_id, study=visit.study).delete()
        Visit.objects.filter(pk__in=visits, withdrawn_at=None).update(
            withdrawn_at=timezone.now(), stage=Visit.Stage.WITHDRAWN, replies={}
        )
        recount(erase_answers(visit, assignments, Assignment.Status.WITHDRAWN))
        write_ahead_log.request_emptying()
    write_ahead_log.empty()


@writing()
def erase_answers(visit: Visit, assignments: QuerySet[Assignment], status: Assignment.Status) -> list[int]:
    """Erase these answers, with all that was derived from them, and free their places. Call holding the visit's lock.

    Returns the paintings to recount, which comes last in the order of locks.
    """
    placed = assignments.select_for_update(no_key=True).filter(holds_place=True).order_by("anchor_id")
    for anchor_id in placed.values_list("anchor", flat=True):
        leases.give_back_place(visit.study, anchor_id)
    annotations = Annotation.objects.filter(participant=visit.participant_id, assignment__in=assignments)
    Flag.objects.filter(assignment__in=assignments).delete()
    Dissent.objects.filter(assignment__in=assignments).delete()
    if annotations.filter(contrastive=False).exists():
        results.redo_those_that_list_people()
    paintings = erased_texts.erase(annotations)
    assignments.update(
        status=status,
        holds_place=False,
        dropped=False,
        review=Assignment.Review.UNREVIEWED,
        screened=False,
        suspicion=0,
        device="",
        **dict.fromkeys(
            (
                "ended_at",
                "choice",
                "position",
                "rank",
                "seconds",
                "pasted",
                "typing",
                "text_hash",
                "ratings",
                "relevance",
                "resembles",
            )
        ),
    )
    inclusion.settle_other_studies(visit.study, visit.participant_id)
    return paintings
