"""Works out which of people's answers are in the dataset, from decisions, returns, trials and repeats."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import IntegerField, QuerySet
from django.db.models.functions import Coalesce

from collector.annotations.tallies import recount
from collector.collecting import leases, queries
from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.progress import Progress
from collector.crowd.rulings import replay, standing_rulings
from collector.crowd.study_rows import of_study
from collector.models import Annotation, Assignment, Participant, Study, Visit

Review = Assignment.Review


class _Answer(NamedTuple):
    """The columns that settling reads."""

    pk: int
    participant_id: int
    visit_id: int
    anchor_id: int
    choice_id: int | None
    ended_at: datetime | None
    review: str
    dropped: bool
    holds_place: bool


def is_returned(visit: Visit) -> bool:
    """Whether the visit was returned and staff have not kept it. A return may mean that consent was withdrawn."""
    return visit.remote_state == "RETURNED" and not visit.keep_if_returned


def is_held_out(visit: Visit) -> bool:
    """Whether the visit is a return or a trial. Until staff keep it, it is neither in the dataset nor owed."""
    return is_returned(visit) or visit.trial == Visit.Trial.HELD


def is_excluded(study: Study, participant_id: int) -> bool:
    return replay(standing_rulings(study, [participant_id])[participant_id], {}).person_is_excluded


def lock_participants(study: Study, people: Collection[int]) -> None:
    """Queue behind these people's requests, and behind other decisions about them."""
    queries.lock_budget(study)
    list(Participant.objects.filter(pk__among=people).select_for_update(no_key=True).order_by("pk").values_list("pk"))


def lock_person(study: Study, participant_id: int) -> list[Visit]:
    return _lock_with_visits(study, [participant_id])


def _lock_with_visits(study: Study, people: Collection[int]) -> list[Visit]:
    lock_participants(study, people)
    visits = of_study(Visit.objects.filter(participant__among=people), study)
    return list(visits.select_for_update(no_key=True).order_by("pk"))


def lock_people(visits: QuerySet[Visit]) -> QuerySet[Visit]:
    """Lock these visits' participants, and return the visits of those locked. Closing a study uses the same order."""
    people = Participant.objects.filter(pk__in=visits.values("participant")).order_by("pk")
    return visits.filter(participant__in=list(people.select_for_update(no_key=True).values_list("pk", flat=True)))


def settle(study: Study, participant_id: int) -> None:
    settle_people(study, [participant_id])


def settle_person(*, study_id: int, participant_id: int, progress: Progress) -> None:
    settle(Study.objects.get(pk=study_id), participant_id)


def settle_people(study: Study, people: Collection[int]) -> None:
    """Make reviews, places and tallies agree with the decisions that stand. Safe to repeat."""
    with writing(Affects.NOTHING):
        visits = _lock_with_visits(study, people)
        rows = Assignment.objects.filter(visit__among=[visit.pk for visit in visits], status__in=Assignment.ANSWERS)
        answers = list(map(_Answer._make, rows.values_list(*_Answer._fields)))
        reviews, excluded_people = _reviews(study, people, answers)
        held_out = {visit.pk for visit in visits if is_held_out(visit)}
        out = {each.pk for each in answers if reviews[each.pk] == Review.EXCLUDED or each.visit_id in held_out}
        out |= _repeats(answers, out)
        for visit in visits:
            if visit.sidelined != (sidelined := visit.participant_id in excluded_people or visit.pk in held_out):
                Visit.objects.filter(pk=visit.pk).update(sidelined=sidelined)
        changed = [each for each in answers if (each.review, each.dropped) != (reviews[each.pk], each.pk in out)]
        _save(study, changed, reviews, out)
        if moved := [each for each in changed if each.dropped != (each.pk in out)]:
            _follow_in_dataset(moved)
            settle_other_studies(study, *{each.participant_id for each in moved})


def _reviews(study: Study, people: Collection[int], answers: list[_Answer]) -> tuple[dict[int, str], set[int]]:
    """Return each answer's review, and the people who are excluded as a whole."""
    given_at: dict[int, dict[int, datetime | None]] = defaultdict(dict)
    for answer in answers:
        given_at[answer.participant_id][answer.pk] = answer.ended_at
    reviews, excluded_people = {}, set()
    for person, rulings in standing_rulings(study, people).items():
        outcome = replay(rulings, given_at[person])
        reviews.update(outcome.reviews)
        if outcome.person_is_excluded:
            excluded_people.add(person)
    return reviews, excluded_people


def _save(study: Study, changed: list[_Answer], reviews: dict[int, str], out: set[int]) -> None:
    """Store the answers' new states, and give back or take their places."""
    rows = Assignment.objects.filter(pk__among=[answer.pk for answer in changed])
    list(rows.select_for_update(no_key=True).order_by("pk").values_list("pk"))  # in the order that screening locks them
    by_state = defaultdict(list)
    for answer in sorted(changed, key=lambda answer: (answer.anchor_id, answer.pk)):
        dropped, holds_place = answer.pk in out, answer.holds_place
        if dropped != answer.dropped:
            if holds_place:
                leases.give_back_place(study, answer.anchor_id)
            holds_place = not dropped and leases.take_place(study, answer.anchor_id)
        by_state[reviews[answer.pk], dropped, holds_place].append(answer.pk)
    for (review, dropped, holds_place), ids in by_state.items():
        Assignment.objects.filter(pk__among=ids).update(review=review, dropped=dropped, holds_place=holds_place)


@writing()
def _follow_in_dataset(moved: list[_Answer]) -> None:
    """Drop or restore the annotations of answers that have just left or entered the dataset."""
    for was_dropped in (False, True):
        ids = [answer.pk for answer in moved if answer.dropped == was_dropped]
        Annotation.objects.filter(assignment__among=ids).update(dropped=not was_dropped)
    recount(answer.choice_id for answer in moved if answer.choice_id)


def settle_other_studies(study: Study, *people: int) -> None:
    """Ask for jobs that settle these people's other studies, where a repeated answer may now enter the dataset.

    They are jobs because each needs another study's locks.
    """
    elsewhere = Visit.objects.filter(participant__among=people).exclude(study=study).values_list("pk", flat=True)
    dropped = Assignment.objects.filter(visit__among=list(elsewhere), dropped=True)
    for study_id, participant_id in sorted(set(dropped.values_list("study", "participant"))):
        jobs.request(jobs.Kind.SETTLE_PERSON, study_id=study_id, participant_id=participant_id)


def _repeats(answers: list[_Answer], out: set[int]) -> set[int]:
    """Find the answers that stay out because the dataset already has one by their author on the same painting."""
    entering = {answer.pk: answer.participant_id for answer in answers if answer.dropped and answer.pk not in out}
    annotations = Annotation.objects.filter(participant__among=set(entering.values())).order_by("dropped", "pk")
    twins = Coalesce("painting__twin_group", "painting", output_field=IntegerField())
    annotated, repeats = set(), set()
    for pk, dropped, person, group in annotations.values_list("assignment", "dropped", "participant", twins):
        if pk in out or (dropped and pk not in entering):
            continue
        if dropped and (person, group) in annotated:
            repeats.add(pk)
        annotated.add((person, group))
    return repeats
