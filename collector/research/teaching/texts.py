"""The jobs that teach free text, and find paintings by description. The heavy lane keeps CLIP loaded for them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from collector.collecting.words import words
from collector.database import Affects, writing
from collector.devices import chosen_device
from collector.emotions import Emotion
from collector.errors import InputError
from collector.jobs import Kind
from collector.models import Job, Lesson, Speaker
from collector.progress import Progress, silent
from collector.research.speakers.captioning import generate, load_captioner
from collector.research.speakers.corpus import picture_features
from collector.research.speakers.networks import Captioner
from collector.research.speakers.vocabulary import Vocabulary
from collector.research.teaching import predictions
from collector.research.teaching.categories import collection, examples_of
from collector.research.teaching.tuning import tune
from collector.similarity.embedding import configured_encoder
from collector.similarity.stored import encoder_name

FIRST_PAGE, PER_STEP = 24, 48
SEARCH_RESULTS = 72
FOLDS = 4
NEUTRAL = int(Emotion.SOMETHING_ELSE)


def starting_speaker() -> Speaker | None:
    """The latest, of those without the emotion as an input if there are any."""
    trained = (
        Speaker.objects.filter(encoder=encoder_name())
        .exclude(trained_at=None)
        .exclude(architecture=Speaker.Architecture.NEAREST)
    )
    return trained.order_by("with_emotion", "-trained_at").first()


@lru_cache(1)
def _captioner(weights: str) -> Captioner:
    return load_captioner(Speaker.objects.get(weights=weights))


def _shuffled(ids: np.ndarray, lesson: Lesson) -> list[int]:
    return np.random.default_rng(lesson.pk).permutation(ids).tolist()


def warm_up(*, lesson_id: int, progress: Progress = silent) -> None:
    """Gets ready what Train will need, while the person is still typing."""
    encoder, (ids, _) = configured_encoder(), collection()
    for lesson in Lesson.objects.filter(pk=lesson_id, mode=Lesson.Mode.TEXT).defer("predictions"):
        if speaker := starting_speaker():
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
        raise InputError("There are no paintings to search.")
    [wanted] = configured_encoder().texts([f"a painting of {query}"])
    found = ids[np.argsort(-(vectors @ wanted))[:SEARCH_RESULTS]].tolist()
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson_id).update(search={"query": query, "paintings": found})


def train_texts(*, lesson_id: int, progress: Progress = silent) -> None:
    for lesson in Lesson.objects.filter(pk=lesson_id).defer("predictions"):
        paintings, texts = examples_of(lesson)
        if speaker := starting_speaker():
            _tune_and_predict(lesson, speaker, paintings, texts, progress)
        else:
            _retrieve(lesson, paintings, texts)


def _chance(texts: Sequence[str]) -> float:
    return max(map(texts.count, set(texts))) / len(texts)


def _retrieve(lesson: Lesson, paintings: list[int], texts: list[str]) -> None:
    """With no speaker yet, each painting gets the text of the example most like it."""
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
        lesson, ids, distinct.tolist(), places[nearest], closeness.clip(0, 1), texts,
        held_out=float((places[others] == places).mean()), chance=_chance(texts), retrieved=True,
    )  # fmt: skip


def _tune_and_predict(
    lesson: Lesson, speaker: Speaker, paintings: list[int], texts: list[str], progress: Progress
) -> None:
    """Publishes the first page at once, then more, and the held-out check after the second."""
    features, spelled = picture_features(paintings, progress).to(chosen_device()), [words(text) for text in texts]
    base, known = _captioner(speaker.weights), Vocabulary(speaker.vocabulary)

    def tuned(rows: np.ndarray) -> tuple[Captioner, Vocabulary]:
        emotions = torch.full((len(rows),), NEUTRAL, device=chosen_device())
        return tune(base, known, features[rows], emotions, [spelled[row] for row in rows])

    def held_out() -> float:
        fold, right = np.random.default_rng(0).permutation(len(texts)) % FOLDS, 0
        for held in (fold == number for number in np.unique(fold)):
            rows = np.flatnonzero(held)
            said, _ = generate(*tuned(np.flatnonzero(~held)), [(paintings[row], NEUTRAL) for row in rows])
            right += sum(text.split() == spelled[row] for text, row in zip(said, rows, strict=True))
        return right / len(texts)

    model, vocabulary = tuned(np.arange(len(texts)))
    taught = set(paintings)
    waiting = [pk for pk in _shuffled(collection()[0], lesson) if pk not in taught][: lesson.reach]
    said: list[str] = []
    chances: list[float] = []
    facts: dict[str, object] = {"speaker": speaker.name, "chance": _chance(texts)}
    newer_work = Job.objects.filter(state=Job.State.QUEUED, kind__in=[Kind.TEACH_TEXTS, Kind.TEACH_SEARCH])
    while True:
        if part := waiting[len(said) :][: PER_STEP if said else FIRST_PAGE]:
            more, sure = generate(model, vocabulary, [(pk, NEUTRAL) for pk in part])
            said, chances = said + more, chances + sure
        if len(said) > FIRST_PAGE or len(said) == len(waiting):
            facts["held_out"] = facts["held_out"] if "held_out" in facts else held_out()
        distinct, places = np.unique(said, return_inverse=True)
        current = predictions.publish(lesson, waiting[: len(said)], distinct.tolist(), places, chances, texts, **facts)
        progress("Predicting", len(said), len(waiting))
        # Somebody who is waiting for another answer comes before the rest of these.
        if not current or len(said) == len(waiting) or newer_work.exists():
            return
