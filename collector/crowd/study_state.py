"""Opening, pausing and closing a study, and what that means for the visits under way."""

from contextlib import nullcontext
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from collector.annotations.shown_votes import refuse_reopening_without_votes
from collector.collecting.studies import open_study
from collector.core.database import exclusive, writing
from collector.core.errors import Conflict, InputError
from collector.crowd import pay, recruiting
from collector.labels.setup import current_setup
from collector.models import Assignment, Study, Visit
from collector.similarity.model_change import refuse_opening_with_other_model

State = Study.State
MOVES = {
    State.OPEN: (State.PAUSED, State.CLOSED),
    State.PAUSED: (State.OPEN,),
    State.CLOSED: (State.OPEN, State.PAUSED),
}
IDLE_AFTER = timedelta(hours=1)


def under_way(study: Study) -> QuerySet[Visit]:
    """Unfinished paid visits that began, or held a task, in the last hour."""
    since = timezone.now() - IDLE_AFTER
    held_task = Exists(Assignment.objects.filter(visit=OuterRef("pk"), expires_at__gt=since))
    active = pay.unfinished(study).filter(Q(consented_at__gt=since) | held_task)
    return active if study.recruited else active.filter(pay__gt=0)


def set_state(
    study: Study, state: State, *, because: str = "", seen: str | None = None, seen_settings: str | None = None
) -> bool:
    """Open, pause or close a study.

    Pausing turns newcomers away, and pauses recruiting. Closing stops that, and also ends the visits under way, which
    are owed in full at once.

    `seen` is the state that the user's page showed, and `seen_settings` the version of a draft's settings.
    Returns false if the study was in the wanted state already.
    """
    if study.state == State.DRAFT and state == State.OPEN and open_study(study, seen_settings=seen_settings):
        return True
    # An undo or a change of model may go ahead while the study is closed.
    with exclusive("opening") if state == State.OPEN else nullcontext(), writing():
        current = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
        moves = current.state != state
        if moves:
            _check_move(current, state, seen)
            if current.closed_because and state == State.OPEN:
                current.stop_at_target = False  # or it would close again at once
            current.state, current.closed_because = state, because
            current.save(update_fields=["state", "closed_because", "stop_at_target"])
            recruiting.follow_state(current)
            _settle_unfinished(current)
    study.refresh_from_db()
    return moves


def _check_move(study: Study, state: State, seen: str | None) -> None:
    if seen not in (None, study.state):
        raise Conflict(f"The study was {seen} when your page showed it, and is {study.state} now. It stays so.")
    if study.ids_purged_at:
        raise InputError("This study's ids have been purged, so it cannot reopen. Create a new one.")
    if study.state not in MOVES.get(state, ()):
        raise InputError(f"A study that is {study.state} cannot become {state}.")
    if study.state == State.CLOSED and study.subject != current_setup().subject:
        raise InputError(f"This study asked about each {study.subject}, and the subject has changed. Copy it instead.")
    if study.state == State.CLOSED and study.shows_neighbours:
        refuse_opening_with_other_model(study)
        refuse_reopening_without_votes(study)


def _settle_unfinished(study: Study) -> None:
    """Mark the visits that closing cuts short, or unmark them.

    When a closed study reopens, its visits go on, and are owed when they finish.
    """
    closed = study.state == State.CLOSED
    visits = under_way(study) if closed else study.visits.filter(cut_short=True, stage__in=Visit.WORKING)
    for pk in visits.order_by("participant", "pk").values_list("pk", flat=True):
        with pay.locked(study, pk) as visit:
            if visit.stage in Visit.WORKING:
                pay.update_locked(study, visit, cut_short=closed)
