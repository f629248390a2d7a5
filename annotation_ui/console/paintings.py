"""Browsing paintings and pairs."""

import operator
import unicodedata
from collections.abc import Iterable
from functools import reduce
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Q, QuerySet, Sum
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
from collector.core.edits import own_changes
from collector.emotions import BIAS_THRESHOLD, COLUMNS, LABELS, NEGATIVE, POSITIVE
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


def _total(columns: Iterable[str]) -> Sum:
    return Sum(reduce(operator.add, map(F, columns)))


def _with_sums(tallies: QuerySet[Tally]) -> QuerySet[Any]:
    return tallies.values("painting").annotate(
        positive=_total(COLUMNS[POSITIVE]), negative=_total(COLUMNS[NEGATIVE]), votes=_total(COLUMNS)
    )


def with_votes(paintings: Iterable[Painting]) -> list[tuple[Painting, dict[str, int]]]:
    paintings = list(paintings)
    sums = {row["painting"]: row for row in _with_sums(Tally.objects.filter(painting__in=[0, *paintings]))}
    return [(painting, sums.get(painting.pk, {})) for painting in paintings]


def search(query: dict[str, Any]) -> QuerySet[Painting]:
    shown = query.get("show", "")
    paintings = Painting.objects.exclude(digest="").order_by("pk")
    if shown == "missing":
        paintings = Painting.objects.filter(digest="", pk__in=Tally.objects.values("painting")).order_by("pk")
    elif shown in ("positive", "negative"):
        lean = (F("positive") - F("negative")) * (10 if shown == "positive" else -10)
        biased = (
            _with_sums(Tally.objects.all()).alias(lean=lean).filter(lean__gt=F("votes") * round(10 * BIAS_THRESHOLD))
        )
        paintings = paintings.filter(pk__in=biased.values("painting"))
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
        "Paintings",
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
    tallies = {contrastive: counts for contrastive, *counts in painting.tallies.values_list("contrastive", *COLUMNS)}
    series = [
        Series(name, tallies.get(contrastive, [0] * len(LABELS)), colour)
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
        histogram=Chart("Votes", "bar", LABELS, series, axis="Emotion"),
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
