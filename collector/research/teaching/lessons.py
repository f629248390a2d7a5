"""What staff do with a lesson. The training itself is left to jobs."""

from collections.abc import Mapping

from django.db.models import Exists, F, OuterRef, QuerySet

from collector.collecting.words import words
from collector.core import jobs
from collector.core.database import Affects, writing
from collector.core.edits import own_changes, version_of
from collector.core.errors import Conflict, InputError
from collector.models import Example, Lesson, Painting, Speaker, Tag
from collector.pictures import tags
from collector.research.messages import say
from collector.research.speakers.verdicts import uses_pictures
from collector.research.speakers.vocabulary import MOST_WORDS_IN_A_CAPTION
from collector.research.teaching import predictions
from collector.similarity.stored import encoder_name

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


def current_version(lesson: Lesson) -> str:
    return version(dict(lesson.examples.values_list("painting", "text")))


def delete(lesson: Lesson, *, seen: str | None = None) -> None:
    with writing():
        _lock(lesson)
        if seen not in (None, current_version(lesson)):
            raise Conflict(
                "The lesson's examples have changed since your page showed them, and number "
                f"{lesson.examples.count()} now. It was not deleted."
            )
        if tag := lesson.tags.filter(hides=True).first():
            raise InputError(
                say(
                    "The tag {tag} hides paintings from participants, and needs this lesson to judge new ones. To "
                    "delete the lesson, first press “Show them” or “Delete tag” on the Teach page.",
                    tag=tag,
                )
            )
        lesson.delete()
    tags.follow_tags()


def warm_up(lesson: Lesson) -> None:
    if lesson.mode == Lesson.Mode.CATEGORY:
        jobs.request(jobs.Kind.WARM_CATEGORIES)
    jobs.request(jobs.Kind.WARM_TEXTS, lesson_id=lesson.pk)


def examples_of(lesson: Lesson) -> tuple[list[int], list[str]]:
    """Return the paintings and texts of the examples that have an embedding, in order of id."""
    usable = lesson.examples.filter(painting__embedding__encoder=encoder_name())
    texts = dict(usable.order_by("painting").values_list("painting", "text"))
    if len(set(texts.values())) < 2:
        raise InputError(
            "Give at least two different categories or texts. To find one thing, add a category such as “other”."
        )
    return list(texts), list(texts.values())


def usable_speakers() -> list[Speaker]:
    """List the speakers that a lesson can tune. First come those that describe pictures and need no emotion."""
    trained = Speaker.objects.filter(encoder=encoder_name(), features=Speaker.Features.PATCHES).exclude(trained_at=None)
    networks = (
        trained.exclude(architecture=Speaker.Architecture.NEAREST).defer("vocabulary", "usage").order_by("-trained_at")
    )
    return sorted(
        networks.prefetch_related("evaluations"),
        key=lambda speaker: (not any(map(uses_pictures, speaker.evaluations.all())), speaker.with_emotion),
    )


def usual_speaker(lesson: Lesson) -> Speaker | None:
    """Return the speaker that the lesson last used, or else the likeliest choice."""
    usable = usable_speakers()
    return next((each for each in usable if each.pk == lesson.speaker_id), usable[0] if usable else None)


def request_training(lesson: Lesson, *, speaker_id: int | None = None) -> None:
    if speaker_id and speaker_id not in [each.pk for each in usable_speakers()]:
        raise Conflict("That speaker has been deleted. Choose another, and press Train again.")
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson.pk).update(round=F("round") + 1, reach=FIRST_REACH)
        if lesson.mode == Lesson.Mode.CATEGORY:
            jobs.request(jobs.Kind.TEACH_CATEGORIES, lesson_id=lesson.pk)
        else:
            jobs.request(jobs.Kind.TEACH_TEXTS, lesson_id=lesson.pk, speaker_id=speaker_id)


def request_more(lesson: Lesson) -> None:
    """Ask for text for more paintings, from the last training. What it has predicted stays."""
    if lesson.round != lesson.trained_round:
        raise Conflict("The last training has not finished. Wait for it, or press Train again.")
    if not lesson.speaker_id:
        raise Conflict("The speaker of these predictions has been deleted. Choose another, and press Train.")
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson.pk).update(reach=len(predictions.unpack(lesson)) + MORE_REACH)
        jobs.request(jobs.Kind.TEACH_TEXTS, lesson_id=lesson.pk, more=True)


def check_taggable(lesson: Lesson, category: str) -> None:
    if lesson.mode != Lesson.Mode.CATEGORY or category not in examples_of(lesson)[1]:
        raise InputError(f"No example is labelled “{category}” now, so its tag was not made or changed.")
    if other := Lesson.objects.filter(tags__name=category).exclude(pk=lesson.pk).only("name").first():
        raise InputError(f"The lesson {other} already has a tag called {category}. Give this category another name.")


def unable_to_judge() -> QuerySet[Tag]:
    """Find the tags that new paintings cannot get: they have no lesson, or it lacks examples of them or the rest."""
    examples = Example.objects.filter(lesson=OuterRef("lesson"))
    own, others = examples.filter(text=OuterRef("name")), examples.exclude(text=OuterRef("name"))
    return Tag.objects.filter(~Exists(own) | ~Exists(others))


def claim_tag(lesson: Lesson, category: str) -> Tag:
    """Create the category's tag, or take over one of that name that has no lesson."""
    with writing(Affects.NOTHING):
        _lock(lesson)
        check_taggable(lesson, category)
        return Tag.objects.update_or_create(name=category, defaults={"lesson": lesson})[0]


def request_tag(lesson: Lesson, category: str, *, may_show: bool = False) -> None:
    """Ask for the category to become a tag, or for its tag to be updated.

    `may_show` says that the person has seen the current examples, and knows that the tag hides paintings.
    """
    check_taggable(lesson, category)
    if not may_show and Tag.objects.filter(name=category, hides=True).exists():
        raise Conflict(
            say(
                "The tag {tag} hides paintings, and it or the examples have changed since your page showed them. "
                "It was not updated. Check the examples, and press “Update its tag” again.",
                tag=category,
            )
        )
    with writing(Affects.NOTHING):
        Lesson.objects.filter(pk=lesson.pk).update(round=F("round") + 1)
        jobs.request(jobs.Kind.PUBLISH_TAG, lesson_id=lesson.pk, category=category)
