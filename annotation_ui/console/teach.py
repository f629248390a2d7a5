"""Teaching the collection by example."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation_ui.console.forms import Id, Ids, PageForm, Text, cleaned, valid_fields
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.posting import back, origin, send_back, take_typed
from annotation_ui.console.site import ADMIN, needs, page
from collector.collecting.words import words
from collector.core import jobs
from collector.core.jobs import Kind
from collector.models import Job, Lesson, Painting, Tag
from collector.research.messages import say
from collector.research.teaching import lessons, predictions

PER_PAGE = 24
LONGEST_QUERY = 200
CARD_FIELD = re.compile(r"(?P<part>text|seen|problem)-(?P<painting>[0-9]{1,9})")
NEWS_LASTS = timedelta(minutes=1)
VIEWS = {
    "": "Paintings",
    "search": "Search results",
    "predictions": "Predictions",
    "uncertain": "Most uncertain",
    "examples": "Your examples",
}


@dataclass
class CardText:
    text: str
    seen: str  # what was saved when the user began to change it
    problem: str = ""


class LessonForm(forms.ModelForm):
    class Meta:
        model = Lesson
        fields = ["name", "mode"]
        labels = {"mode": "You will give"}


class ViewForm(PageForm):
    """The address of a lesson's page."""

    view = forms.ChoiceField(choices=list(VIEWS.items()), required=False)
    word = Text()
    speaker = Id(required=False)


class LessonActionForm(forms.Form):
    """A lesson's page as any of its buttons sends it. Each card adds fields such as `text-12` and `seen-12`."""

    action = Text()
    version = Text(empty_value=None)
    view = Text()
    word = Text()
    query = Text()
    speaker = Id(required=False)
    for_all = Text()
    painting = Ids(required=False)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.fields |= {name: Text(strip=False) for name in data if CARD_FIELD.fullmatch(name)}

    def by_painting(self, part: str) -> dict[int, str]:
        """Return one of the cards' cleaned fields, by painting id."""
        found = filter(None, map(CARD_FIELD.fullmatch, self.cleaned_data))
        return {int(name["painting"]): self.cleaned_data[name[0]] for name in found if name["part"] == part}


@needs(ADMIN)
def lesson_list(request: HttpRequest) -> HttpResponse:
    form = LessonForm(request.POST or None)
    if form.is_valid():
        return redirect("admin:lesson", form.save().pk)
    return page(
        request,
        "lessons",
        "Teach",
        form=form,
        lessons=Lesson.objects.only("name", "mode").annotate(count=Count("examples")).order_by("-pk"),
        tags=Tag.objects.annotate(
            lesson_name=F("lesson__name"),
            unable=Q(pk__in=lessons.unable_to_judge()),
            count=Count("taggings", filter=Q(taggings__present=True)),
            corrections=Count("taggings", filter=Q(taggings__corrected=True)),
        ).order_by("name"),
    )


def _listed(lesson: Lesson, view: str, word: str, examples: dict[int, str]) -> Any:
    """Return the ids of the paintings in this view, in order."""
    if view == "examples":
        return list(examples)
    if view == "search":
        return lesson.search.get("paintings", [])
    if view == "":
        ids = list(Painting.objects.exclude(digest="").order_by("pk").values_list("pk", flat=True))
        return np.random.default_rng([lesson.pk, 1]).permutation(ids)
    rows = predictions.unpack(lesson)
    rows = rows[~np.isin(rows["painting"], list(examples))]
    if word:
        by_category = lesson.mode == Lesson.Mode.CATEGORY
        texts = [
            n
            for n, text in enumerate(lesson.outcome.get("texts", []))
            if word in ([text] if by_category else words(text))
        ]
        has_word = np.isin(rows["text"], texts)
        rows = rows[has_word]
    if view == "uncertain" or word:
        return rows["painting"][np.argsort(rows["confidence"] * (1 if view == "uncertain" else -1), kind="stable")]
    # Generated texts arrive in a random order already, and must not move while more come.
    return (
        rows["painting"]
        if "speaker" in lesson.outcome
        else np.random.default_rng(lesson.pk).permutation(rows["painting"])
    )


