"""Whether each of a person's answers is in the dataset. Derived from decisions and from the recruiter's state."""

from collections.abc import Iterable

from collector import jobs
from collector.catalog.tallies import recount
from collector.collecting import leases, queries
from collector.database import writing
from collector.models import Annotation, Assignment, Decision, Study, Visit

Review = Assignment.Review


def is_returned(visit: Visit) -> bool:
    """A return may mean that consent was withdrawn, so its answers stay out unless staff keep them."""
    return visit.remote_state == "RETURNED" and not visit.keep_if_returned


def lock_person(study: Study, participant_id: int) -> list[Visit]:
    queries.lock_budget(study)
    visits = Visit.objects.filter(study=study, participant=participant_id).select_related("participant")
    return list(visits.select_for_update(no_key=True).order_by("pk"))


def settle(study: Study, participant_id: int) -> None:
    """Make reviews, places and tallies agree with the decisions that stand. Safe to repeat."""
    with writing():
        visits = {visit.pk: visit for visit in lock_person(study, participant_id)}
        answers = list(
            Assignment.objects.filter(visit__in=list(visits), status__in=Assignment.ANSWERS).order_by("anchor")
        )
        decisions = Decision.objects.filter(study=study, participant=participant_id, undone_at=None).order_by("pk")
        reviews, excluded = _replay(decisions, answers)
        moved = []
        for answer in answers:
            dropped = reviews[answer.pk] == Review.EXCLUDED or is_returned(visits[answer.visit_id])
            if dropped != answer.dropped:
                if answer.holds_place:
                    leases.give_back_place(study, answer.anchor_id)
                answer.holds_place = not dropped and leases.take_place(study, answer.anchor_id)
                Annotation.objects.filter(assignment=answer).update(dropped=dropped)
                moved.append(answer.choice_id)
            elif reviews[answer.pk] == answer.review:
                continue
            answer.review, answer.dropped = reviews[answer.pk], dropped
            answer.save(update_fields=["review", "dropped", "holds_place"])
        for visit in visits.values():
            if visit.sidelined != (sidelined := excluded or is_returned(visit)):
                Visit.objects.filter(pk=visit.pk).update(sidelined=sidelined)
        if moved:
            recount(filter(None, moved))
            jobs.request(jobs.Kind.STATISTICS)


def _replay(decisions: Iterable[Decision], answers: list[Assignment]) -> tuple[dict[int, str], bool]:
    """Each answer's review, and whether the whole person is excluded. Later decisions win."""
    reviews: dict[int, str] = {answer.pk: Review.UNREVIEWED for answer in answers}
    singled_out: set[int] = set()
    excluded = False
    for decision in decisions:
        if decision.assignment_id:
            reviews[decision.assignment_id] = decision.verdict
            singled_out.discard(decision.assignment_id)
            if decision.verdict == Review.EXCLUDED:
                singled_out.add(decision.assignment_id)
            continue
        excluded = decision.verdict == Review.EXCLUDED
        for answer in answers:
            if excluded or answer.pk in singled_out:
                # Accepting a person means the rest of their answers, not one that was excluded by itself.
                reviews[answer.pk] = Review.EXCLUDED
            else:
                given_by_then = answer.ended_at and answer.ended_at <= decision.created_at
                reviews[answer.pk] = Review.ACCEPTED if given_by_then else Review.UNREVIEWED
    return reviews, excluded
