"""What the decisions that stand say about each person, and the reviews that follow from them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from collector.crowd.study_rows import of_study
from collector.models import Assignment, CoveredAnswer, Decision, Study

Review = Assignment.Review


class Ruling(NamedTuple):
    """A decision on one answer or one person. A bulk exclusion counts as one for each answer that it took."""

    decision_id: int
    answer_id: int | None  # None for the whole person
    verdict: str
    made_at: datetime


class Outcome(NamedTuple):
    reviews: dict[int, str]
    person_is_excluded: bool


def standing_rulings(study: Study, people: Collection[int]) -> dict[int, list[Ruling]]:
    """Each person's rulings that have not been undone, oldest first."""
    rulings: dict[int, list[Ruling]] = {person: [] for person in people}
    standing = of_study(Decision.objects.filter(undone_at=None), study)
    own = standing.filter(participant__among=people)
    for person, *ruling in own.values_list("participant", "pk", "assignment", "verdict", "created_at"):
        rulings[person].append(Ruling(*ruling))
    if bulk := dict(standing.filter(participant=None).values_list("pk", "created_at")):
        covered = CoveredAnswer.objects.filter(decision__among=bulk, participant__among=people)
        for person, decision_id, answer_id in covered.values_list("participant", "decision", "assignment"):
            rulings[person].append(Ruling(decision_id, answer_id, Review.EXCLUDED, bulk[decision_id]))
    return {person: sorted(theirs, key=lambda ruling: ruling.decision_id) for person, theirs in rulings.items()}


def replay(rulings: Iterable[Ruling], given_at: Mapping[int, datetime | None]) -> Outcome:
    """Review one person's answers, which come with the time when each was given. Later rulings win."""
    reviews: dict[int, str] = dict.fromkeys(given_at, Review.UNREVIEWED)
    singled_out: set[int] = set()
    excluded = False
    for ruling in rulings:
        if ruling.answer_id:
            reviews[ruling.answer_id] = _verdict(ruling, given_at.get(ruling.answer_id))
            singled_out.discard(ruling.answer_id)
            if ruling.verdict == Review.EXCLUDED:
                singled_out.add(ruling.answer_id)
            continue
        excluded = ruling.verdict == Review.EXCLUDED
        for answer_id, time in given_at.items():
            # Accepting a person means the rest of their answers, not one that was excluded by itself.
            reviews[answer_id] = Review.EXCLUDED if excluded or answer_id in singled_out else _verdict(ruling, time)
    return Outcome(reviews, excluded)


def _verdict(ruling: Ruling, given_at: datetime | None) -> str:
    """Return the verdict on one answer. Accepting does not cover one given or replaced afterwards."""
    unseen = given_at and given_at > ruling.made_at
    return Review.UNREVIEWED if unseen and ruling.verdict == Review.ACCEPTED else ruling.verdict
