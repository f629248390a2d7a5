"""Writes the planner's order into the columns that a task request reads, and closes a study at its target."""

import numpy as np
from django.db.models import F

from collector.balance.campaign import Campaign
from collector.balance.priority import LONGEST_PLAN, SHORTEST_PLAN
from collector.collecting.anchors import FIRST_RESTING_TURN
from collector.core.database import Affects, execute_many, writing
from collector.crowd.study_state import set_state
from collector.models import Anchor, Study


def steer(study: Study, campaign: Campaign, recent_answers: int) -> None:
    """Plan for as many tasks as the crowd could take before the next refresh."""
    length = int(np.clip(2 * (recent_answers + campaign.leased.sum()), SHORTEST_PLAN, LONGEST_PLAN))
    lean, votes = campaign.lean_and_votes()
    plan = campaign.planner().plan(
        lean=lean,
        votes=votes,
        answered=campaign.answered,
        picks=campaign.picks,
        leased=campaign.leased,
        free=campaign.free,
        length=length,
    )
    planned = dict(zip(campaign.ids[plan.anchors].tolist(), zip(plan.turns, plan.strides, strict=True), strict=True))
    queued = study.anchors.filter(free_places__gt=0, hidden=False, turn__lt=FIRST_RESTING_TURN)
    with writing(Affects.NOTHING):
        # Rows that a lease has locked are left as they are: waiting for them could deadlock.
        wanted = Anchor.objects.filter(pk__in=[*planned, *queued.values_list("pk", flat=True)])
        locked = set(wanted.select_for_update(no_key=True, skip_locked=True).values_list("pk", flat=True))
        Anchor.objects.filter(pk__in=locked - planned.keys()).update(turn=F("resting_turn"), stride=0)
        execute_many(
            """UPDATE collector_anchor SET turn = new.column2, stride = new.column3
            FROM (VALUES {rows}) new WHERE id = new.column1""",
            ((pk, float(turn), float(stride)) for pk, (turn, stride) in planned.items() if pk in locked),
            per_step=LONGEST_PLAN,
            affects=Affects.NOTHING,
        )


def close_at_target(study: Study, bias: float) -> None:
    target = study.balance_target
    if study.state == Study.State.OPEN and study.stop_at_target and target is not None and bias <= target:
        because = f"It closed by itself: neighbourhood bias reached {bias:.3f}, against a target of {target:.3f}."
        set_state(study, Study.State.CLOSED, because=because)
