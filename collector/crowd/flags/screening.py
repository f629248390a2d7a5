"""The screening job: runs every detector over new answers, and stores the flags."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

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
STRETCH = 20  # answers, counted from a person's first. Each stretch is judged alone, and with the one before it.

Flags = dict[tuple[int, str], str]  # (answer, kind): evidence
NewAnswers = dict[int, tuple[Any, ...]]  # each with what was CHANGEABLE about it when it was read

_failed = Check.objects.filter(visit=OuterRef("visit"), kind=Check.Kind.ATTENTION, passed=False)
FAILED_CHECKS = Coalesce(Subquery(_failed.values("visit").annotate(n=Count("pk")).values("n")), 0)
CHANGEABLE = ("ended_at", "relevance", FAILED_CHECKS)


def unscreened() -> QuerySet[Assignment]:
    return Assignment.objects.filter(screened=False, ended_at__isnull=False)


def screen(*, progress: Progress = silent) -> int:
    """Screen new answers, each beside the earlier ones of the same person. Returns how many were screened."""
    with exclusive("screening"):
        pending = list(unscreened().order_by("pk").values_list("pk", "study", "participant", *CHANGEABLE)[:PER_RUN])
        locked = copies.store_shingles([pk for pk, *_ in pending])
        pending = [row for row in pending if row[0] not in locked]
        copies.find_copies([pk for pk, *_ in pending])
        people: dict[tuple[int, int], NewAnswers] = defaultdict(dict)
        for pk, study_id, participant_id, *as_read in pending:
            people[study_id, participant_id][pk] = tuple(as_read)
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
    """The stretches are fixed, so that the flags do not depend on how many answers each run happened to find."""
    theirs = Assignment.objects.filter(participant=participant_id, study=study_id, status__in=Assignment.ANSWERS)
    ids = list(theirs.order_by("pk").values_list("pk", flat=True))
    # A new answer can change the flags of the stretch before its own, which was judged with the one before that.
    first_affected = _start_of_stretch_before(bisect_left(ids, min(new)))
    first_read = _start_of_stretch_before(first_affected)
    answers = _load_answers(ids[first_read:], participant_id)
    affected = set(ids[first_affected:])
    flags: Flags = {}
    for start in range(first_affected - first_read, len(answers), STRETCH):
        # Alone too, or honest work before a habit would hide it.
        for first in dict.fromkeys([start, _start_of_stretch_before(start)]):
            work = Work(answers[first : start + STRETCH])
            for kind, detect in DETECTORS.items():
                flags |= {(pk, kind): evidence for pk, evidence in detect(work) if pk in affected}
    _store(affected, new, flags)


def _start_of_stretch_before(place: int) -> int:
    return max(0, place // STRETCH - 1) * STRETCH


def _load_answers(ids: list[int], participant_id: int) -> list[Answer]:
    columns = ("pk", "anchor", "status", "seconds", "position", Length("ranks"), "pasted", "relevance", "resembles")
    rows = list(Assignment.objects.filter(pk__among=ids).order_by("pk").values_list(*columns, "typing", FAILED_CHECKS))
    texts = dict(Annotation.objects.filter(assignment__among=ids).values_list("assignment", "utterance"))
    others = {}
    # Most people always find a painting. Not counting for them saves about 10% of the job on PostgreSQL.
    if any(status in FOUND_NONE for _, _, status, *_ in rows):
        others = _count_others([anchor for _, anchor, *_ in rows], participant_id)
    answers = []
    for pk, anchor, status, seconds, position, grid_size, pasted, relevance, resembles, typing, failed_checks in rows:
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
                failed_checks=failed_checks,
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


def _store(looked_at: Iterable[int], new: NewAnswers, flags: Flags) -> None:
    held = Flag.objects.filter(assignment__in=list(looked_at))
    with bulk_step(Affects.NOTHING):
        # Locked and read again: their author may have withdrawn or replaced them since.
        answers = Assignment.objects.filter(pk__among={pk for pk, _ in flags} | new.keys())
        statuses = answers.select_for_update(no_key=True).order_by("pk").values_list("pk", "status")
        standing = {pk for pk, status in statuses if status in Assignment.ANSWERS}
        before = {(pk, kind): flag_id for flag_id, pk, kind in held.values_list("pk", "assignment", "kind")}
        # A habit that later answers no longer bear out is no longer flagged.
        lapsed = {key: flag_id for key, flag_id in before.items() if key not in flags}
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
        # One that has changed meanwhile waits for the next run.
        unchanged = [pk for pk, *now in answers.values_list("pk", *CHANGEABLE) if tuple(now) == new.get(pk)]
        Assignment.objects.filter(pk__among=unchanged).update(screened=True)
