"""What each visit is owed. Amounts are exact decimals, and nothing here looks at the quality of answers."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from collector.collecting import leases
from collector.core.database import Affects, writing
from collector.core.errors import InputError
from collector.crowd import inclusion
from collector.crowd.recruiters import recruiter_for
from collector.models import Bonus, Study, Visit

Payment = Visit.Payment
DUE = (Payment.OWED, Payment.PAID)
# A bonus follows its visit, until it has been sent.
BONUS_COUNTS = Q(visit__payment__in=DUE) | Q(batch__paid_at__isnull=False)
CENT = Decimal("0.01")
ABANDONED_AFTER = timedelta(days=1)
NOT_FOUND = "NOT FOUND"


def has_earned(visit: Visit) -> bool:
    return visit.counts_as_finished and not inclusion.is_held_out(visit)


def reconciled(visit: Visit) -> str:
    """The payment state that the work, the recruiter's state and staff's marks imply. Paid is never taken back."""
    if visit.payment == Payment.PAID or visit.remote_state == "APPROVED":
        return Payment.PAID
    if visit.payment == Payment.WAIVED:
        return Payment.WAIVED
    return Payment.OWED if has_earned(visit) or visit.marked_owed else Payment.NOT_DUE


@contextmanager
def locked(study: Study, visit_id: int) -> Iterator[Visit]:
    """Open a transaction, lock the visit, and yield it as it is now."""
    with writing(Affects.VISITS):
        participant_id = Visit.objects.values_list("participant", flat=True).get(pk=visit_id)
        yield next(each for each in inclusion.lock_person(study, participant_id) if each.pk == visit_id)


def update_visit(study: Study, visit_id: int, **changes: Any) -> None:
    """Change what is known of a visit, and let the payment and the dataset follow."""
    with locked(study, visit_id) as visit:
        update_locked(study, visit, **changes)


def update_locked(study: Study, visit: Visit, **changes: Any) -> None:
    was_held_out, was_owed = inclusion.is_held_out(visit), visit.payment == Payment.OWED
    for name, value in changes.items():
        setattr(visit, name, value)
    if inclusion.is_held_out(visit) and not was_held_out:
        visit.marked_owed = False  # staff marked it without knowing of this
    visit.payment = reconciled(visit)
    if visit.payment != Payment.OWED:
        visit.approval_wanted, visit.payment_error = False, ""
    elif not was_owed:
        visit.owed_at = timezone.now()
    visit.save(update_fields={*changes, "payment", "marked_owed", "owed_at", "approval_wanted", "payment_error"})
    if inclusion.is_held_out(visit) != was_held_out:
        leases.end_leases(visit.assignments.all())
        inclusion.settle(study, visit.participant_id)


def unfinished(study: Study) -> QuerySet[Visit]:
    """Visits that would be owed if their participant went on to finish."""
    working = study.visits.filter(stage__in=Visit.WORKING).exclude(trial=Visit.Trial.HELD)
    return working.exclude(remote_state__in=["RETURNED", "TIMED-OUT"])


def totals(study: Study) -> dict[str, Decimal]:
    """Sum the pay and bonuses that are owed and paid, in Python because SQLite adds decimals as floats."""
    sums: dict[str, Decimal] = defaultdict(lambda: Decimal("0.00"))
    for payment, pay, count in study.visits.values_list("payment", "pay").annotate(Count("pk")):
        sums[payment] += pay * count
    bonuses = Bonus.objects.filter(BONUS_COUNTS, visit__study=study).values_list("amount", "batch__paid_at")
    for amount, paid_at, count in bonuses.annotate(Count("pk")):
        sums["bonus_paid" if paid_at else "bonus_owed"] += amount * count
    return {name: sums[name] for name in ("owed", "paid", "bonus_owed", "bonus_paid")}


class TimedVisit(NamedTuple):
    participant: int
    pay: Decimal
    seconds: int


def timed_visits(visits: QuerySet[Visit], *, latest: int | None = None) -> list[TimedVisit]:
    """Those with all their tasks done, timed from consent to the last task."""
    finished = visits.filter(completed_at__isnull=False, tasks_done__gte=F("tasks_due")).exclude(trial=Visit.Trial.HELD)
    rows = finished.order_by("-consented_at").values_list("participant", "pay", "consented_at", "completed_at")[:latest]
    timed = [(person, pay, int(end.timestamp()) - int(start.timestamp())) for person, pay, start, end in rows if end]
    # Less than no time means that the clock was set back.
    return [TimedVisit(person, pay, max(seconds, 1)) for person, pay, seconds in timed if seconds >= 0]


def hourly_rate(study: Study) -> dict[str, Any]:
    """Compute the median pay for an hour over the timed visits. Bonuses are left out."""
    visits = [(visit.pay, visit.seconds) for visit in timed_visits(study.visits.all())]
    minimum, recommended = recruiter_for(study).hourly_pay.get(study.currency, (None, None))
    rate = median(pay * 3600 / Decimal(seconds) for pay, seconds in visits).quantize(CENT) if visits else None
    return {
        "rate": rate,
        "minutes": median(seconds for _, seconds in visits) / 60 if visits else None,
        "minimum": minimum,
        "recommended": recommended,
        "too_low": bool(rate is not None and minimum and rate < minimum),
    }


def purge_ids(study: Study) -> bool:
    """Erase the recruiter's ids for good. Keyed hashes stay, so that returning people are still recognised.

    Returns False if they were erased already.
    """
    with writing(Affects.NOTHING):
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        if current.ids_purged_at:
            return False
        if current.state != Study.State.CLOSED:
            raise InputError("Close the study first.")
        # Somebody who was idle when the study closed is owed their visit if they come back.
        recent = unfinished(study).filter(consented_at__gt=timezone.now() - ABANDONED_AFTER)
        if recent.filter(payment=Payment.NOT_DUE).exists():
            raise InputError("Some visits of the last day are unfinished and may yet be owed. Try again tomorrow.")
        unsent = Bonus.objects.filter(batch__paid_at=None).values("visit")
        if count := study.visits.filter(Q(payment=Payment.OWED) | Q(payment=Payment.PAID, pk__in=unsent)).count():
            raise InputError(f"Visits still owed pay or a bonus: {count}. Without their ids, they could not be paid.")
        study.visits.update(recruiter_participant_id="", submission_id="")
        Study.objects.filter(pk=study.pk).update(ids_purged_at=timezone.now())
    return True
