"""Turns signals into flags. Flags only sort the review queue."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Length

from collector.annotations.tallies import IN_DATASET
from collector.collecting.words import words
from collector.core.database import Affects, bulk_step, exclusive, execute, execute_many, id_list, on_postgres, prepared
from collector.core.progress import Progress, silent
from collector.crowd import signals
from collector.models import Annotation, Assignment, Check, Flag

HABITS = {
    Flag.Kind.COPY: signals.copying,
    Flag.Kind.TEMPLATE: signals.templates,
    Flag.Kind.SPEED: signals.haste,
    Flag.Kind.POSITION: signals.one_position,
    Flag.Kind.NO_IMAGE: signals.finding_none,
    Flag.Kind.PASTED: signals.pasting,
    Flag.Kind.GIBBERISH: signals.mashing,
    Flag.Kind.UNRELATED: signals.unrelated,
}
FOUND_NONE = (Assignment.Status.NO_IMAGE, Assignment.Status.NOT_FELT)
PER_RUN = 1000  # so that the statistics, in the same lane, are not kept waiting
EARLIER_ANSWERS = 20
TEXTS_PER_SHINGLE = 10

Flags = dict[tuple[int, str], str]  # (answer, kind): evidence
NewAnswers = dict[int, datetime | None]  # when each was given


def unscreened() -> QuerySet[Assignment]:
    return Assignment.objects.filter(screened=False, ended_at__isnull=False)


def screen(*, progress: Progress = silent) -> int:
    """Look at new answers, each beside the earlier ones of the same person."""
    with exclusive("screening"):
        pending = list(unscreened().order_by("pk").values_list("pk", "study", "participant", "ended_at")[:PER_RUN])
        _find_copies([pk for pk, *_ in pending])
        people: dict[tuple[int, int], NewAnswers] = defaultdict(dict)
        for pk, study_id, participant_id, ended_at in pending:
            people[study_id, participant_id][pk] = ended_at
        for done, ((study_id, participant_id), new) in enumerate(people.items()):
            progress("Screening", done, len(people))
            _screen_person(study_id, participant_id, new)
    return len(pending)


def _screen_person(study_id: int, participant_id: int, new: NewAnswers) -> None:
    work = _load_work(study_id, participant_id, new)
    flags: Flags = {}
    for kind, signal in HABITS.items():
        flags |= {(pk, kind): evidence for pk, evidence in signal(work)}
    checks = Check.objects.filter(visit__study=study_id, visit__participant=participant_id, kind=Check.Kind.ATTENTION)
    passed = list(checks.values_list("passed", flat=True))
    if work and not all(passed):
        flags[work[-1].id, Flag.Kind.ATTENTION] = f"Failed {passed.count(False)} of {len(passed)} attention checks."
    _store([each.id for each in work], new, flags)


def _load_work(study_id: int, participant_id: int, new: NewAnswers) -> list[signals.Work]:
    theirs = Assignment.objects.filter(participant=participant_id, study=study_id, status__in=Assignment.ANSWERS)
    # Also those after the last new one: a late relevance score sends an old answer through here again.
    around = [
        *theirs.filter(pk__lte=max(new)).order_by("-pk").values_list("pk", flat=True)[: len(new) + EARLIER_ANSWERS],
        *theirs.filter(pk__gt=max(new)).order_by("pk").values_list("pk", flat=True)[:EARLIER_ANSWERS],
    ]
    rows = list(
        Assignment.objects.filter(pk__in=around)
        .order_by("pk")
        .values_list(
            "pk", "anchor", "status", "seconds", "position", Length("ranks"), "pasted", "relevance", "resembles"
        )
    )
    texts = dict(Annotation.objects.filter(assignment__in=around).values_list("assignment", "utterance"))
    others = {}
    if any(status in FOUND_NONE for _, _, status, *_ in rows):
        alongside = Assignment.objects.filter(anchor__in=[row[1] for row in rows], status__in=Assignment.ANSWERS)
        by_anchor = alongside.exclude(participant=participant_id).values("anchor")
        counted = by_anchor.annotate(all=Count("pk"), none=Count("pk", filter=Q(status__in=FOUND_NONE)))
        others = {row["anchor"]: (row["all"], row["none"]) for row in counted}
    return [
        signals.Work(
            pk, words(texts.get(pk, "")), len(texts.get(pk, "")), seconds, position, grid_size,
            status in FOUND_NONE, pasted, relevance, resembles, *others.get(anchor, (0, 0)),
        )
        for pk, anchor, status, seconds, position, grid_size, pasted, relevance, resembles in rows
    ]  # fmt: skip


def _find_copies(assignment_ids: list[int]) -> None:
    """Compare each text with earlier collected ones that share a shingle, and with all on its two paintings."""
    rows = execute(
        f"""SELECT id, assignment_id, painting_id, anchor_id, utterance FROM collector_annotation a
        WHERE assignment_id IN ({id_list(assignment_ids)}) AND assignment_id IS NOT NULL"""
    )
    texts = {pk: words(utterance) for pk, *_, utterance in rows}
    keys = {pk: signals.shingles(text) for pk, text in texts.items()}
    known = {
        pk for (pk,) in execute(f"SELECT annotation_id FROM collector_shingle WHERE annotation_id IN ({id_list(keys)})")
    }
    execute_many(
        # Joined and locked, since its author may withdraw or replace a text meanwhile.
        f"""INSERT INTO collector_shingle (key, annotation_id) SELECT new.column1, new.column2
        FROM (VALUES {{rows}}) new JOIN collector_annotation a ON a.id = new.column2
        {"FOR KEY SHARE OF a SKIP LOCKED" if on_postgres() else ""}""",
        ((key, pk) for pk in keys.keys() - known for key in keys[pk]),
        per_step=600,
        affects=Affects.NOTHING,
    )
    sharing = " UNION ".join(
        f"""SELECT * FROM (SELECT annotation_id FROM collector_shingle WHERE key = %(key{n})s AND annotation_id < %(id)s
        ORDER BY annotation_id DESC LIMIT {TEXTS_PER_SHINGLE}) latest{n}"""
        for n in range(signals.SHINGLES)
    )
    for pk, assignment_id, painting_id, anchor_id, utterance in rows:
        padded = (keys[pk] * signals.SHINGLES)[: signals.SHINGLES]
        candidates = prepared(
            f"""SELECT id, utterance FROM collector_annotation WHERE id IN ({sharing})
            UNION ALL SELECT id, utterance FROM collector_annotation a
            WHERE painting_id IN (%(painting)s, %(anchor)s) AND id < %(id)s AND {IN_DATASET}""",
            id=pk,
            painting=painting_id,
            anchor=anchor_id,
            **{f"key{n}": key for n, key in enumerate(padded)},
        )
        scored = [
            (signals.copy_similarity(texts[pk], words(other)), earlier)
            for earlier, other in signals.roughly_alike(utterance, candidates)
        ]
        similarity, earlier = max(scored, default=(0, None))
        if similarity:
            with bulk_step(Affects.NOTHING):
                Assignment.objects.filter(pk=assignment_id, annotation=pk).update(resembles=earlier)


def _store(looked_at: Iterable[int], new: NewAnswers, flags: Flags) -> None:
    held = Flag.objects.filter(assignment__in=list(looked_at))
    with bulk_step(Affects.NOTHING):
        # Locked and checked again: their author may have withdrawn since they were read.
        answers = Assignment.objects.filter(pk__in={pk for pk, _ in flags}, status__in=Assignment.ANSWERS)
        standing = set(answers.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
        before = {(pk, kind): flag_id for flag_id, pk, kind in held.values_list("pk", "assignment", "kind")}
        # A habit that later answers no longer bear out is no longer flagged.
        lapsed = {key: flag_id for key, flag_id in before.items() if key not in flags}
        if lapsed:
            Flag.objects.filter(pk__in=lapsed.values()).delete()
        Flag.objects.bulk_create(
            [Flag(assignment_id=pk, kind=kind, evidence=text) for (pk, kind), text in flags.items() if pk in standing],
            update_conflicts=True,
            unique_fields=["assignment", "kind"],
            update_fields=["evidence"],
        )
        count = Flag.objects.filter(assignment=OuterRef("pk")).values("assignment").annotate(n=Count("pk")).values("n")
        changed = {pk for pk, _ in (flags.keys() - before.keys()) | lapsed.keys()}
        if changed:
            Assignment.objects.filter(pk__in=changed).update(suspicion=Coalesce(Subquery(count), 0))
        # One that has been replaced meanwhile waits for the next run.
        Assignment.objects.filter(pk__in=list(new), ended_at__in=list(new.values())).update(screened=True)