def _cards(lesson: Lesson, listed: Iterable[int], examples: dict[int, str], refused: LessonActionForm) -> list[Any]:
    """Return each card's painting, text, prediction and confidence."""
    seen, problems = refused.by_painting("seen"), refused.by_painting("problem")
    unsaved = {pk: text for pk, text in refused.by_painting("text").items() if text != seen.get(pk)}
    # First those with unsaved text, which this view may no longer list.
    ids, predicted = list(dict.fromkeys([*unsaved, *map(int, listed)])), predictions.unpack(lesson)
    paintings = Painting.objects.in_bulk([0, *ids])
    is_shown = np.isin(predicted["painting"], ids)
    guesses = {pk: (lesson.outcome["texts"][text], sure) for pk, text, sure in predicted[is_shown].tolist()}
    cards = []
    for pk in [pk for pk in ids if pk in paintings]:
        saved = examples.get(pk, "")
        text = CardText(saved, saved)
        if pk in unsaved:
            text = CardText(unsaved[pk], seen.get(pk, saved), problems.get(pk, ""))
        cards.append((paintings[pk], text, *guesses.get(pk, ("", None))))
    return cards


def _is_news(job: Job, own_tags: Collection[str]) -> bool:
    """Say whether the job has just made one of these tags."""
    is_recent = bool(job.finished_at and timezone.now() - job.finished_at < NEWS_LASTS)
    return is_recent and job.kind == Kind.PUBLISH_TAG and job.arguments["category"] in own_tags


@needs(ADMIN)
def lesson_page(request: HttpRequest, lesson_id: int) -> HttpResponse:
    # Jobs first: one that ends in between would otherwise leave an old page that no longer polls.
    kinds = [Kind.TEACH_CATEGORIES, Kind.TEACH_TEXTS, Kind.TEACH_SEARCH, Kind.PUBLISH_TAG]
    recent = list(Job.objects.filter(kind__in=kinds, arguments__lesson_id=lesson_id).order_by("-pk")[:1])
    lesson = get_object_or_404(Lesson, pk=lesson_id)
    asked = valid_fields(ViewForm(request.GET))
    view = asked.get("view", "")
    examples = dict(lesson.examples.order_by("-pk").values_list("painting", "text"))
    rows = Paginator(_listed(lesson, view, asked["word"], examples), PER_PAGE).get_page(asked.get("page"))
    typed = take_typed(request)
    refused = LessonActionForm(typed)
    chosen_speaker = valid_fields(refused).get("speaker") or asked.get("speaker")
    speakers = lessons.usable_speakers() if lesson.mode == Lesson.Mode.TEXT else []
    usual = lessons.usual_speaker(lesson) if speakers else None
    # With those that have no lesson, which this one would take over.
    own = Tag.objects.filter(Q(lesson=lesson) | Q(lesson=None))
    own_tags = {tag.name: tag for tag in own.annotate(size=Count("taggings", filter=Q(taggings__present=True)))}
    lanes = [job.lane for job in recent if job.state == Job.State.QUEUED]
    if not is_busy(recent):
        lessons.warm_up(lesson)
    return page(
        request,
        "lesson",
        lesson.name,
        lesson=lesson,
        outcome=lesson.outcome,
        conclusion=predictions.conclusion(lesson, own_tags, say("paintings")),
        frequent=[
            (*row, *(lesson.outcome.get(doubt, {}).get(row[0]) for doubt in ("wrong", "missed")), own_tags.get(row[0]))
            for row in lesson.outcome.get("frequent", [])
        ],
        speakers=speakers,
        chosen_speaker=chosen_speaker or (usual and usual.pk),
        tag_news=next((job.result for job in recent if _is_news(job, own_tags)), None),
        views=VIEWS,
        view=view,
        shown_word=asked["word"],
        rows=rows,
        typed=typed,
        cards=_cards(lesson, rows.object_list, examples, refused),
        version=lessons.version(examples),
        categories=sorted(set(examples.values())) if lesson.mode == Lesson.Mode.CATEGORY else [],
        example_count=len(examples),
        predicted_count=len(predictions.unpack(lesson)),
        stuck_tags=lessons.unable_to_judge().filter(lesson=lesson).order_by("name"),
        jobs=described(job for job in recent if job.state != Job.State.DONE),
        ahead=described(Job.objects.filter(state=Job.State.RUNNING, lane__in=lanes).exclude(kind__in=jobs.ROUTINE)[:1]),
        busy=is_busy(recent),
    )


