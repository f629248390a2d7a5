"""What each visit is owed. Amounts are exact decimals, and nothing here looks at the quality of answers."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from statistics import median
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from collector import jobs
from collector.collecting import leases
from collector.crowd import standing
from collector.database import execute, seconds_since_epoch, writing
from collector.errors import InputError
from collector.models import BonusBatch, Study, Visit

Payment = Visit.Payment
CENT = Decimal("0.01")
# Prolific's minimum and recommended pay for an hour.
HOURLY = {"GBP": (Decimal(6), Decimal(9)), "USD": (Decimal(8), Decimal(12))}
BONUSES_PER_BATCH = 200  # the most that Prolific advises
MAX_BONUS = Decimal(1000)
ABANDONED_AFTER = timedelta(days=1)
# Skipping is a right, but a visit that ran out of work that way should be looked at before it is paid.
MOSTLY_SKIPPED = Q(tasks_skipped__gt=F("tasks_done"), tasks_done__lt=F("tasks_due"))
NOT_FOUND = "NOT FOUND"


def reconciled(visit: Visit) -> str:
    """The payment state that the recruiter's state implies. Paid is never taken back."""
    if visit.payment == Payment.PAID or visit.remote_state == "APPROVED":
        return Payment.PAID
    if visit.payment == Payment.WAIVED:
        return Payment.WAIVED
    return Payment.OWED if visit.completed_at and not standing.is_returned(visit) else Payment.NOT_DUE


def remark(visit: Visit) -> str:
    """What a person should look into, where our record and the recruiter's differ."""
    remote = visit.remote_state
    if remote == NOT_FOUND:
        return "Prolific does not list this submission."
    if visit.payment == Payment.PAID:
        return "" if remote in ("", "APPROVED") else "Marked as paid here, but not approved at Prolific."
    if remote == "PARTIALLY APPROVED":
        return "Paid in part at Prolific. Settle the rest, then mark it as paid."
    if visit.payment == Payment.OWED and visit.tasks_done < min(visit.tasks_skipped, visit.tasks_due):
        return "Ran out of work by skipping most of it, so “Approve all owed” leaves it to you."
    if visit.payment == Payment.OWED:
        return {
            "ACTIVE": "Finished here, but has not submitted the code yet.",
            "TIMED-OUT": "Finished, but timed out at Prolific. Approve it there by hand.",
            "RETURNED": "Returned, but you kept the answers. Approve it at Prolific by hand.",
            "REJECTED": "Finished here, but rejected at Prolific.",
            "SCREENED OUT": "Finished here, but screened out at Prolific.",
        }.get(remote, "")
    if remote == "AWAITING REVIEW" and not visit.completed_at:
        return "Submitted at Prolific without finishing here."
    return "Returned, so the answers are out of the dataset." if standing.is_returned(visit) else ""


def update_visit(study: Study, visit_id: int, **changes: Any) -> None:
    """Change what is known of a submission, and let the payment and the dataset follow."""
    with writing():
        participant_id = Visit.objects.values_list("participant", flat=True).get(pk=visit_id)
        visit = next(each for each in standing.lock_person(study, participant_id) if each.pk == visit_id)
        was_returned = standing.is_returned(visit)
        for name, value in changes.items():
            setattr(visit, name, value)
        visit.payment = reconciled(visit)
        if visit.payment != Payment.OWED:
            visit.approval_wanted, visit.payment_error = False, ""
        visit.save(update_fields=[*{*changes, "payment", "approval_wanted", "payment_error"}])
        if standing.is_returned(visit) != was_returned:
            leases.end_leases(visit.assignments.all())
            standing.settle(study, participant_id)


def set_payment(study: Study, visit_ids: Iterable[int], payment: str) -> int:
    """Record by hand that visits were paid, or are not owed; or, with NOT_DUE, take such a mark back."""
    ids = list(study.visits.filter(pk__in=visit_ids).exclude(payment=payment).values_list("pk", flat=True))
    for pk in ids:
        update_visit(study, pk, payment=payment)
    jobs.request(jobs.Kind.STATISTICS)
    return len(ids)


def request_approval(study: Study, visits: QuerySet[Visit]) -> int:
    with writing():
        count = visits.filter(payment=Payment.OWED).exclude(submission_id="").update(approval_wanted=True)
        jobs.request(jobs.Kind.SYNC_PROLIFIC, study_id=study.pk)
    return count


def set_bonus(study: Study, visit_ids: Iterable[int], amount: Decimal) -> int:
    """A bonus that is in a batch may already have been paid, and stays as it is."""
    if not amount.is_finite() or not 0 <= amount <= MAX_BONUS or amount != amount.quantize(CENT):
        raise InputError(f"A bonus is an amount from 0 to {MAX_BONUS}, with at most two decimals, such as 0.50.")
    if study.ids_purged_at:
        raise InputError("This study's ids have been purged, so nobody can be paid a bonus.")
    with writing():
        return study.visits.filter(pk__in=visit_ids, bonus_batch=None).update(bonus=amount)


