"""The screening job: runs every detector over new answers, and stores the flags."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Length

from collector.collecting.typing_evidence import Typing
from collector.collecting.words import words
from collector.core.database import Affects, bulk_step, exclusive
from collector.core.progress import Progress, silent
from collector.crowd.flags import copies
from collector.crowd.flags.registry import DETECTORS
from collector.crowd.flags.work import Answer, Work
from collector.models import Annotation, Assignment, Check, Flag

FOUND_NONE = (Assignment.Status.NO_IMAGE, Assignment.Status.NOT_FELT)
PER_RUN = 1000  # so that the statistics, in the same lane, are not kept waiting
EARLIER_ANSWERS = 20

Flags = dict[tuple[int, str], str]  # (answer, kind): evidence
NewAnswers = dict[int, datetime | None]  # when each was given


def unscreened() -> QuerySet[Assignment]:
    return Assignment.objects.filter(screened=False, ended_at__isnull=False)


def screen(*, progress: Progress = silent) -> int:
    """Screen new answers, each beside the earlier ones of the same person. Returns how many were screened."""
    with exclusive("screening"):
        pending = list(unscreened().order_by("pk").values_list("pk", "study", "participant", "ended_at")[:PER_RUN])
        locked = copies.store_shingles([pk for pk, *_ in pending])
        pending = [row for row in pending if row[0] not in locked]
        copies.find_copies([pk for pk, *_ in pending])
        people: dict[tuple[int, int], NewAnswers] = defaultdict(dict)
        for pk, study_id, participant_id, ended_at in pending:
            people[study_id, participant_id][pk] = ended_at
        for done, ((study_id, participant_id), new) in enumerate(people.items()):
            progress("Screening", done, len(people))
            _screen_person(study_id, participant_id, new)
    return len(pending)


def screen_backlog(progress: Progress = silent) -> None:
    """Screen all that wait now. It ends even while new answers keep coming."""
    waiting = unscreened().count()
    for done in range(0, waiting, PER_RUN):
        progress("Screening", done, waiting)
        screen()


def _screen_person(study_id: int, participant_id: int, new: NewAnswers) -> None:
    checks = Check.objects.filter(visit__study=study_id, visit__participant=participant_id, kind=Check.Kind.ATTENTION)
    around, is_whole = _answers_around(study_id, participant_id, new)
    work = Work(_load_answers(around, participant_id), list(checks.values_list("passed", flat=True)))
    flags: Flags = {(pk, kind): evidence for kind, detect in DETECTORS.items() for pk, evidence in detect(work)}
    # With part of their work out of view, a habit may seem to end only because its first answers are missing.
    _store(around, new, flags, may_lapse=is_whole)


def _answers_around(study_id: int, participant_id: int, new: NewAnswers) -> tuple[list[int], bool]:
    """The answers to judge together, and whether they are surely all of the person's."""
    theirs = Assignment.objects.filter(participant=participant_id, study=study_id, status__in=Assignment.ANSWERS)
    ids, most = theirs.values_list("pk", flat=True), len(new) + EARLIER_ANSWERS
    earlier = list(ids.filter(pk__lte=max(new)).order_by("-pk")[:most])
    # Also those after the last new one: a late relevance score sends an old answer through here again.
    later = list(ids.filter(pk__gt=max(new)).order_by("pk")[:EARLIER_ANSWERS])
    return earlier + later, len(earlier) < most and len(later) < EARLIER_ANSWERS


def _load_answers(around: list[int], participant_id: int) -> list[Answer]:
    columns = ("pk", "anchor", "status", "seconds", "position", Length("ranks"), "pasted", "relevance", "resembles")
    rows = list(Assignment.objects.filter(pk__in=around).order_by("pk").values_list(*columns, "typing"))
    texts = dict(Annotation.objects.filter(assignment__in=around).values_list("assignment", "utterance"))
    others = {}
    # Most people always find a painting. Not counting for them saves about 10% of the job on PostgreSQL.
    if any(status in FOUND_NONE for _, _, status, *_ in rows):
        others = _count_others([anchor for _, anchor, *_ in rows], participant_id)
    answers = []
    for pk, anchor, status, seconds, position, grid_size, pasted, relevance, resembles, typing in rows:
        text = texts.get(pk, "")
        others_answered, others_found_none = others.get(anchor, (0, 0))
        answers.append(
            Answer(
                id=pk,
                text=text,
                words=words(text),
                seconds=seconds,
                position=position,
                grid_size=grid_size,
                found_none=status in FOUND_NONE,
                pasted=pasted,
                typing=typing and Typing.model_validate(typing),
                relevance=relevance,
                resembles=resembles,
                others_answered=others_answered,
                others_found_none=others_found_none,
            )
        )
    return answers


def _count_others(anchor_ids: list[int], participant_id: int) -> dict[int, tuple[int, int]]:
    """For each anchor, count the other people who answered, and those of them who found no painting."""
    alongside = Assignment.objects.filter(anchor__in=anchor_ids, status__in=Assignment.ANSWERS)
    by_anchor = alongside.exclude(participant=participant_id).values("anchor")
    counted = by_anchor.annotate(all=Count("pk"), none=Count("pk", filter=Q(status__in=FOUND_NONE)))
    return {row["anchor"]: (row["all"], row["none"]) for row in counted}


def _store(looked_at: Iterable[int], new: NewAnswers, flags: Flags, *, may_lapse: bool) -> None:
    held = Flag.objects.filter(assignment__in=list(looked_at))
    with bulk_step(Affects.NOTHING):
        # Locked and checked again: their author may have withdrawn since they were read.
        answers = Assignment.objects.filter(pk__in={pk for pk, _ in flags}, status__in=Assignment.ANSWERS)
        standing = set(answers.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
        before = {(pk, kind): flag_id for flag_id, pk, kind in held.values_list("pk", "assignment", "kind")}
        # A habit that later answers no longer bear out is no longer flagged.
        lapsed = {key: flag_id for key, flag_id in before.items() if may_lapse and key not in flags}
        Flag.objects.filter(pk__in=lapsed.values()).delete()
        Flag.objects.bulk_create(
            [Flag(assignment_id=pk, kind=kind, evidence=text) for (pk, kind), text in flags.items() if pk in standing],
            update_conflicts=True,
            unique_fields=["assignment", "kind"],
            update_fields=["evidence"],
        )
        count = Flag.objects.filter(assignment=OuterRef("pk")).values("assignment").annotate(n=Count("pk")).values("n")
        changed = {pk for pk, _ in (flags.keys() - before.keys()) | lapsed.keys()}
        Assignment.objects.filter(pk__in=changed).update(suspicion=Coalesce(Subquery(count), 0))
        # One that has been replaced meanwhile waits for the next run.
        Assignment.objects.filter(pk__in=list(new), ended_at__in=list(new.values())).update(screened=True)
