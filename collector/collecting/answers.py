"""Checking and saving how a task ended."""

import re
from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from collector.catalog.tallies import add_vote
from collector.collecting import leases, queries
from collector.collecting.gibberish import is_gibberish
from collector.collecting.tasks import Task
from collector.collecting.words import wording_hash, words
from collector.emotions import BY_LABEL, Emotion
from collector.models import Assignment, Study, Visit

Status = Assignment.Status
NO_IMAGE = "none"
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


class Refused(Exception):
    def __init__(self, problems: dict[str, str]) -> None:
        self.problems = problems


@dataclass
class Answer:
    status: Assignment.Status
    choice: int | None = None
    emotion: Emotion | None = None
    utterance: str = ""


def check_answer(
    study: Study,
    task: Task,
    participant_id: int,
    *,
    choice: str,
    emotion: str,
    utterance: str,
    exit: str = "",
) -> Answer:
    """Raises Refused, with a message for each field that is wrong."""
    offered = {str(pk): pk for pk in task.candidates} if study.contrastive else {choice: task.painting_id}
    if exit in Assignment.SKIPS:
        return Answer(Status(exit), offered.get(choice))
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
        raise Refused(problems)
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


def save_answer(visit: Visit, task: Task, answer: Answer, *, device: str = "", pasted: int | None = None) -> bool:
    """Call in a transaction, holding the visit's lock. False for a repeat, which changes nothing.

    An answer whose lease ran out is saved all the same. If its place has gone, it is surplus.
    """
    now, study = timezone.now(), visit.study
    index = task.candidates.index(answer.choice) if answer.choice in task.candidates else None
    ended = queries.end_assignment(
        task.id, status=str(answer.status), ended_at=now, choice_id=answer.choice,
        position=None if index is None else index + 1, rank=None if index is None else task.ranks[index],
        seconds=round((now - task.leased_at).total_seconds(), 1), language=visit.language, device=device,
        pasted=pasted if answer.utterance else None,
        wording=wording_hash(answer.utterance) if answer.utterance else None,
    )  # fmt: skip
    if ended is None:
        return False
    held = bool(ended[0])
    if answer.status in Assignment.SKIPS:
        if held:
            leases.give_back_place(study, task.anchor_id)
            queries.set_holds_place(task.id, False)
        queries.count_task(visit.pk, skipped=True)
        return True
    if not held and leases.take_place(study, task.anchor_id):
        queries.set_holds_place(task.id, True)
    if answer.choice is not None and answer.emotion is not None:
        queries.insert(
            "annotation", painting_id=answer.choice, emotion=int(answer.emotion), utterance=answer.utterance,
            contrastive=study.contrastive, anchor_id=task.painting_id if study.contrastive else None,
            assignment_id=task.id, participant_id=visit.participant_id, language=visit.language,
        )  # fmt: skip
        if not visit.sidelined:  # or the caller is about to drop it
            add_vote(painting_id=answer.choice, emotion=answer.emotion, contrastive=study.contrastive)
    queries.count_task(visit.pk)
    visit.tasks_done += 1
    return True
