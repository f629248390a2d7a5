"""The SQL of the task cycle, for both databases. The ORM would cost more than the statements do.

Transactions lock in one order: study (only under a budget), participant, visit, assignment, anchor, tally.
"""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from collector.core.database import among, on_postgres, prepared
from collector.models import Assignment, Study, Visit

Row = tuple[Any, ...]

# The paintings that upset the person, with their duplicates.
_UPSETTING = """SELECT COALESCE(twin.id, named.id) FROM collector_upsettingpainting u
    CROSS JOIN collector_painting named LEFT JOIN collector_painting twin ON twin.twin_group = named.twin_group
    WHERE u.participant_id = %(person)s AND named.id = u.painting_id"""
# As Django spells it in the queue's index, or SQLite would sort all the anchors for every task.
_NOT_HIDDEN = "NOT n.hidden" if on_postgres() else "n.hidden = 0"
_NOT_DROPPED = "NOT given.dropped" if on_postgres() else "given.dropped = 0"
_FREE_ANCHORS = f"""FROM collector_anchor n
    WHERE n.study_id = %(study)s AND n.free_places > 0 AND {_NOT_HIDDEN} AND n.painting_id NOT IN ({_UPSETTING})
    AND NOT EXISTS (
        SELECT 1 FROM collector_assignment had WHERE had.participant_id = %(person)s AND had.anchor_id = n.id)"""
# For `collector_painting p`: the person has annotated neither it nor a duplicate.
_NOT_ANNOTATED = """NOT EXISTS (
        SELECT 1 FROM collector_annotation a WHERE a.participant_id = %(person)s AND a.painting_id = p.id)
    AND (p.twin_group IS NULL OR NOT EXISTS (
        SELECT 1 FROM collector_painting twin CROSS JOIN collector_annotation a
        WHERE twin.twin_group = p.twin_group AND a.participant_id = %(person)s AND a.painting_id = twin.id))"""
_MAY_BE_SHOWN = f"NOT p.hidden AND p.id NOT IN ({_UPSETTING})"
# For `collector_painting p`: the study's answers on it and its duplicates, to anchors of one sign.
_PILE = f"""SELECT COUNT(*) FROM {{also}}collector_assignment given WHERE {{chosen}}
    AND given.study_id = %(study)s AND given.sign = %(sign)s AND given.status = 'answered' AND {_NOT_DROPPED}"""
_OWN_PILE = _PILE.format(also="", chosen="given.choice_id = p.id")
_SHARED_PILE = _PILE.format(
    also="collector_painting twin CROSS JOIN ", chosen="twin.twin_group = p.twin_group AND given.choice_id = twin.id"
)
_OPEN = ", ".join(f"'{status}'" for status in Assignment.OPEN)
# What a task needs, in the models' order. A study's texts and a blind check's pairs load only when used.
_VISIT_FIELDS = [
    "id",
    "study_id",
    "participant_id",
    "agreed_to_typing_evidence",
    "language",
    "stage",
    "tasks_due",
    "tasks_done",
    "attention_due",
    "attention_done",
    "waiting_since",
    "sidelined",
]
_STUDY_FIELDS = [
    "id",
    "token",
    "kind",
    "state",
    "most_per_painting",
    "min_words",
    "max_characters",
    "optional_explanation",
    "hide_votes",
    "scales",
    "task_budget",
    "lease_minutes",
    "recruiter",
    "id_parameter",
]
_VISIT = f"""SELECT {", ".join(f"v.{name}" for name in _VISIT_FIELDS)},
    {", ".join(f"s.{name}" for name in _STUDY_FIELDS)}, (SELECT setup_stamp FROM collector_installation)
    FROM collector_visit v JOIN collector_study s ON s.id = v.study_id WHERE v.token = %(token)s"""


def _one(sql: str, **values: Any) -> Row | None:
    return next(iter(prepared(sql, **values)), None)


