"""Bonuses and their batches. A bonus is due only while its visit is owed or paid."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from itertools import batched

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from collector.core.database import Affects, writing
from collector.core.edits import version_of
from collector.core.errors import Conflict, InputError
from collector.crowd import inclusion, ledger, pay
from collector.models import Bonus, BonusBatch, Study, Visit

PEOPLE_PER_BATCH = 200  # the most that Prolific advises
MAX_BONUS = Decimal(1000)
BAD_AMOUNT = f"A bonus is an amount from 0 to {MAX_BONUS}, with at most two decimals, such as 0.50."


def version(visit: Visit) -> str:
    return version_of(sorted((each.pk, each.batch_id or 0) for each in visit.bonuses.all()))


def give(study: Study, amount: Decimal, seen: Mapping[int, str | None], *, another: bool = False) -> ledger.Outcome:
    """Set the bonus that is in no batch yet, or with `another` add one. An amount of 0 removes it."""
    if not amount.is_finite() or not 0 <= amount <= MAX_BONUS or amount != amount.quantize(pay.CENT):
        raise InputError(BAD_AMOUNT)
    if study.ids_purged_at:
        raise InputError("This study's ids have been purged, so nobody can be paid a bonus.")
    outcome = ledger.Outcome()
    with writing(Affects.VISITS):
        visits = inclusion.lock_people(study.visits.filter(pk__in=seen))
        for visit in visits.select_related("participant").prefetch_related("bonuses").order_by("pk"):
            with outcome.about(visit):
                outcome.changed += _give_one(visit, amount, seen[visit.pk], another)
    return outcome


def _give_one(visit: Visit, amount: Decimal, seen: str | None, another: bool) -> bool:
    held = list(visit.bonuses.all())
    replaced = [] if another else [each for each in held if not each.batch_id]
    if held and not (another or replaced):
        raise InputError("Its bonus is in a batch (to pay more, give another bonus)")
    if amount == sum(each.amount for each in replaced):
        return False
    if seen not in (None, version(visit)):
        now = sum(each.amount for each in held)
        raise Conflict(f"Its bonuses changed since your page showed them, and now come to {now:.2f}")
    if amount and visit.payment not in pay.DUE:
        raise InputError("Neither owed nor paid, so it gets no bonus")
    if amount and visit.remote_state == pay.NOT_FOUND:
        raise InputError("Prolific has no such submission, and would refuse the whole file")
    for each in replaced:
        each.delete()
    if amount:
        visit.bonuses.create(amount=amount)
    return True


def make_batches(study: Study) -> list[BonusBatch]:
    """Put every bonus that is due and in no batch into one. The recruiter takes a file for one study only."""
    waiting = Bonus.objects.filter(batch=None)
    due = study.visits.filter(payment__in=pay.DUE, pk__in=waiting.values("visit")).exclude(recruiter_participant_id="")
    batches = []
    with writing(Affects.NOTHING):
        people: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for visit in inclusion.lock_people(due).order_by("pk"):
            at_recruiter = visit.recruiter_parent_id or visit.recruiter_study_id
            people[at_recruiter][visit.recruiter_participant_id].append(visit.pk)
        for at_recruiter, visits_by_person in people.items():
            for group in batched(visits_by_person.values(), PEOPLE_PER_BATCH):
                batches.append(BonusBatch.objects.create(study=study, recruiter_study_id=at_recruiter))
                waiting.filter(visit__in=[pk for visits in group for pk in visits]).update(batch=batches[-1])
    return batches


def listed(study: Study) -> QuerySet[BonusBatch]:
    return study.bonus_batches.order_by("-pk").annotate(
        people=Count("bonuses__visit__participant", distinct=True),
        amount=Sum("bonuses__amount"),
        not_due=Count("bonuses", filter=~Q(bonuses__visit__payment__in=pay.DUE)),
    )


def batch_file(batch: BonusBatch) -> str:
    """Write the batch for Prolific's bonus form: a line with each participant's id and amount, and no header."""
    if batch.study.ids_purged_at:
        raise InputError("This study's ids have been purged.")
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for bonus in batch.bonuses.select_related("visit").order_by("visit"):
        # A batch never changes by itself, since its file may have been sent.
        if bonus.visit.payment not in pay.DUE and not batch.paid_at:
            raise Conflict(
                f"Batch {batch.pk} holds a bonus that is no longer due. If you have not sent it, void it and batch "
                "again. If you have, mark it as paid."
            )
        amounts[bonus.visit.recruiter_participant_id] += bonus.amount
    return "".join(f"{person},{amount:.2f}\n" for person, amount in amounts.items())


def set_paid(study: Study, batch_id: int, *, paid: bool) -> bool:
    """Mark a batch as paid or not paid. Returns False if it was marked so already."""
    with writing(Affects.VISITS):
        batch = _lock(study, batch_id)
        if batch is None:
            raise Conflict(f"Batch {batch_id} has been voided. If you sent its file, do not send its bonuses again.")
        if bool(batch.paid_at) == paid:
            return False
        batch.paid_at = timezone.now() if paid else None
        batch.save(update_fields=["paid_at"])
    return True


def void(study: Study, batch_id: int) -> bool:
    """Delete an unsent batch, so that its bonuses can be corrected. Returns False if it is void already."""
    with writing(Affects.NOTHING):
        batch = _lock(study, batch_id)
        if batch is None:
            return False
        if batch.paid_at:
            raise Conflict(f"Batch {batch_id} is marked as paid, so it cannot be voided.")
        batch.bonuses.update(batch=None)
        batch.delete()
    return True


def _lock(study: Study, batch_id: int) -> BonusBatch | None:
    return study.bonus_batches.select_for_update().filter(pk=batch_id).first()
