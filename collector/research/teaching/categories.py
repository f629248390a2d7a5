"""The job that teaches categories. It runs in the quick lane, which keeps the embeddings in memory."""

from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np
from django.db.models import Count, Max

from collector.core.database import bulk_step, exclusive
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.models import Embedding, Lesson, Painting, Source
from collector.pictures import tags
from collector.research.messages import say
from collector.research.teaching import predictions
from collector.research.teaching.classifier import teach
from collector.research.teaching.lessons import check_taggable, claim_tag, examples_of, unable_to_judge
from collector.similarity.stored import encoder_name, load_vectors


def collection() -> tuple[np.ndarray, np.ndarray]:
    """Return the painting ids and embeddings, which are read again only when pictures have changed."""
    embedded = Embedding.objects.filter(encoder=encoder_name()).aggregate(count=Count("indexed"))["count"]
    imports = Source.objects.filter(of_pictures=True, state=Source.State.PUBLISHED).aggregate(Max("created_at"))
    return _collection(encoder_name(), embedded, *imports.values())


@lru_cache(1)
def _collection(*version: Any) -> tuple[np.ndarray, np.ndarray]:
    return load_vectors()


def warm_up(*, progress: Progress = silent) -> None:
    collection()


def _train(lesson: Lesson) -> dict[str, list[int]]:
    """Train, publish the predictions, and return the paintings of each category."""
    (ids, vectors), (paintings, texts) = collection(), examples_of(lesson)
    distinct, categories = np.unique(texts, return_inverse=True)
    names, taught = distinct.tolist(), teach(vectors, np.searchsorted(ids, paintings), categories)
    doubts = {"wrong": taught.wrong, "missed": taught.missed}
    roughly = {
        key: {name: round(float(f"{count:.2g}")) for name, count in zip(names, counts, strict=True)}
        for key, counts in doubts.items()
    }
    predictions.publish(lesson, ids, names, taught.categories, taught.confidences, texts, None, **roughly)
    return {name: ids[taught.categories == number].tolist() for number, name in enumerate(names)}


def train_categories(*, lesson_id: int, progress: Progress = silent) -> None:
    for lesson in Lesson.objects.filter(pk=lesson_id).defer("predictions"):
        _train(lesson)
        _release_waiting()


def _release_waiting() -> None:
    """Ask for the tagging of new paintings, which may have been waiting for this training."""
    if not unable_to_judge().filter(hides=True).exclude(lesson=None):
        tags.request_judging()


def publish_tag(*, lesson_id: int, category: str, progress: Progress = silent) -> list[str]:
    """Train on the current examples, make the category a tag or update it, and return what happened."""
    with exclusive("tagging"):
        if not (lesson := Lesson.objects.filter(pk=lesson_id).defer("predictions").first()):
            raise InputError("The lesson has been deleted, so no tag was made.")
        check_taggable(lesson, category)
        found = _train(lesson).get(category, [])
        tag = claim_tag(lesson, category)
        hidden = set(Painting.objects.filter(hidden_by_tag=True).values_list("pk", flat=True))
        tags.set_predicted(tag, found)
    _release_waiting()
    tagged = set(tags.tagged(tag.pk))
    lines = [say("The tag {tag} is now on {count:,} of the paintings.", tag=tag, count=len(tagged))]
    if tag.hides:
        shown = hidden.intersection(Painting.objects.filter(hidden=False).values_list("pk", flat=True))
        lines.append(say(f"Paintings that lost it, and that participants can see again: {len(shown):,}."))
    if overruled := len(tagged.symmetric_difference(found)):
        lines.append(say(f"Corrections under Paintings overrule the lesson for {overruled:,}."))
    return lines + tags.effect_on_studies(tag)


def tag_new_paintings(*, progress: Progress = silent) -> None:
    """Give new pictures each lesson's tags. Those of the other paintings stay as they are."""
    waiting = Painting.objects.filter(awaits_tags=True, embedding__indexed=True)
    if not (new := list(waiting.values_list("pk", flat=True))):
        return
    with exclusive("tagging"):
        for lesson in Lesson.objects.filter(tags__isnull=False).distinct().defer("predictions"):
            _judge(lesson, new)
    for batch in batched(new, 2000):
        with bulk_step():
            waiting.filter(pk__in=batch).update(awaits_tags=False)
    tags.follow_tags()


def _judge(lesson: Lesson, new: list[int]) -> None:
    try:
        found, problem = _train(lesson), ""
    except InputError as error:
        found, problem = {}, str(error)
    for tag in lesson.tags.all():
        if tag.name in found:
            tags.set_predicted(tag, found[tag.name], among=new)
        elif tag.hides:
            problem = problem or say("Label some paintings as “{tag}”.", tag=tag)
            waiting = say("New paintings stay hidden until the lesson {lesson} can judge them.", lesson=lesson)
            raise InputError(f"{waiting} {problem} Then press Train.")