def visit_with_study(token: str) -> tuple[Visit, str] | None:
    """Read a visit with its study, and the installation's `setup_stamp`. A queryset made a task 48% to 66% slower."""
    row = _one(_VISIT, token=token)
    if row is None:
        return None
    visit = Visit.from_db("default", _VISIT_FIELDS, row[: len(_VISIT_FIELDS)])
    visit.study = Study.from_db("default", _STUDY_FIELDS, row[len(_VISIT_FIELDS) : -1])
    visit.waiting_since = visit.waiting_since and visit.waiting_since.replace(tzinfo=UTC)
    visit.study.scales = json.loads(visit.study.scales)
    return visit, row[-1] or ""


def lock_budget(study: Study) -> None:
    if on_postgres() and study.task_budget is not None:
        prepared("SELECT 1 FROM collector_study WHERE id = %(id)s FOR NO KEY UPDATE", id=study.pk)


def lock_visit(visit: Visit) -> None:
    """Queue behind the person's other requests, and refresh what they or a reviewer may have changed."""
    lock_budget(visit.study)
    visit.stage, visit.tasks_done, visit.sidelined = prepared(
        f"""SELECT v.stage, v.tasks_done, v.sidelined FROM collector_participant person
        JOIN collector_visit v ON v.participant_id = person.id
        WHERE v.id = %(id)s {"FOR NO KEY UPDATE OF person, v" if on_postgres() else ""}""",
        id=visit.pk,
    )[0]


def spend_budget(study: Study, places: int) -> bool:
    """Take places from the study's budget if it has them or, with a negative number, give them back."""
    return study.task_budget is None or bool(
        prepared(
            """UPDATE collector_study SET budget_used = budget_used + %(places)s WHERE id = %(id)s
            AND (%(places)s < 0 OR task_budget IS NULL OR budget_used + %(places)s <= task_budget) RETURNING id""",
            id=study.pk,
            places=places,
        )
    )


def take_next_anchor(visit: Visit) -> Row | None:
    """Take a place on the first anchor in turn; returns its id, and then the fields of a `Drawn`."""
    return _one(
        f"""UPDATE collector_anchor SET free_places = free_places - 1, turn = turn + stride WHERE id = (
            SELECT n.id {_FREE_ANCHORS} ORDER BY n.turn LIMIT 1
            {"FOR NO KEY UPDATE SKIP LOCKED" if on_postgres() else ""}
        ) RETURNING id, painting_id, sign, fixed_candidates,
            (SELECT ids FROM collector_neighbourhood near WHERE near.painting_id = collector_anchor.painting_id)""",
        study=visit.study_id,
        person=visit.participant_id,
    )


def move_places(anchor_id: int, places: int) -> bool:
    """Give places back to an anchor or, with a negative number, take them if it has them."""
    return bool(
        prepared(
            """UPDATE collector_anchor SET free_places = free_places + %(places)s
            WHERE id = %(id)s AND free_places + %(places)s >= 0 RETURNING id""",
            id=anchor_id,
            places=places,
        )
    )


def has_free_anchor(study_id: int, participant_id: int) -> bool:
    return bool(
        prepared(
            f"""SELECT 1 {_FREE_ANCHORS} AND EXISTS (SELECT 1 FROM collector_study
                WHERE id = %(study)s AND (task_budget IS NULL OR budget_used < task_budget)) LIMIT 1""",
            study=study_id,
            person=participant_id,
        )
    )


def lease_that_may_come_back(study_id: int, participant_id: int, visit_id: int) -> int | None:
    """Of the leases that could end in a place that this person can take, the one that was renewed longest ago."""
    row = _one(
        f"""SELECT lease.id FROM collector_assignment lease CROSS JOIN collector_anchor held
        WHERE lease.status = 'leased' AND lease.study_id + 0 = %(study)s AND held.id = lease.anchor_id AND (
            NOT held.hidden AND held.painting_id NOT IN ({_UPSETTING}) AND NOT EXISTS (
                SELECT 1 FROM collector_assignment had
                WHERE had.participant_id = %(person)s AND had.anchor_id = held.id
                AND NOT (had.status = 'expired' AND had.visit_id = %(visit)s))
            OR EXISTS (SELECT 1 {_FREE_ANCHORS})
        ) ORDER BY lease.expires_at LIMIT 1""",
        study=study_id,
        person=participant_id,
        visit=visit_id,
    )
    return row[0] if row else None


