"""The jobs that teach free text, and find paintings by description. The heavy lane keeps CLIP loaded for them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from collector.collecting.words import words
from collector.core import jobs
from collector.core.database import Affects, exclusive, writing
from collector.core.devices import chosen_device
from collector.core.errors import InputError
from collector.core.jobs import Kind
from collector.core.progress import Progress, silent
from collector.labels.setup import current_labels
from collector.models import Job, Label, Lesson, Speaker
from collector.research.messages import say
from collector.research.speakers.captioning import generate, load_captioner
from collector.research.speakers.definitions import speaker_by_id
from collector.research.speakers.inputs import picture_features
from collector.research.speakers.networks import Captioner
from collector.research.speakers.search import Rules
from collector.research.speakers.usage import usage_in
from collector.research.speakers.vocabulary import Vocabulary
from collector.research.teaching import predictions
from collector.research.teaching.categories import collection
from collector.research.teaching.lessons import examples_of, usual_speaker
from collector.research.teaching.tuning import tune
from collector.similarity.embedding import configured_encoder
from collector.similarity.stored import encoder_name

FIRST_PAGE, PER_STEP = 24, 48
SEARCH_RESULTS = 72
FOLDS = 4


@lru_cache(1)
def _captioner(weights: str) -> Captioner:
    return load_captioner(Speaker.objects.get(weights=weights))


def _neutral_label(model: Captioner) -> int:
    """The label to ask a speaker for: its first neutral one, or else its first. Tuning overrides what that means."""
    poles = current_labels().poles[: model.shape.labels].tolist()
    return poles.index(Label.Pole.NEITHER) if Label.Pole.NEITHER in poles else 0


def _shuffled(ids: np.ndarray, lesson: Lesson) -> list[int]:
    return np.random.default_rng(lesson.pk).permutation(ids).tolist()


def warm_up(*, lesson_id: int, progress: Progress = silent) -> None:
    """Load what Train will need, while the person is still typing."""
    encoder, (ids, _) = configured_encoder(), collection()
    for lesson in Lesson.objects.filter(pk=lesson_id, mode=Lesson.Mode.TEXT).defer("predictions"):
        if speaker := usual_speaker(lesson):
            if encoder.in_int8:
                encoder.int8_tower  # noqa: B018
            torch.optim.AdamW(_captioner(speaker.weights).parameters())  # its first use imports much of torch
            taught = lesson.examples.filter(painting__embedding__encoder=encoder_name()).values_list(
                "painting", flat=True
            )
            picture_features([*taught, *_shuffled(ids, lesson)[:FIRST_PAGE]])


def search(*, lesson_id: int, query: str, progress: Progress = silent) -> None:
    ids, vectors = collection()
    if not len(ids):
        raise InputError(say("There are no paintings to search."))
    [wanted] = configured_encoder().texts([say("a painting of {query}", query=query)])
    found = ids[np.argsort(-(vectors @ wanted))[:SEARCH_RESULTS]].tolist()
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson_id).update(search={"query": query, "paintings": found})


def train_texts(
    *, lesson_id: int, speaker_id: int | None = None, more: bool = False, progress: Progress = silent
) -> None:
    with exclusive(f"lesson-{lesson_id}"):
        if not (lesson := Lesson.objects.filter(pk=lesson_id).first()):
            return
        if more:
            _predict_more(lesson, progress)
            return
        paintings, texts = examples_of(lesson)
        if speaker := speaker_by_id(speaker_id) if speaker_id else usual_speaker(lesson):
            _tune_and_predict(lesson, speaker, dict(zip(paintings, texts, strict=True)), {}, {}, progress)
        else:
            _retrieve(lesson, paintings, texts)


def _predict_more(lesson: Lesson, progress: Progress) -> None:
    """Predict for more paintings. Tuning on the same examples gives the same model, so old and new texts match."""
    if lesson.round != lesson.trained_round:  # Train has been pressed since
        return
    if not lesson.speaker:
        raise InputError("The speaker of these predictions has been deleted. Choose another, and press Train.")
    outcome = lesson.outcome
    taught = outcome.get("taught") or zip(*examples_of(lesson), strict=True)
    known = set(collection()[0].tolist())
    earlier = {pk: (outcome["texts"][text], sure) for pk, text, sure in predictions.unpack(lesson).tolist()}
    facts = {"held_out": outcome["held_out"]} if "held_out" in outcome else {}
    _tune_and_predict(
        lesson, lesson.speaker, {pk: text for pk, text in taught if pk in known}, earlier, facts, progress
    )


def _chance(texts: Sequence[str]) -> float:
    return max(map(texts.count, set(texts))) / len(texts)


def _retrieve(lesson: Lesson, paintings: list[int], texts: list[str]) -> None:
    """Give each painting the text of the example most like it, for want of a speaker."""
    ids, vectors = collection()
    own, (distinct, places) = vectors[np.searchsorted(ids, paintings)], np.unique(texts, return_inverse=True)
    parts = [
        (closeness.argmax(1), closeness.max(1))
        for part in np.array_split(vectors, 1 + len(ids) // 4096)
        for closeness in [part @ own.T]
    ]
    nearest, closeness = (np.concatenate(each) for each in zip(*parts, strict=True))
    others = (own @ own.T - 2 * np.eye(len(own))).argmax(1)
    predictions.publish(
        lesson,
        ids,
        distinct.tolist(),
        places[nearest],
        closeness.clip(0, 1),
        texts,
        held_out=float((places[others] == places).mean()),
        chance=_chance(texts),
        retrieved=True,
    )


def _tune_and_predict(
    lesson: Lesson,
    speaker: Speaker,
    examples: dict[int, str],
    predicted: dict[int, tuple[str, float]],
    facts: dict[str, Any],
    progress: Progress,
) -> None:
    """Tune the speaker, and add its texts to `predicted`.

    The first page is published at once, and the held-out check comes with the second.
    """
    paintings, texts = list(examples), list(examples.values())
    features, spelled = picture_features(paintings, progress).to(chosen_device()), [words(text) for text in texts]
    base, known = _captioner(speaker.weights), Vocabulary(speaker.vocabulary)
    neutral = _neutral_label(base)

    def tuned(rows: np.ndarray) -> tuple[Captioner, Vocabulary, Rules]:
        emotions, own = torch.full((len(rows),), neutral, device=chosen_device()), [spelled[row] for row in rows]
        model, vocabulary = tune(base, known, features[rows], emotions, own)
        return model, vocabulary, Rules.of(vocabulary, usage_in(own, least_share=0))

    def held_out() -> float:
        fold, right = np.random.default_rng(0).permutation(len(texts)) % FOLDS, 0
        for held in (fold == number for number in np.unique(fold)):
            rows = np.flatnonzero(held)
            said, _ = generate(*tuned(np.flatnonzero(~held)), [(paintings[row], neutral) for row in rows])
            right += sum(text.split() == spelled[row] for text, row in zip(said, rows, strict=True))
        return right / len(texts)

    taught = tuned(np.arange(len(texts)))
    waiting = [pk for pk in _shuffled(collection()[0], lesson) if pk not in examples and pk not in predicted]
    waiting = waiting[: max(0, lesson.reach - len(predicted))]
    total = len(predicted) + len(waiting)
    is_all = len(examples) + total >= len(collection()[0])
    facts |= {"chance": _chance(texts), "taught": list(examples.items())}
    queued = Job.objects.filter(state=Job.State.QUEUED, kind__in=[Kind.TEACH_TEXTS, Kind.TEACH_SEARCH])
    first_answers = queued.exclude(arguments__has_key="more")
    while True:
        step = PER_STEP if predicted else FIRST_PAGE
        part, waiting = waiting[:step], waiting[step:]
        if part:
            said, chances = generate(*taught, [(pk, neutral) for pk in part])
            predicted |= zip(part, zip(said, chances, strict=True), strict=True)
        if "held_out" not in facts and (len(predicted) > FIRST_PAGE or not waiting):
            facts["held_out"] = held_out()
        facts["complete"] = is_all and not waiting
        distinct, places = np.unique([text for text, _ in predicted.values()], return_inverse=True)
        sure = [chance for _, chance in predicted.values()]
        current = predictions.publish(lesson, list(predicted), distinct.tolist(), places, sure, texts, speaker, **facts)
        progress("Predicting", len(predicted), total)
        if not current or not waiting:
            return
        # Somebody who is waiting for a first answer comes before the rest of these.
        if first_answers.exists():
            jobs.request(Kind.TEACH_TEXTS, lesson_id=lesson.pk, more=True)
            return
