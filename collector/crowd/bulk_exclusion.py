"""Excluding, in one decision, every answer in the review queue that matches a filter. A count comes first."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate, pairwise

from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Count, F, Q, Value

from collector.core.database import Affects, insert_from, snapshot, writing
from collector.core.errors import Conflict, InputError
from collector.crowd import bulk_settling, inclusion, review, review_filters
from collector.models import Assignment, CoveredAnswer, Decision, Study

Review = Assignment.Review


@dataclass
class Matches:
    """What excluding would take, and the answers under the same filter that it would leave alone."""

    flag: str
    answers: int
    people: int
    accepted: int
    out_already: int
    seen: str  # names these very answers, for `exclude`


@dataclass
class Exclusion:
    decision: Decision
    is_new: bool
    left_alone: int  # of the answers counted, those that had changed since


@dataclass
class _Counted:
    """The answers behind a count. They travel with the form, signed, so that looking stores nothing."""

    key: str
    answer_ids: list[int]
    latest: datetime | None  # an answer that is replaced keeps its id, and gets a later time

    def sign(self, study: Study, flag: str) -> str:
        gaps = [later - earlier for earlier, later in pairwise([0, *sorted(self.answer_ids)])]  # they compress well
        content = [self.key, gaps, self.latest and self.latest.isoformat()]
        return _signer(study, flag).sign_object(content, compress=True)

    @classmethod
    def read(cls, seen: str, study: Study, flag: str) -> _Counted:
        try:
            key, gaps, latest = _signer(study, flag).unsign_object(seen)
        except signing.BadSignature:
            raise InputError("That is not a count of this flag in this study. Count the answers again.") from None
        return cls(key, list(accumulate(gaps)), latest and datetime.fromisoformat(latest))


def _signer(study: Study, flag: str) -> signing.Signer:
    return signing.Signer(salt=f"bulk exclusion {study.pk} {flag}")


def count(study: Study, flag: str) -> Matches:
    with snapshot():
        waiting = list(review.queue(study, flag).order_by().values_list("pk", "participant", "ended_at"))
        matching = review_filters.narrow(Assignment.objects.filter(status__in=Assignment.ANSWERS), study, flag)
        others = matching.aggregate(
            all=Count("pk"), accepted=Count("pk", filter=Q(review=Review.ACCEPTED, dropped=False))
        )
    latest = max((given_at for _, _, given_at in waiting if given_at), default=None)
    return Matches(
        flag=flag,
        answers=len(waiting),
        people=len({person for _, person, _ in waiting}),
        accepted=others["accepted"],
        out_already=others["all"] - others["accepted"] - len(waiting),
        seen=_Counted(secrets.token_hex(16), [pk for pk, _, _ in waiting], latest).sign(study, flag),
    )


def exclude(study: Study, flag: str, *, seen: str, reviewer: User, reason: str) -> Exclusion:
    """Exclude those of the counted answers that still match and that nobody has decided. Pay does not change.

    A count makes one decision, so a repeat returns the first. A large one is returned while it is `in_progress`.
    """
    reason = review.checked_reason(reason, Review.EXCLUDED)
    counted = _Counted.read(seen, study, flag)
    if not counted.answer_ids:
        raise InputError("No answer in the queue matched, so there is nothing to exclude.")
    shown = Assignment.objects.filter(pk__among=counted.answer_ids)
    people = set(shown.values_list("participant", flat=True))
    with writing(Affects.NOTHING):
        # A colleague's decision about one of these people comes wholly before this one, or wholly after.
        inclusion.lock_participants(study, people)
        earlier = Decision.objects.exclude(count_key="").filter(count_key=counted.key).first()
        decision = earlier or _record(study, flag, counted, reviewer, reason)
    bulk_settling.advance(decision)
    return Exclusion(decision, not earlier, len(counted.answer_ids) - (decision.answer_count or 0))


def _record(study: Study, flag: str, counted: _Counted, reviewer: User, reason: str) -> Decision:
    matching = review.queue(study, flag).filter(ended_at__lte=counted.latest).order_by()
    authors = dict(matching.values_list("pk", "participant"))
    # Intersected here: SQLite would try every counted id for every visit.
    unchanged = authors.keys() & counted.answer_ids
    if not unchanged:
        raise Conflict(
            "Since they were counted, all those answers have been decided, replaced or withdrawn, or have lost the "
            "flag. Nothing was excluded."
        )
    decision = Decision.objects.create(
        study=study,
        flag=flag,
        count_key=counted.key,
        answer_count=len(unchanged),
        people_count=len({authors[pk] for pk in unchanged}),
        verdict=Review.EXCLUDED,
        reason=reason,
        reviewer=reviewer,
    )
    rows = Assignment.objects.filter(pk__among=unchanged).annotate(
        decision_id=Value(decision.pk), assignment_id=F("pk")
    )
    insert_from(CoveredAnswer, ["decision_id", "participant_id", "assignment_id"], rows)
    bulk_settling.begin(decision)
    return decision