def batch_bonuses(study: Study) -> list[BonusBatch]:
    """Put every bonus that is in no batch yet into one."""
    batches = []
    with writing():
        waiting = study.visits.filter(bonus__gt=0, bonus_batch=None).exclude(recruiter_participant_id="")
        ids = list(waiting.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
        for start in range(0, len(ids), BONUSES_PER_BATCH):
            batches.append(BonusBatch.objects.create(study=study))
            Visit.objects.filter(pk__in=ids[start : start + BONUSES_PER_BATCH]).update(bonus_batch=batches[-1])
    return batches


def bonus_csv(batch: BonusBatch) -> str:
    """Prolific's form: an id and an amount in pounds or dollars, with no header."""
    if batch.study.ids_purged_at:
        raise InputError("This study's ids have been purged.")
    visits = batch.visits.order_by("pk")
    return "".join(f"{visit.submission_id or visit.recruiter_participant_id},{visit.bonus:.2f}\n" for visit in visits)


def mark_batch_paid(batch: BonusBatch) -> None:
    with writing():
        BonusBatch.objects.filter(pk=batch.pk, paid_at=None).update(paid_at=timezone.now())


def void_batch(batch: BonusBatch) -> None:
    """For a batch that was never sent: its bonuses can be corrected and batched again."""
    with writing():
        if not BonusBatch.objects.select_for_update().filter(pk=batch.pk, paid_at=None).first():
            raise InputError("This batch is marked as paid.")
        batch.visits.update(bonus_batch=None)
        batch.delete()


def totals(study: Study) -> dict[str, Decimal]:
    """Summed here and not in SQL, because SQLite adds decimals as floats."""
    sums: dict[str, Decimal] = defaultdict(lambda: Decimal("0.00"))
    groups = study.visits.values_list("payment", "pay", "bonus", "bonus_batch__paid_at").annotate(count=Count("pk"))
    for payment, pay, bonus, bonus_paid_at, count in groups:
        sums[payment] += pay * count
        sums["bonus_paid" if bonus_paid_at else "bonus_owed"] += bonus * count
    return {name: sums[name] for name in ("owed", "paid", "bonus_owed", "bonus_paid")}


def hourly_rate(study: Study) -> dict[str, Any]:
    """The median over visits with all their tasks done, from consent to the last task, without bonuses."""
    finished = execute(
        f"""SELECT CAST(pay AS text), {seconds_since_epoch("completed_at")} - {seconds_since_epoch("consented_at")}
        FROM collector_visit WHERE study_id = %(study)s AND completed_at IS NOT NULL AND tasks_done >= tasks_due""",
        study=study.pk,
    )
    visits = [(Decimal(pay), max(seconds, 1)) for pay, seconds in finished if seconds >= 0]  # or the clock was set back
    minimum, recommended = HOURLY.get(study.currency, (None, None))
    rate = median(pay * 3600 / Decimal(seconds) for pay, seconds in visits).quantize(CENT) if visits else None
    return {
        "rate": rate,
        "minutes": median(seconds for _, seconds in visits) / 60 if visits else None,
        "minimum": minimum,
        "recommended": recommended,
        "too_low": bool(study.recruited and rate is not None and minimum and rate < minimum),
    }


def purge_ids(study: Study) -> None:
    """Erase the recruiter's ids for good. Keyed hashes stay, so that returning people are still recognised."""
    with writing():
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if current.state != Study.State.CLOSED:
            raise InputError("Close the study first.")
        # Somebody whose visit the closing cut short is owed it when they come back.
        working = Q(
            stage__in=[Visit.Stage.TUTORIAL, Visit.Stage.TASKS],
            consented_at__gt=timezone.now() - ABANDONED_AFTER,
        )
        if (
            study.visits.filter(working, payment=Payment.NOT_DUE)
            .exclude(remote_state__in=["RETURNED", "TIMED-OUT"])
            .exists()
        ):
            raise InputError("Some visits of the last day are unfinished and may yet be owed. Try again tomorrow.")
        unpaid = Q(payment=Payment.OWED) | Q(bonus__gt=0, bonus_batch__paid_at=None)
        if count := study.visits.filter(unpaid).count():
            raise InputError(f"Visits still owed pay or a bonus: {count}. Without their ids, they could not be paid.")
        study.visits.update(recruiter_participant_id="", submission_id="")
        Study.objects.filter(pk=study.pk).update(ids_purged_at=timezone.now())