def offerable(
    painting_ids: Sequence[int], participant_id: int, *, piles_of: tuple[int, int] | None = None
) -> dict[int, tuple[int, int]]:
    """Those that this person may be offered, each with its duplicate group and the answers on that group.

    `piles_of` names a study and the sign of the anchors whose answers count. Without it, none is counted.
    """
    pile = f"CASE WHEN p.twin_group IS NULL THEN ({_OWN_PILE}) ELSE ({_SHARED_PILE}) END" if piles_of else "0"
    rows = prepared(
        f"""SELECT p.id, COALESCE(p.twin_group, p.id), {pile} FROM collector_painting p
        WHERE p.id {among("ids")} AND p.digest <> '' AND {_MAY_BE_SHOWN} AND {_NOT_ANNOTATED}""",
        person=participant_id,
        ids=list(painting_ids),
        **dict(zip(("study", "sign"), piles_of or (), strict=False)),
    )
    return {pk: (group, answers) for pk, group, answers in rows}


def pictures(painting_ids: Sequence[int], participant_id: int) -> dict[int, Row]:
    sql = f"SELECT id, digest, width, height FROM collector_painting p WHERE id {among('ids')} AND {_MAY_BE_SHOWN}"
    return {row[0]: row for row in prepared(sql, ids=list(painting_ids), person=participant_id)}


def insert(table: str, **values: Any) -> int:
    placeholders = ", ".join(f"%({name})s" for name in values)
    return prepared(
        f"INSERT INTO collector_{table} ({', '.join(values)}) VALUES ({placeholders}) RETURNING id", **values
    )[0][0]


def assignment(visit_id: int, assignment_id: int | None = None) -> Row | None:
    """One of the visit's assignments, or with no id its current lease."""
    return _one(
        f"""SELECT s.id, s.status, s.leased_at, s.expires_at, s.candidates, s.ranks,
            n.id, n.painting_id, n.sign, n.votes
        FROM collector_assignment s JOIN collector_anchor n ON n.id = s.anchor_id
        WHERE s.visit_id = %(visit)s AND {"s.status = 'leased'" if assignment_id is None else "s.id = %(id)s"}""",
        visit=visit_id,
        id=assignment_id,
    )


def end_assignment(assignment_id: int, participant_id: int, **values: Any) -> Row | None:
    """Record how an assignment ended, unless it has ended already.

    Returns whether it held a place, and whether the person has annotated its choice before.
    """
    changes = ", ".join(f"{name} = %({name})s" for name in values)
    return _one(
        f"""UPDATE collector_assignment SET {changes} WHERE id = %(id)s AND status IN ({_OPEN})
        RETURNING holds_place, NOT EXISTS (
            SELECT 1 FROM collector_painting p WHERE p.id = %(choice_id)s AND {_NOT_ANNOTATED})""",
        id=assignment_id,
        person=participant_id,
        **values,
    )


def count_task(visit_id: int, *, skipped: bool, by: int) -> None:
    column = "tasks_skipped" if skipped else "tasks_done"
    prepared(f"UPDATE collector_visit SET {column} = {column} + %(by)s WHERE id = %(id)s", id=visit_id, by=by)


def has_written(participant_id: int, text_hash: int, besides: int) -> bool:
    return bool(
        prepared(
            """SELECT 1 FROM collector_assignment
            WHERE participant_id = %(person)s AND text_hash = %(text_hash)s AND id <> %(id)s LIMIT 1""",
            person=participant_id,
            text_hash=text_hash,
            id=besides,
        )
    )


def renew(visit_id: int, until: datetime) -> None:
    prepared(
        "UPDATE collector_assignment SET expires_at = %(until)s WHERE visit_id = %(visit)s AND status = 'leased'",
        visit=visit_id,
        until=until,
    )
