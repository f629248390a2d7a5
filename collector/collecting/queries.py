"""The SQL of the task cycle, for both databases. The ORM would cost more than the statements do.

Transactions lock in one order: study (only under a budget), visit, assignment, anchor, tally.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

from collector.database import among, on_postgres, prepared
from collector.models import Study, Visit

Row = tuple[Any, ...]

_NEW_TO_PERSON = """NOT EXISTS (
    SELECT 1 FROM collector_assignment had WHERE had.participant_id = %(person)s AND had.anchor_id = n.id)"""
# For `collector_painting p`: the person has annotated neither it nor a duplicate.
_NOT_ANNOTATED = """NOT EXISTS (
        SELECT 1 FROM collector_annotation a WHERE a.participant_id = %(person)s AND a.painting_id = p.id)
    AND (p.twin_group IS NULL OR NOT EXISTS (
        SELECT 1 FROM collector_painting twin CROSS JOIN collector_annotation a
        WHERE twin.twin_group = p.twin_group AND a.participant_id = %(person)s AND a.painting_id = twin.id))"""
# The groups of the anchor, and of any painting selected, in the tasks that they skipped as upsetting.
_UPSETTING = """SELECT COALESCE(u.twin_group, u.id) FROM collector_assignment s
    CROSS JOIN collector_anchor n CROSS JOIN collector_painting u
    WHERE s.participant_id = %(person)s AND s.status = 'upsetting' AND n.id = s.anchor_id
    AND u.id IN (n.painting_id, s.choice_id)"""
_FREE_ANCHORS = f"""FROM collector_anchor n
    WHERE n.study_id = %(study)s AND n.free_places > 0 AND NOT n.hidden AND {_NEW_TO_PERSON}"""
# What a task needs. A study's texts and a blind check's pairs can be long, and load only when used.
_VISIT_FIELDS = (
    "id", "study", "participant", "language", "stage", "tasks_due", "tasks_done", "attention_due", "attention_done",
    "waiting_since", "sidelined",
)  # fmt: skip
_STUDY_FIELDS = (
    "token", "kind", "state", "recruiter", "id_parameter", "min_words", "max_characters", "task_budget",
    "lease_minutes",
)  # fmt: skip


def _one(sql: str, **values: Any) -> Row | None:
    return next(iter(prepared(sql, **values)), None)


@cache
def _visit_query() -> tuple[str, Any, Any, list[str]]:
    """Compiled once: building this query took the ORM a third of a whole task."""
    wanted = [*_VISIT_FIELDS, *(f"study__{name}" for name in _STUDY_FIELDS)]
    compiler = Visit.objects.select_related("study").only(*wanted).filter(token="").query.get_compiler("default")
    sql, _ = compiler.as_sql()
    columns = [column for column, *_ in compiler.select]
    names = [column.target.attname for column in columns]
    return sql.replace("%s", "%(token)s"), compiler, compiler.get_converters(columns), names


def visit_with_study(token: str) -> Visit | None:
    sql, compiler, converters, names = _visit_query()
    own = len(_VISIT_FIELDS)
    for row in compiler.apply_converters(prepared(sql, token=token), converters):
        visit = Visit.from_db("default", names[:own], row[:own])
        visit.study = Study.from_db("default", names[own:], row[own:])
        return visit
    return None


def lock_budget(study: Study) -> None:
    if on_postgres() and study.task_budget is not None:
        prepared("SELECT 1 FROM collector_study WHERE id = %(id)s FOR NO KEY UPDATE", id=study.pk)


def lock_visit(visit: Visit) -> None:
    """Queue behind the person's other requests, and refresh what they or a reviewer may have changed."""
    lock_budget(visit.study)
    visit.stage, visit.tasks_done, visit.sidelined = prepared(
        f"""SELECT v.stage, v.tasks_done, v.sidelined FROM collector_visit v
        JOIN collector_participant person ON person.id = v.participant_id
        WHERE v.id = %(id)s {"FOR NO KEY UPDATE" if on_postgres() else ""}""",
        id=visit.pk,
    )[0]


