"""Teaching the collection by example."""

from typing import Any
from urllib.parse import urlencode

import numpy as np
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.site import ADMIN, back, needs, number_in, page
from collector import jobs
from collector.catalog import tags
from collector.collecting.words import words
from collector.jobs import Kind
from collector.models import Job, Lesson, Painting, Tag
from collector.research.teaching import lessons, predictions

PER_PAGE = 24
VIEWS = {
    "": "Paintings",
    "search": "Search results",
    "predictions": "Predictions",
    "uncertain": "Most uncertain",
    "examples": "Your examples",
}


class LessonForm(forms.ModelForm):
    class Meta:
        model = Lesson
        fields = ["name", "mode"]
        labels = {"mode": "You will give"}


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
            count=Count("taggings", filter=Q(taggings__present=True)),
            corrections=Count("taggings", filter=Q(taggings__corrected=True)),
        ).order_by("name"),
    )


def _listed(lesson: Lesson, view: str, word: str, examples: dict[int, str]) -> Any:
    """The ids of the paintings in this view, in order."""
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
        rows = rows[np.isin(rows["text"], texts)]
    if view == "uncertain" or word:
        return rows["painting"][np.argsort(rows["confidence"] * (1 if view == "uncertain" else -1), kind="stable")]
    # Generated texts arrive in a random order already, and must not move while more come.
    return (
        rows["painting"]
        if "speaker" in lesson.outcome
        else np.random.default_rng(lesson.pk).permutation(rows["painting"])
    )


@needs(ADMIN)
def lesson_page(request: HttpRequest, lesson_id: int) -> HttpResponse:
    # Jobs first: one that ends in between would otherwise leave an old page that no longer polls.
    kinds = [Kind.TEACH_CATEGORIES, Kind.TEACH_TEXTS, Kind.TEACH_SEARCH, Kind.PUBLISH_TAG]
    recent = list(Job.objects.filter(kind__in=kinds, arguments__lesson_id=lesson_id).order_by("-pk")[:1])
    lesson = get_object_or_404(Lesson, pk=lesson_id)
    view = request.GET.get("view", "") if request.GET.get("view") in VIEWS else ""
    examples = dict(lesson.examples.order_by("-pk").values_list("painting", "text"))
    rows = Paginator(_listed(lesson, view, request.GET.get("word", ""), examples), PER_PAGE).get_page(
        request.GET.get("page")
    )
    ids, predicted = [int(pk) for pk in rows.object_list], predictions.unpack(lesson)
    paintings = Painting.objects.in_bulk([0, *ids])
    guesses = {
        pk: (lesson.outcome["texts"][text], sure)
        for pk, text, sure in predicted[np.isin(predicted["painting"], ids)].tolist()
    }
    if not is_busy(recent):
        lessons.warm_up(lesson)
    return page(
        request,
        "lesson",
        lesson.name,
        lesson=lesson,
        outcome=lesson.outcome,
        views=VIEWS,
        view=view,
        rows=rows,
        cards=[(paintings[pk], examples.get(pk, ""), *guesses.get(pk, ("", None))) for pk in ids],
        categories=sorted(set(examples.values())) if lesson.mode == Lesson.Mode.CATEGORY else [],
        example_count=len(examples),
        predicted_count=len(predicted),
        own_tags=list(lesson.tags.values_list("name", flat=True)),
        jobs=described(job for job in recent if job.state != Job.State.DONE),
        busy=is_busy(recent),
    )


@needs(ADMIN)
@require_POST
def act(request: HttpRequest, lesson_id: int) -> HttpResponse:
    """Every button of the page first saves what has been typed on it."""
    lesson, posted = get_object_or_404(Lesson, pk=lesson_id), request.POST
    typed = {number_in(name[5:]): posted.get(name, "") for name in posted if name.startswith("text-")}
    if for_all := posted.get("for_all", "").strip():
        typed |= dict.fromkeys(map(number_in, posted.getlist("painting")), for_all)
    lessons.set_examples(lesson, typed)
    action, _, subject = posted.get("action", "").partition(":")
    query: dict[str, str] = {}
    match action:
        case "train" | "further":
            lessons.request_training(lesson, further=action == "further")
            query = {"view": "uncertain" if posted.get("view") == "uncertain" else "predictions"}
        case "search" if description := posted.get("query", "").replace("\0", "").strip()[:200]:
            jobs.request(Kind.TEACH_SEARCH, lesson_id=lesson.pk, query=description)
            query = {"view": "search"}
        case "view":
            query = {"view": subject}
        case "word":
            query = {"view": "predictions", "word": subject}
        case "page":
            query = {"view": posted.get("view", ""), "word": posted.get("word", ""), "page": subject}
        case "tag":
            jobs.request(Kind.PUBLISH_TAG, lesson_id=lesson.pk, category=subject)
            messages.success(
                request, "The tag follows these predictions. Correct it under Paintings; Teach lists what it can do."
            )
            return back(request)
        case "delete":
            lesson.delete()
            tags.follow_tags()
            return redirect("admin:lessons")
        case _:
            return back(request)
    return redirect(f"{reverse('admin:lesson', args=[lesson.pk])}?{urlencode(query)}")


@needs(ADMIN)
@require_POST
def change_tag(request: HttpRequest) -> HttpResponse:
    tag, action = get_object_or_404(Tag, pk=number_in(request.POST.get("tag"))), request.POST.get("action")
    if action in ("hide", "show"):
        tags.set_hides(tag, hides=action == "hide")
    elif action == "delete":
        tags.delete(tag)
    else:
        ids = [number_in(each) for each in request.POST.getlist("painting")]
        tags.correct(tag, ids, present=action == "add")
        messages.success(request, f"Paintings corrected: {len(ids)}. Training again does not change them.")
    return back(request)
