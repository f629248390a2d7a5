"""Browsing paintings and pairs."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation_ui.console import charts, live
from annotation_ui.console.charts import Chart, Series
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, by_id, needs, number_in, page, ticked_ids
from annotation_ui.console.study_settings import style_choices
from collector.annotations.tallies import in_dataset
from collector.balance.freshness import computed_at
from collector.core.database import snapshot
from collector.core.edits import own_changes
from collector.labels.poles import is_biased, scores
from collector.labels.setup import current_labels, current_setup
from collector.models import Annotation, Neighbourhood, Painting, Tag, Tally
from collector.pictures.hiding import set_hidden
from collector.pictures.tags import tagged
from collector.similarity.stored import nearest

SHOWN = {
    "": "With a picture",
    "positive": "Biased, positive",
    "negative": "Biased, negative",
    "hidden": "Hidden from participants",
    "duplicates": "Duplicates",
    "missing": "Annotated, but with no picture",
}
PAIRS_PER_PAGE = 24


def with_votes(paintings: Iterable[Painting]) -> list[tuple[Painting, dict[str, int]]]:
    paintings, labels = list(paintings), current_labels()
    sums: dict[int, Counter[str]] = defaultdict(Counter)
    tallies = Tally.objects.filter(painting__in=[0, *paintings])
    for pk, emotion, count in tallies.values_list("painting", "emotion", "count"):
        sums[pk].update({"votes": count, labels[emotion].get_pole_display(): count})
    return [(painting, sums[painting.pk]) for painting in paintings]


def _leaning(pole: int) -> list[int]:
    """The ids of the paintings that are biased toward this pole."""
    from collector.annotations.votes import load_votes

    with snapshot():
        votes = load_votes()
    score = scores(votes.combined, votes.labels.poles)
    return (is_biased(score) & (score * pole > 0)).nonzero()[0].tolist()


def search(query: dict[str, Any]) -> QuerySet[Painting]:
    shown = query.get("show", "")
    paintings = Painting.objects.exclude(digest="").order_by("pk")
    if shown == "missing":
        paintings = Painting.objects.filter(digest="", pk__in=Tally.objects.values("painting")).order_by("pk")
    elif shown in ("positive", "negative"):
        paintings = paintings.filter(pk__among=_leaning(1 if shown == "positive" else -1))
    elif shown == "hidden":
        paintings = paintings.filter(hidden=True)
    elif shown == "duplicates":
        paintings = paintings.filter(twin_group__isnull=False).order_by("twin_group", "pk")
    if tag := number_in(query.get("tag")):
        paintings = paintings.filter(pk__in=tagged(tag))
    if without := number_in(query.get("without")):
        paintings = paintings.exclude(pk__in=tagged(without))
    if style := query.get("style"):
        paintings = paintings.filter(art_style=style)
    for word in unicodedata.normalize("NFC", query.get("q", "")).split()[:10]:
        paintings = paintings.filter(Q(key__icontains=word) | Q(title__icontains=word) | Q(artist__icontains=word))
    return paintings


@needs(ADMIN)
def browser(request: HttpRequest) -> HttpResponse:
    rows = Paginator(search(request.GET.dict()), 60).get_page(request.GET.get("page"))
    return page(
        request,
        "paintings",
        current_setup().say("Paintings"),
        rows=rows,
        paintings=with_votes(rows),
        art_styles=style_choices(),
        shown=SHOWN,
        tags=Tag.objects.order_by("name"),
        tag=number_in(request.GET.get("tag")),
        without=number_in(request.GET.get("without")),
    )


@needs(ADMIN)
def painting_page(request: HttpRequest, painting_id: int) -> HttpResponse:
    painting = get_object_or_404(Painting, pk=painting_id)
    labels, counts = current_labels(), Counter[tuple[bool, int]]()
    for contrastive, emotion, count in painting.tallies.values_list("contrastive", "emotion", "count"):
        counts[contrastive, emotion] += count
    series = [
        Series(name, [counts[contrastive, label.number] for label in labels], colour)
        for contrastive, name, colour in (
            (False, "First impressions", charts.BEFORE),
            (True, "Contrastive", charts.CONTRASTIVE),
        )
    ]
    explanations = in_dataset().filter(painting=painting).exclude(utterance="").order_by("pk")
    has_neighbours = Neighbourhood.objects.filter(painting=painting).exists()
    return page(
        request,
        "painting",
        painting.title or painting.name,
        painting=painting,
        tags=Tag.objects.filter(taggings__painting=painting, taggings__present=True).order_by("name"),
        histogram=Chart("Votes", "bar", [label.key for label in labels], series, axis="Emotion"),
        rows=Paginator(explanations, 50).get_page(request.GET.get("page")),
        neighbours=nearest(painting) if has_neighbours else [],
        twins=Painting.objects.filter(twin_group=painting.twin_group or 0).exclude(pk=painting.pk)[:20],
        pair_lists=[
            (title, role, _pairs(**{role: painting})[:6])
            for title, role in (
                ("Pairs in which it was chosen", "painting"),
                ("Pairs in which it was the anchor", "anchor"),
            )
        ],
    )


def _pairs(**conditions: Any) -> list[Annotation]:
    pairs = in_dataset().filter(anchor__isnull=False, **conditions)
    ids = list(pairs.order_by("-pk").values_list("pk", flat=True)[: PAIRS_PER_PAGE + 1])
    return list(Annotation.objects.filter(pk__in=[0, *ids]).select_related("painting", "anchor").order_by("-pk"))


@needs(ADMIN)
def pair_gallery(request: HttpRequest) -> HttpResponse:
    names = {"before": "pk__lt", "painting": "painting", "anchor": "anchor"}
    conditions = {field: number for name, field in names.items() if (number := number_in(request.GET.get(name)))}
    pairs = _pairs(**conditions)
    return page(
        request,
        "pairs",
        "Recent pairs",
        pairs=pairs[:PAIRS_PER_PAGE],
        older=pairs[-2].pk if len(pairs) > PAIRS_PER_PAGE else None,
        live=live.state(computed_at()),
    )


@needs(ADMIN)
@require_POST
def hide(request: HttpRequest) -> HttpResponse:
    ticked = Painting.objects.filter(pk__in=ticked_ids(request, "painting"))
    hidden = dict(ticked.values_list("pk", "hidden"))
    if request.POST.get("hidden") == "1":
        set_hidden(hidden, hidden=True)  # also those that a tag hides, which then stay hidden without it
        count = list(hidden.values()).count(False)
        report(request, count, f"Hidden from participants, with any duplicates: {count}.", "They were hidden already.")
        return back(request)
    seen = {pk: shown == "hidden" for pk, shown in by_id(request.POST, "seen-").items()}
    ids, _ = own_changes(dict.fromkeys(hidden, False), seen, hidden)
    set_hidden(ids, hidden=False)
    by_tag = ticked.filter(pk__in=ids, hidden=True).count()
    count = len(ids) - by_tag
    report(request, count, f"Shown to participants, with any duplicates: {count}.", "Nothing changed.")
    if by_tag:
        messages.warning(request, f"Still hidden by a tag: {by_tag}. Take the tag off them or, if new, see Teach.")
    if meanwhile := ticked.filter(hidden=True).exclude(pk__in=ids).count():
        messages.warning(request, f"Hidden since your page showed them, and left hidden: {meanwhile}.")
    return back(request)
