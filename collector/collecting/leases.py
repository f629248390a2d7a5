"""Handing anchors out, and taking them back. Places are counted on the anchor row and nowhere else."""

import time
from collections import Counter
from datetime import datetime, timedelta
from enum import Enum, auto

from django.db.models import QuerySet
from django.utils import timezone

from collector.collecting import queries
from collector.collecting.kinds import kind_of
from collector.collecting.tasks import Drawn, Task, load_task, pack
from collector.core.database import Affects, writing
from collector.core.progress import Progress, silent
from collector.models import Assignment, Study, Visit

Status = Assignment.Status
# While somebody waits, a lease whose page has been silent for this long gives way.
SILENCE = timedelta(minutes=5)


class NoTask(Enum):
    WAIT = auto()  # other people hold the remaining places
    NO_WORK = auto()
    MOVED_ON = auto()  # another request of this visit got in first


def current_task(visit: Visit) -> Task | NoTask:
    """The visit's lease, renewed; or a new one, for which somebody else's silent lease may have to end."""
    study = visit.study
    if task := load_task(visit.pk):
        if task.expires_at < _expiry(study) - timedelta(minutes=1):
            keep_alive(visit)
        return task
    if study.state == Study.State.CLOSED:
        return NoTask.NO_WORK
    for _ in range(50):
        with writing(Affects.NOTHING):
            if not _lock_unchanged(visit):
                return NoTask.MOVED_ON
            if task := load_task(visit.pk):
                return task
            if not _retake_expired(visit):
                lease_next(visit)
            if task := load_task(visit.pk):
                return task
        if queries.has_free_anchor(study.pk, visit.participant_id):
            time.sleep(0.01)  # its row is locked by a lease that is being written
        elif lease_id := queries.lease_that_may_come_back(study.pk, visit.participant_id, visit.pk):
            silent_or_overdue = max(_expiry(study) - SILENCE, timezone.now())
            if not end_leases(Assignment.objects.filter(pk=lease_id, expires_at__lt=silent_or_overdue)):
                break
        elif not queries.has_free_anchor(study.pk, visit.participant_id):
            return NoTask.NO_WORK
    return NoTask.WAIT


def _lock_unchanged(visit: Visit) -> bool:
    """Take the visit's lock; false if another of its requests has moved it on."""
    done = visit.tasks_done
    queries.lock_visit(visit)
    return (visit.stage, visit.tasks_done) == (Visit.Stage.TASKS, done)


def lease_next(visit: Visit) -> None:
    """Lease the next anchor to a visit that has none. Call holding its lock. Never waits for another transaction."""
    study, person = visit.study, visit.participant_id
    while queries.spend_budget(study, 1):
        anchor = queries.take_next_anchor(visit)
        if anchor is None:
            queries.spend_budget(study, -1)
            return
        anchor_id, drawn = anchor[0], Drawn(*anchor[1:])
        grid = kind_of(study).draw_grid(study, drawn, person)
        queries.insert(
            "assignment",
            study_id=study.pk,
            anchor_id=anchor_id,
            sign=drawn.sign,
            visit_id=visit.pk,
            participant_id=person,
            status=str(Status.UNAVAILABLE if grid is None else Status.LEASED),
            holds_place=grid is not None,
            leased_at=timezone.now(),
            expires_at=_expiry(study),
            candidates=pack([pk for pk, _ in grid or []]),
            ranks=bytes(rank for _, rank in grid or []),
        )
        if grid is not None:
            return
        give_back_place(study, anchor_id)


def _retake_expired(visit: Visit) -> bool:
    """Give somebody who comes back from a break the task they were on, if its place is still free."""
    expired = visit.assignments.filter(status=Status.EXPIRED, anchor__hidden=False, anchor__free_places__gt=0)
    for pk, anchor_id in expired.order_by("-pk").values_list("pk", "anchor")[:1]:
        if take_place(visit.study, anchor_id):
            Assignment.objects.filter(pk=pk).update(
                status=Status.LEASED, holds_place=True, expires_at=_expiry(visit.study)
            )
            return True
    return False


def take_place(study: Study, anchor_id: int) -> bool:
    if not queries.spend_budget(study, 1):
        return False
    if queries.move_places(anchor_id, -1):
        return True
    queries.spend_budget(study, -1)
    return False


def give_back_place(study: Study, anchor_id: int) -> None:
    queries.spend_budget(study, -1)
    queries.move_places(anchor_id, 1)


def keep_alive(visit: Visit) -> None:
    with writing(Affects.NOTHING):
        if not _lock_unchanged(visit):
            return
        if load_task(visit.pk):
            queries.renew(visit.pk, _expiry(visit.study))
        elif visit.study.state != Study.State.CLOSED:
            _retake_expired(visit)


def end_leases(leases: QuerySet[Assignment], status: Assignment.Status = Status.EXPIRED) -> int:
    """End those that are still leased, and give their places back. Returns how many there were."""
    ended = 0
    for lease in list(leases.filter(status=Status.LEASED).select_related("study")):
        with writing(Affects.NOTHING):
            queries.lock_budget(lease.study)
            # Filtered again on write: the participant may have answered or renewed meanwhile.
            if leases.filter(pk=lease.pk, status=Status.LEASED).update(status=status, holds_place=False):
                give_back_place(lease.study, lease.anchor_id)
                ended += 1
    return ended


def expire_leases(*, limit: int = 5000, progress: Progress = silent) -> int:
    overdue = overdue_leases()
    return end_leases(overdue.filter(pk__in=list(overdue.values_list("pk", flat=True)[:limit])))


def open_leases(by: str = "study") -> Counter[int]:
    """Count the leases by study or anchor. In Python, so that the database reads only its small index of them."""
    return Counter(Assignment.objects.filter(status=Status.LEASED).values_list(by, flat=True))


def overdue_leases() -> QuerySet[Assignment]:
    return Assignment.objects.filter(status=Status.LEASED, expires_at__lt=timezone.now())


def _expiry(study: Study) -> datetime:
    return timezone.now() + timedelta(minutes=study.lease_minutes)


def people_active(study: Study) -> int:
    """Count those who hold one of the study's tasks now."""
    # Of every study: given one, SQLite would walk through all its answers.
    working = Assignment.objects.filter(status=Assignment.Status.LEASED, expires_at__gt=timezone.now())
    return list(working.values_list("study", flat=True)).count(study.pk)
