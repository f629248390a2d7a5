"""Checking and saving how a task ended."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from collector.annotations.tallies import add_vote
from collector.collecting import leases, queries
from collector.collecting.gibberish import is_gibberish
from collector.collecting.tasks import Task
from collector.collecting.words import wording_hash, words
from collector.emotions import BY_LABEL, Emotion
from collector.models import Assignment, Study, Visit

Status = Assignment.Status
NO_IMAGE = "none"
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class InvalidAnswer(Exception):
    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems


@dataclass
class Answer:
    status: Assignment.Status
    choice: int | None = None
    emotion: Emotion | None = None
    utterance: str = ""
    upsetting: Sequence[int] = ()

    @property
    def skipped(self) -> bool:
        return self.status in Assignment.SKIPS

    @property
    def version(self) -> str:
        """Equal for two answers that say the same."""
        return version_of([self.status, None if self.skipped else self.choice, self.emotion, self.utterance])


def version_of(content: Any) -> str:
    """A short hash, by which a form says which text or answer it showed. Consent records store it."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def check_answer(
    study: Study,
    task: Task,
    participant_id: int,
    *,
    choice: str,
    emotion: str,
    utterance: str,
    exit: str = "",
    upsetting: Sequence[str] = (),
) -> Answer:
    """Raises InvalidAnswer, with a message for each field that is wrong."""
    offered = {str(pk): pk for pk in task.candidates} if study.contrastive else {choice: task.painting_id}
    if exit == Status.UPSETTING:
        # Somebody who does not say which painting it was is spared them all.
        shown = [task.painting_id, *task.candidates]
        named = [pk for pk in shown if str(pk) in upsetting]
        return Answer(Status.UPSETTING, offered.get(choice), upsetting=named or shown)
    if exit == Status.NOT_LOADED:
        return Answer(Status.NOT_LOADED, offered.get(choice))
    if study.contrastive and choice == NO_IMAGE:
        return Answer(Status.NO_IMAGE)

    problems = {}
    if choice not in offered:
        problems["choice"] = _("Choose one of the paintings shown, or “No Image Available”.")
    elif study.contrastive and exit == Status.NOT_FELT:
        return Answer(Status.NOT_FELT, offered[choice])
    if BY_LABEL.get(emotion) not in task.emotions:
        problems["emotion"] = _("Choose one of the emotions shown.")
    utterance = CONTROL_CHARACTERS.sub(" ", utterance.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if problem := _text_problem(study, task, participant_id, utterance):
        problems["utterance"] = problem
    if problems:
        raise InvalidAnswer(problems)
    return Answer(Status.ANSWERED, offered[choice], BY_LABEL[emotion], utterance)


def _text_problem(study: Study, task: Task, participant_id: int, text: str) -> str:
    if len(text) > study.max_characters:
        return _("That is a little long. Please keep to %(most)s characters; you have %(count)s.") % {
            "most": study.max_characters,
            "count": len(text),
        }
    if len(words(text)) < study.min_words:
        return _("Please say a little more. Words needed: at least %(least)s.") % {"least": study.min_words}
    if is_gibberish(text):
        return _("We could not make that out. Please say in a plain sentence what makes you feel this way.")
    if queries.has_written(participant_id, wording_hash(text), task.id):
        return _("You gave this explanation for an earlier painting. What do you notice in this one?")
    return ""


def saved_answer(task: Task) -> Answer:
    """How a task ended."""
    columns = ("status", "choice", "annotation__emotion", "annotation__utterance")
    status, choice, emotion, utterance = Assignment.objects.values_list(*columns).get(pk=task.id)
    return Answer(Status(status), choice, None if emotion is None else Emotion(emotion), utterance or "")


class Saving(Enum):
    DONE = auto()
    HELD_BACK = auto()  # saved and paid, but out of the dataset until the person's answers are settled
    ENDED_BEFORE = auto()  # nothing changed


def save_answer(
    visit: Visit, task: Task, answer: Answer, *, device: str, pasted: int | None, hold_back: bool
) -> Saving:
    """Call in a transaction, holding the visit's lock.

    An answer whose lease ran out is saved all the same. If its place has gone, it is surplus. One about a
    painting that the person has annotated before is held back.
    """
    now, study = timezone.now(), visit.study
    index = task.candidates.index(answer.choice) if answer.choice in task.candidates else None
    seconds = (now - task.leased_at).total_seconds()
    ended = queries.end_assignment(
        task.id,
        visit.participant_id,
        status=str(answer.status),
        ended_at=now,
        choice_id=answer.choice,
        position=None if index is None else index + 1,
        rank=None if index is None else task.ranks[index],
        seconds=round(seconds, 1) if seconds >= 0 else None,
        language=visit.language,
        device=device,
        pasted=pasted if answer.utterance else None,
        wording=wording_hash(answer.utterance) if answer.utterance else None,
    )
    if ended is None:
        return Saving.ENDED_BEFORE
    had_place, annotated_before = map(bool, ended)
    dropped = not answer.skipped and (hold_back or (annotated_before and answer.status == Status.ANSWERED))
    has_place = not (answer.skipped or dropped) and (had_place or leases.take_place(study, task.anchor_id))
    if had_place and not has_place:
        leases.give_back_place(study, task.anchor_id)
    if dropped or has_place != had_place:
        Assignment.objects.filter(pk=task.id).update(holds_place=has_place, dropped=dropped)
    if answer.choice is not None and answer.emotion is not None:
        queries.insert(
            "annotation",
            painting_id=answer.choice,
            emotion=int(answer.emotion),
            utterance=answer.utterance,
            contrastive=study.contrastive,
            anchor_id=task.painting_id if study.contrastive else None,
            assignment_id=task.id,
            participant_id=visit.participant_id,
            language=visit.language,
            dropped=dropped,
        )
        if not dropped:
            add_vote(painting_id=answer.choice, emotion=answer.emotion, contrastive=study.contrastive)
    count_answer(visit, answer, 1)
    return Saving.HELD_BACK if dropped else Saving.DONE


def count_answer(visit: Visit, answer: Answer, by: int) -> None:
    queries.count_task(visit.pk, skipped=answer.skipped, by=by)
    if not answer.skipped:
        visit.tasks_done += by
