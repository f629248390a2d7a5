"""Checking and saving how a task ended."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from django.utils import timezone

from collector.annotations.tallies import add_vote
from collector.collecting import leases, queries
from collector.collecting.gibberish import is_gibberish
from collector.collecting.kinds import kind_of
from collector.collecting.scales import shown_scales
from collector.collecting.tasks import Task
from collector.collecting.typing_evidence import Typing
from collector.collecting.words import text_hash, words
from collector.core.edits import version_of
from collector.labels.label_set import LabelSet
from collector.languages.detection import language_of
from collector.languages.phrasebook import spoken
from collector.languages.phrasebook import translate as _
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
    emotion: int | None = None  # a label's number
    utterance: str = ""
    upsetting: Sequence[int] = ()
    ratings: dict[str, int] = field(default_factory=dict)
    language: str = ""  # of the text; empty if there is none

    @property
    def skipped(self) -> bool:
        return self.status in Assignment.SKIPS

    @property
    def version(self) -> str:
        """A hash of the answer. Equal for two answers that say the same."""
        choice = None if self.skipped else self.choice
        return version_of([self.status, choice, self.emotion, self.utterance, self.ratings])


def check_answer(
    study: Study,
    task: Task,
    participant_id: int,
    labels: LabelSet,
    *,
    choice: str,
    emotion: str,
    utterance: str,
    exit: str = "",
    upsetting: Sequence[str] = (),
    ratings: Mapping[str, str] | None = None,
) -> Answer:
    """Turn a form's values into an answer, or raise InvalidAnswer with a message for each field that is wrong."""
    kind = kind_of(study)
    chosen = kind.chosen_painting(task, choice)
    if exit == Status.UPSETTING:
        # Somebody who does not say which painting it was is spared them all.
        shown = [task.painting_id, *task.candidates]
        named = [pk for pk in shown if str(pk) in upsetting]
        return Answer(Status.UPSETTING, chosen, upsetting=named or shown)
    if exit == Status.NOT_LOADED:
        return Answer(Status.NOT_LOADED, chosen)
    if choice == NO_IMAGE and Status.NO_IMAGE in kind.empty_answers:
        return Answer(Status.NO_IMAGE)
    if chosen and exit == Status.NOT_FELT and Status.NOT_FELT in kind.empty_answers:
        return Answer(Status.NOT_FELT, chosen)

    problems, rated, label = {}, {}, labels.find(emotion)
    if chosen is None:
        problems["choice"] = _("Choose one of the paintings shown, or “No Image Available”.")
    if label not in kind.offered_labels(task, labels):
        problems["emotion"] = _("Choose one of the emotions shown.")
    for scale in shown_scales(study, spoken()):
        if (point := (ratings or {}).get(scale.key, "")) in scale.points:
            rated[scale.key] = int(point)
        else:
            problems[scale.field] = _("Choose a point on this scale.")
    utterance = CONTROL_CHARACTERS.sub(" ", utterance.replace("\r\n", "\n").replace("\r", "\n")).strip()
    if problem := _text_problem(study, task, participant_id, utterance):
        problems["utterance"] = problem
    if problems or label is None:
        raise InvalidAnswer(problems)
    language = language_of(utterance, spoken().language)
    return Answer(Status.ANSWERED, chosen, label.number, utterance, ratings=rated, language=language)


def _text_problem(study: Study, task: Task, participant_id: int, text: str) -> str:
    if study.optional_explanation and not text:
        return ""
    if len(text) > study.max_characters:
        return _(
            "That is a little long. Please keep to {most} characters; you have {count}.",
            most=study.max_characters,
            count=len(text),
        )
    if len(words(text)) < study.min_words:
        return _("Please say a little more. Words needed: at least {least}.", least=study.min_words)
    if is_gibberish(text):
        return _("We could not make that out. Please say in a plain sentence what makes you feel this way.")
    if queries.has_written(participant_id, text_hash(text), task.id):
        return _("You gave this explanation for an earlier painting. What do you notice in this one?")
    return ""


def saved_answer(task: Task) -> Answer:
    """Read how a task ended."""
    columns = ("status", "choice", "annotation__emotion", "annotation__utterance", "ratings")
    status, choice, emotion, utterance, ratings = Assignment.objects.values_list(*columns).get(pk=task.id)
    return Answer(Status(status), choice, emotion, utterance or "", ratings=ratings or {})


class Saving(Enum):
    DONE = auto()
    HELD_BACK = auto()  # saved and paid, but out of the dataset until the person's answers are settled
    ENDED_BEFORE = auto()  # nothing changed


def save_answer(
    visit: Visit, task: Task, answer: Answer, *, device: str, pasted: int | None, typing: Typing | None, hold_back: bool
) -> Saving:
    """Save how a task ended. Call in a transaction, holding the visit's lock.

    An answer whose lease ran out is saved all the same. If its place has gone, it is surplus. One about a
    painting that the person has annotated before is held back.
    """
    now, study = timezone.now(), visit.study
    contrastive, language = kind_of(study).shows_neighbours, answer.language or visit.language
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
        language=language,
        device=device,
        pasted=pasted if answer.utterance else None,
        typing=typing.model_dump_json() if typing and answer.utterance and visit.agreed_to_typing_evidence else None,
        ratings=json.dumps(answer.ratings) if answer.ratings else None,
        text_hash=text_hash(answer.utterance) if answer.utterance else None,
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
            emotion=answer.emotion,
            utterance=answer.utterance,
            contrastive=contrastive,
            anchor_id=task.painting_id if contrastive else None,
            assignment_id=task.id,
            participant_id=visit.participant_id,
            language=language,
            dropped=dropped,
        )
        if not dropped:
            add_vote(painting_id=answer.choice, language=language, emotion=answer.emotion, contrastive=contrastive)
    count_answer(visit, answer, 1)
    return Saving.HELD_BACK if dropped else Saving.DONE


def count_answer(visit: Visit, answer: Answer, by: int) -> None:
    queries.count_task(visit.pk, skipped=answer.skipped, by=by)
    if not answer.skipped:
        visit.tasks_done += by