def spend_budget(study: Study, places: int) -> bool:
    """Negative to give places back."""
    return study.task_budget is None or bool(
        prepared(
            """UPDATE collector_study SET budget_used = budget_used + %(places)s WHERE id = %(id)s
            AND (%(places)s < 0 OR task_budget IS NULL OR budget_used + %(places)s <= task_budget) RETURNING id""",
            id=study.pk,
            places=places,
        )
    )


def take_next_anchor(visit: Visit) -> Row | None:
    """Take a place on the first anchor in turn; returns its id, painting, fixed candidates and neighbours."""
    return _one(
        f"""UPDATE collector_anchor SET free_places = free_places - 1, turn = turn + stride WHERE id = (
            SELECT n.id {_FREE_ANCHORS} ORDER BY n.turn LIMIT 1
            {"FOR NO KEY UPDATE SKIP LOCKED" if on_postgres() else ""}
        ) RETURNING id, painting_id, fixed_candidates,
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


def lease_may_come_back(study_id: int, participant_id: int, visit_id: int) -> bool:
    """Whether somebody else's lease could end in a place that this person can take."""
    return bool(
        prepared(
            f"""SELECT 1 FROM collector_assignment lease CROSS JOIN collector_anchor held
            WHERE lease.status = 'leased' AND lease.study_id + 0 = %(study)s AND held.id = lease.anchor_id AND (
                NOT held.hidden AND NOT EXISTS (
                    SELECT 1 FROM collector_assignment had
                    WHERE had.participant_id = %(person)s AND had.anchor_id = held.id
                    AND NOT (had.status = 'expired' AND had.visit_id = %(visit)s))
                OR EXISTS (SELECT 1 {_FREE_ANCHORS})
            ) LIMIT 1""",
            study=study_id,
            person=participant_id,
            visit=visit_id,
        )
    )


def offerable(painting_ids: Sequence[int], participant_id: int) -> dict[int, int]:
    """Those that this person may be offered, each with its duplicate group."""
    return dict(
        prepared(
            f"""SELECT p.id, COALESCE(p.twin_group, p.id) FROM collector_painting p
            WHERE p.id {among("ids")} AND NOT p.hidden AND p.digest <> '' AND {_NOT_ANNOTATED}
            AND COALESCE(p.twin_group, p.id) NOT IN ({_UPSETTING})""",
            person=participant_id,
            ids=list(painting_ids),
        )
    )


def pictures(painting_ids: Sequence[int]) -> dict[int, Row]:
    sql = f"SELECT id, digest, width, height FROM collector_painting WHERE id {among('ids')} AND NOT hidden"
    return {row[0]: row for row in prepared(sql, ids=list(painting_ids))}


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


def end_assignment(assignment_id: int, **values: Any) -> Row | None:
    """Returns whether it held a place, or nothing if it had ended already."""
    changes = ", ".join(f"{name} = %({name})s" for name in values)
    return _one(
        f"""UPDATE collector_assignment SET {changes}
        WHERE id = %(id)s AND status IN ('leased', 'expired') RETURNING holds_place""",
        id=assignment_id,
        **values,
    )


def set_holds_place(assignment_id: int, holds: bool) -> None:
    prepared(
        "UPDATE collector_assignment SET holds_place = %(holds)s WHERE id = %(id)s",
        id=assignment_id,
        holds=holds,
    )


def count_task(visit_id: int, *, skipped: bool = False) -> None:
    column = "tasks_skipped" if skipped else "tasks_done"
    prepared(f"UPDATE collector_visit SET {column} = {column} + 1 WHERE id = %(id)s", id=visit_id)


def has_written(participant_id: int, wording: int, besides: int) -> bool:
    return bool(
        prepared(
            """SELECT 1 FROM collector_assignment
            WHERE participant_id = %(person)s AND wording = %(wording)s AND id <> %(id)s LIMIT 1""",
            person=participant_id,
            wording=wording,
            id=besides,
        )
    )


def renew(visit_id: int, until: datetime) -> None:
    prepared(
        "UPDATE collector_assignment SET expires_at = %(until)s WHERE visit_id = %(visit)s AND status = 'leased'",
        visit=visit_id,
        until=until,
    )
