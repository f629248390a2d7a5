"""The job that teaches categories. It runs in the quick lane, which keeps the embeddings in memory."""

from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max

from collector.catalog import tags
from collector.database import batched, bulk_step
from collector.errors import InputError
from collector.models import Embedding, Lesson, Painting, Source
from collector.progress import Progress, silent
from collector.research.teaching import predictions
from collector.research.teaching.classifier import teach
from collector.similarity.stored import encoder_name, load_vectors


def collection() -> tuple[np.ndarray, np.ndarray]:
    """Painting ids and embeddings, read again only when pictures have changed."""
    embedded = Embedding.objects.filter(encoder=encoder_name()).aggregate(count=Count("indexed"))["count"]
    imports = Source.objects.filter(of_pictures=True, state=Source.State.PUBLISHED).aggregate(Max("created_at"))
    return _collection(encoder_name(), embedded, *imports.values())


@lru_cache(1)
def _collection(*version: Any) -> tuple[np.ndarray, np.ndarray]:
    return load_vectors()


def examples_of(lesson: Lesson) -> tuple[list[int], list[str]]:
    rows = list(
        lesson.examples.filter(painting__embedding__encoder=encoder_name())
        .order_by("painting")
        .values_list("painting", "text")
    )
    texts = [text for _, text in rows]
    if len(set(texts)) < 2:
        raise InputError(
            "Give at least two different categories or texts. To find one thing, add a category such as “other”."
        )
    return [pk for pk, _ in rows], texts


def warm_up(*, progress: Progress = silent) -> None:
    collection()


def train_categories(*, lesson_id: int, progress: Progress = silent) -> None:
    for lesson in Lesson.objects.filter(pk=lesson_id).defer("predictions"):
        (ids, vectors), (paintings, texts) = collection(), examples_of(lesson)
        names, categories = np.unique(texts, return_inverse=True)
        taught = teach(vectors, np.searchsorted(ids, paintings), categories)
        predictions.publish(
            lesson,
            ids,
            names.tolist(),
            taught.categories,
            taught.confidences,
            texts,
            held_out=float((taught.held_out == categories).mean()),
            chance=float(np.bincount(categories).max() / len(texts)),
        )


def tag_new_paintings(*, progress: Progress = silent) -> None:
    """New pictures get each lesson's tags. Those of the other paintings stay as they are."""
    waiting = Painting.objects.filter(awaits_tags=True, embedding__indexed=True)
    if not (new := list(waiting.values_list("pk", flat=True))):
        return
    for lesson in Lesson.objects.filter(tags__isnull=False).distinct():
        try:
            train_categories(lesson_id=lesson.pk)
        except InputError as error:
            if lesson.tags.filter(hides=True).exists():
                raise InputError(
                    f"New paintings stay hidden until the lesson {lesson} can judge them. {error} Then retry this job."
                ) from None
            continue
        lesson.refresh_from_db()
        for tag in lesson.tags.filter(name__in=lesson.outcome["texts"]):
            tags.set_predicted(tag, predictions.paintings_with(lesson, tag.name), among=new)
    for batch in batched(new, 2000):
        with bulk_step():
            waiting.filter(pk__in=batch).update(awaits_tags=False)
    tags.follow_tags()
