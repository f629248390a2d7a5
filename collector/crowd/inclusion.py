"""Works out which of a person's answers are in the dataset, from decisions, returns, trials and repeats."""

from collections.abc import Iterable

from django.db.models import IntegerField, QuerySet
from django.db.models.functions import Coalesce

from collector.annotations.tallies import recount
from collector.collecting import leases, queries
from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.progress import Progress
from collector.models import Annotation, Assignment, Decision, Participant, Study, Visit

Review = Assignment.Review


def is_returned(visit: Visit) -> bool:
    """Whether the visit was returned and staff have not kept it. A return may mean that consent was withdrawn."""
    return visit.remote_state == "RETURNED" and not visit.keep_if_returned


def is_held_out(visit: Visit) -> bool:
    """Whether the visit is a return or a trial. Until staff keep it, it is neither in the dataset nor owed."""
    return is_returned(visit) or visit.trial == Visit.Trial.HELD


def decisions_about(study: Study, participant_id: int) -> QuerySet[Decision]:
    """The review decisions about this person that have not been undone, oldest first."""
    return Decision.objects.filter(study=study, participant=participant_id, undone_at=None).order_by("pk")


def is_excluded(study: Study, participant_id: int) -> bool:
    return _replay(decisions_about(study, participant_id), [])[1]


def lock_person(study: Study, participant_id: int) -> list[Visit]:
    queries.lock_budget(study)
    Participant.objects.select_for_update(no_key=True).get(pk=participant_id)
    visits = Visit.objects.filter(study=study, participant=participant_id)
    return list(visits.select_for_update(no_key=True).order_by("pk"))


def lock_people(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """Lock these visits' participants, and return the visits of those locked. Closing a study uses the same order."""
    people = Participant.objects.filter(pk__in=visits.values("participant")).order_by("pk")
    return visits.filter(participant__in=list(people.select_for_update(no_key=True).values_list("pk", flat=True)))


def settle(study: Study, participant_id: int) -> None:
    """Make reviews, places and tallies agree with the decisions that stand. Safe to repeat."""
    with writing(Affects.NOTHING):
        visits = {visit.pk: visit for visit in lock_person(study, participant_id)}
        answers = list(
            Assignment.objects.filter(visit__in=list(visits), status__in=Assignment.ANSWERS).order_by("anchor")
        )
        reviews, excluded = _replay(decisions_about(study, participant_id), answers)
        out = {each.pk for each in answers if reviews[each.pk] == Review.EXCLUDED or is_held_out(visits[each.visit_id])}
        out |= _repeats(participant_id, {answer.pk for answer in answers}, out)
        moved = []
        for answer in answers:
            dropped = answer.pk in out
            if dropped != answer.dropped:
                _move(study, answer, dropped=dropped)
                moved.append(answer.choice_id)
            elif reviews[answer.pk] == answer.review:
                continue
            answer.review, answer.dropped = reviews[answer.pk], dropped
            answer.save(update_fields=["review", "dropped", "holds_place"])
        for visit in visits.values():
            if visit.sidelined != (sidelined := excluded or is_held_out(visit)):
                Visit.objects.filter(pk=visit.pk).update(sidelined=sidelined)
        if moved:
            recount(filter(None, moved))
            settle_other_studies(study, participant_id)


def settle_person(*, study_id: int, participant_id: int, progress: Progress) -> None:
    settle(Study.objects.get(pk=study_id), participant_id)


@writing()
def _move(study: Study, answer: Assignment, *, dropped: bool) -> None:
    if answer.holds_place:
        leases.give_back_place(study, answer.anchor_id)
    answer.holds_place = not dropped and leases.take_place(study, answer.anchor_id)
    Annotation.objects.filter(assignment=answer).update(dropped=dropped)


def settle_other_studies(study: Study, participant_id: int) -> None:
    """Ask for jobs that settle this person's other studies, where a repeated answer may now enter the dataset.

    They are jobs because each needs another study's locks.
    """
    dropped = Assignment.objects.filter(participant=participant_id, dropped=True).exclude(study=study)
    for study_id in set(dropped.values_list("study", flat=True)):
        jobs.request(jobs.Kind.SETTLE_PERSON, study_id=study_id, participant_id=participant_id)


def _repeats(participant_id: int, answers: set[int], out: set[int]) -> set[int]:
    """Find the answers that stay out because the dataset already has one by this person on the same painting."""
    annotations = Annotation.objects.filter(participant=participant_id).order_by("dropped", "pk")
    annotated, repeats = set(), set()
    for pk, dropped, group in annotations.values_list(
        "assignment", "dropped", Coalesce("painting__twin_group", "painting", output_field=IntegerField())
    ):
        if pk in out or (dropped and pk not in answers):
            continue
        if dropped and group in annotated:
            repeats.add(pk)
        annotated.add(group)
    return repeats


def _replay(decisions: Iterable[Decision], answers: list[Assignment]) -> tuple[dict[int, str], bool]:
    """Return each answer's review, and whether the whole person is excluded. Later decisions win."""
    by_id = {answer.pk: answer for answer in answers}
    reviews: dict[int, str] = dict.fromkeys(by_id, Review.UNREVIEWED)
    singled_out: set[int] = set()
    excluded = False
    for decision in decisions:
        if decision.assignment_id:
            reviews[decision.assignment_id] = _verdict(decision, by_id.get(decision.assignment_id))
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
                reviews[answer.pk] = _verdict(decision, answer)
    return reviews, excluded


def _verdict(decision: Decision, answer: Assignment | None) -> str:
    """Return the decision's verdict on one answer. Accepting does not cover one given or replaced afterwards."""
    unseen = answer and answer.ended_at and answer.ended_at > decision.created_at
    return Review.UNREVIEWED if unseen and decision.verdict == Review.ACCEPTED else decision.verdict
