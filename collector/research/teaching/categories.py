"""The job that teaches categories. It runs in the quick lane, which keeps the embeddings in memory."""

from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Count, Max

from collector.catalog import tags
from collector.errors import InputError
from collector.models import Embedding, Lesson, Source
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
    """Paintings that came after a lesson's last training get its tags. Those of the others stay as they are."""
    for lesson in Lesson.objects.filter(tags__isnull=False).distinct():
        if not len(new := np.setdiff1d(collection()[0], predictions.unpack(lesson)["painting"])):
            continue
        train_categories(lesson_id=lesson.pk)
        lesson.refresh_from_db()
        for tag in lesson.tags.filter(name__in=lesson.outcome["texts"]):
            tags.add_predicted(tag, np.intersect1d(new, predictions.paintings_with(lesson, tag.name)).tolist())
    # Only now that every tag has had its say may the import's new paintings be shown.
    tags.follow_tags()
