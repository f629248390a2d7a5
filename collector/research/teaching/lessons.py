"""What staff do with a lesson. The training itself is left to jobs."""

from collections.abc import Mapping

from django.db.models import F

from collector import jobs
from collector.catalog import tags
from collector.collecting.words import words
from collector.database import writing
from collector.errors import InputError
from collector.models import Example, Lesson, Painting, Tag
from collector.progress import Progress, silent
from collector.research.speakers.vocabulary import MOST_WORDS_IN_A_CAPTION
from collector.research.teaching import predictions

MOST_EXAMPLES, MOST_CATEGORIES, LONGEST_CATEGORY, LONGEST_TEXT = 5000, 50, 60, 300
FIRST_REACH, MORE_REACH = 240, 2000


def set_examples(lesson: Lesson, texts: Mapping[int, str]) -> None:
    """An empty text takes an example away. If one text is refused, none is saved."""
    by_category = lesson.mode == Lesson.Mode.CATEGORY
    cleaned = {pk: " ".join(text.replace("\0", "").split()) for pk, text in texts.items()}
    for text in filter(None, cleaned.values()):
        if by_category and len(text) > LONGEST_CATEGORY:
            raise InputError(f"A category has at most {LONGEST_CATEGORY} characters.")
        if not by_category and not (0 < len(words(text)) <= MOST_WORDS_IN_A_CAPTION and len(text) <= LONGEST_TEXT):
            raise InputError(f"A text has 1 to {MOST_WORDS_IN_A_CAPTION} words, and at most {LONGEST_TEXT} characters.")
    known = set(Painting.objects.filter(pk__in=list(cleaned)).values_list("pk", flat=True))
    with writing():
        lesson.examples.filter(painting__in=list(cleaned)).delete()
        Example.objects.bulk_create(
            Example(lesson=lesson, painting_id=pk, text=text.lower() if by_category else text)
            for pk, text in cleaned.items()
            if text and pk in known
        )
        if lesson.examples.count() > MOST_EXAMPLES:
            raise InputError(f"A lesson has at most {MOST_EXAMPLES:,} examples.")
        if by_category and lesson.examples.values("text").distinct().count() > MOST_CATEGORIES:
            raise InputError(f"A lesson has at most {MOST_CATEGORIES} categories.")


def warm_up(lesson: Lesson) -> None:
    if lesson.mode == Lesson.Mode.CATEGORY:
        jobs.request(jobs.Kind.WARM_CATEGORIES)
    jobs.request(jobs.Kind.WARM_TEXTS, lesson_id=lesson.pk)


def request_training(lesson: Lesson, *, further: bool = False) -> None:
    kind = jobs.Kind.TEACH_CATEGORIES if lesson.mode == Lesson.Mode.CATEGORY else jobs.Kind.TEACH_TEXTS
    reach = len(predictions.unpack(lesson)) + MORE_REACH if further else FIRST_REACH
    with writing():
        Lesson.objects.filter(pk=lesson.pk).update(round=F("round") + 1, reach=reach)
        jobs.request(kind, lesson_id=lesson.pk)


def publish_tag(*, lesson_id: int, category: str, progress: Progress = silent) -> None:
    """Make a category a tag, or bring its tag up to date. Corrections by staff stay."""
    lesson = Lesson.objects.get(pk=lesson_id)
    if category not in lesson.outcome.get("texts", []):
        raise InputError(f"The last training of {lesson} has no category {category}.")
    with writing():
        Tag.objects.filter(name=category, lesson=None).update(lesson=lesson)
        tag, _ = Tag.objects.get_or_create(name=category, defaults={"lesson": lesson})
    if tag.lesson_id != lesson.pk:
        raise InputError(f"The lesson {tag.lesson} already has a tag called {category}.")
    tags.set_predicted(tag, predictions.paintings_with(lesson, category))