@needs(ADMIN)
@require_POST
def act(request: HttpRequest, lesson_id: int) -> HttpResponse:
    """Save what has been typed on a lesson's page, and do what the pressed button asks."""
    lesson = Lesson.objects.filter(pk=lesson_id).first()
    if lesson is None:
        return send_back(request, "That lesson has been deleted.", to=reverse("admin:lessons"), typed={})
    posted = cleaned(form := LessonActionForm(request.POST))
    action, _, subject = posted["action"].partition(":")
    if action == "delete":
        return _delete(request, lesson, seen=posted["version"])
    may_show = action == "hiding-tag" and posted["version"] == lessons.current_version(lesson)  # before saving
    if refusal := _save_labels(request, lesson, form):
        return refusal
    query: dict[str, str] = {}
    match action:
        case "train":
            lessons.request_training(lesson, speaker_id=posted["speaker"])
            query = {"view": "uncertain" if posted["view"] == "uncertain" else "predictions"}
        case "further":
            lessons.request_more(lesson)
            query = {"view": "uncertain" if posted["view"] == "uncertain" else "predictions"}
        case "search" if posted["query"]:
            jobs.request(Kind.TEACH_SEARCH, lesson_id=lesson.pk, query=posted["query"][:LONGEST_QUERY])
            query = {"view": "search"}
        case "view":
            query = {"view": subject}
        case "word":
            query = {"view": "predictions", "word": subject}
        case "page":
            query = {"view": posted["view"], "word": posted["word"], "page": subject}
        case "tag" | "hiding-tag":
            lessons.request_tag(lesson, subject, may_show=may_show)
            return back(request)
        case _:
            return back(request)
    if posted["speaker"]:  # chosen, but perhaps not trained with yet
        query["speaker"] = str(posted["speaker"])
    return redirect(f"{reverse('admin:lesson', args=[lesson.pk])}?{urlencode(query)}")


def _delete(request: HttpRequest, lesson: Lesson, *, seen: str | None) -> HttpResponse:
    kept = ", ".join(lesson.tags.order_by("name").values_list("name", flat=True))
    lessons.delete(lesson, seen=seen)
    messages.success(request, "The lesson is deleted.")
    if kept:
        warning = say("Its tags stay, but paintings imported from now on will not get them: {tags}.", tags=kept)
        messages.warning(request, warning)
    return redirect("admin:lessons")


def _save_labels(request: HttpRequest, lesson: Lesson, form: LessonActionForm) -> HttpResponse | None:
    """Save the typed labels. If any is refused, return the way back to the page."""
    posted, texts = form.cleaned_data, form.by_painting("text")
    if posted["for_all"]:
        texts |= dict.fromkeys(posted["painting"], posted["for_all"])
    problems = lessons.set_examples(lesson, texts, form.by_painting("seen"))
    if not problems:
        return None
    typed = {"query": [posted["query"]]}
    for pk, problem in problems.items():
        typed |= {f"text-{pk}": [texts[pk]], f"problem-{pk}": [problem]}
    page_address = origin(request, otherwise=reverse("admin:lesson", args=[lesson.pk]))
    message = f"Labels not saved: {len(problems)}, shown first below. Any others are saved."
    return send_back(request, message, to=page_address, typed=typed)
