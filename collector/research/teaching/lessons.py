"""What staff do with a lesson. The training itself is left to jobs."""

from collections.abc import Mapping

from django.db.models import F

from collector import jobs
from collector.catalog import tags
from collector.collecting.answers import version_of
from collector.collecting.words import words
from collector.database import Affects, writing
from collector.edits import own_changes
from collector.errors import Conflict, InputError
from collector.models import Example, Lesson, Painting, Tag
from collector.progress import Progress, silent
from collector.research.speakers.vocabulary import MOST_WORDS_IN_A_CAPTION
from collector.research.teaching import predictions

MOST_EXAMPLES, MOST_CATEGORIES, LONGEST_CATEGORY, LONGEST_TEXT = 5000, 50, 60, 300
FIRST_REACH, MORE_REACH = 240, 2000


def set_examples(lesson: Lesson, texts: Mapping[int, str], seen: Mapping[int, str]) -> dict[int, str]:
    """Save the texts that differ from those that the user's page showed. An empty one takes an example away.

    Returns why each text that was not saved was refused.
    """
    known = Painting.objects.filter(pk__in=list(texts)).values_list("pk", flat=True)
    sent = {pk: _tidied(lesson, texts[pk]) for pk in known}
    with writing(Affects.NOTHING):
        _lock(lesson)
        saved = dict(lesson.examples.filter(painting__in=list(sent)).values_list("painting", "text"))
        current = {pk: saved.get(pk, "") for pk in sent}
        changed, conflicts = own_changes(sent, {pk: seen.get(pk, "") for pk in sent}, current)
        problems = {pk: problem for pk in changed if (problem := _problem_with(lesson, sent[pk]))}
        accepted = [pk for pk in changed if pk not in problems]
        lesson.examples.filter(painting__in=accepted).delete()
        Example.objects.bulk_create(
            Example(lesson=lesson, painting_id=pk, text=sent[pk]) for pk in accepted if sent[pk]
        )
        if lesson.examples.count() > MOST_EXAMPLES:
            raise InputError(f"A lesson has at most {MOST_EXAMPLES:,} examples.")
        if lesson.mode == Lesson.Mode.CATEGORY and lesson.examples.values("text").distinct().count() > MOST_CATEGORIES:
            raise InputError(f"A lesson has at most {MOST_CATEGORIES} categories.")
    for pk in conflicts:
        theirs = f"saved as “{current[pk]}”" if current[pk] else "removed"
        problems[pk] = f"Meanwhile, this was {theirs}. Save again to overwrite that."
    return problems


def _lock(lesson: Lesson) -> None:
    if not Lesson.objects.select_for_update(no_key=True).filter(pk=lesson.pk).values("pk"):
        raise Conflict("This lesson has been deleted.")


def _tidied(lesson: Lesson, text: str) -> str:
    text = " ".join(text.replace("\0", "").split())
    return text.lower() if lesson.mode == Lesson.Mode.CATEGORY else text


def _problem_with(lesson: Lesson, text: str) -> str:
    if lesson.mode == Lesson.Mode.CATEGORY:
        return f"A category has at most {LONGEST_CATEGORY} characters." if len(text) > LONGEST_CATEGORY else ""
    if text and not (0 < len(words(text)) <= MOST_WORDS_IN_A_CAPTION and len(text) <= LONGEST_TEXT):
        return f"A text has 1 to {MOST_WORDS_IN_A_CAPTION} words, and at most {LONGEST_TEXT} characters."
    return ""


def version(examples: Mapping[int, str]) -> str:
    return version_of(sorted(examples.items()))


def delete(lesson: Lesson, *, seen: str | None = None) -> None:
    with writing():
        _lock(lesson)
        examples = dict(lesson.examples.values_list("painting", "text"))
        if seen not in (None, version(examples)):
            raise Conflict(
                f"The lesson's examples have changed since your page showed them, and number {len(examples)} now. "
                "It was not deleted."
            )
        lesson.delete()
    tags.follow_tags()


def warm_up(lesson: Lesson) -> None:
    if lesson.mode == Lesson.Mode.CATEGORY:
        jobs.request(jobs.Kind.WARM_CATEGORIES)
    jobs.request(jobs.Kind.WARM_TEXTS, lesson_id=lesson.pk)


def request_training(lesson: Lesson, *, further: bool = False) -> None:
    kind = jobs.Kind.TEACH_CATEGORIES if lesson.mode == Lesson.Mode.CATEGORY else jobs.Kind.TEACH_TEXTS
    reach = len(predictions.unpack(lesson)) + MORE_REACH if further else FIRST_REACH
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson.pk).update(round=F("round") + 1, reach=reach)
        jobs.request(kind, lesson_id=lesson.pk)


def publish_tag(*, lesson_id: int, category: str, progress: Progress = silent) -> None:
    """Make a category a tag, or bring its tag up to date. Corrections by staff stay."""
    lesson = Lesson.objects.get(pk=lesson_id)
    if category not in lesson.outcome.get("texts", []):
        raise InputError(f"The last training of {lesson} has no category {category}.")
    with writing(Affects.NOTHING):
        Tag.objects.filter(name=category, lesson=None).update(lesson=lesson)
        tag, _ = Tag.objects.get_or_create(name=category, defaults={"lesson": lesson})
    if tag.lesson_id != lesson.pk:
        raise InputError(f"The lesson {tag.lesson} already has a tag called {category}.")
    tags.set_predicted(tag, predictions.paintings_with(lesson, category))
