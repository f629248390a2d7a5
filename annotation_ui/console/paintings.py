"""The console's pages for browsing paintings and pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from annotation_ui.console import charts, live
from annotation_ui.console.charts import Chart, Series
from annotation_ui.console.forms import Id, Ids, PageForm, Text, cleaned, page_of, valid_fields
from annotation_ui.console.posting import back, report
from annotation_ui.console.site import ADMIN, needs, page
from annotation_ui.console.study_settings import style_choices
from collector.annotations.tallies import in_dataset
from collector.balance.freshness import computed_at
from collector.balance.painting_search import SHOWN, search
from collector.labels.setup import current_labels, current_setup
from collector.models import Annotation, Neighbourhood, Painting, Tag, Tally
from collector.pictures import hiding
from collector.pictures.filters import find_column, metadata_columns
from collector.similarity.stored import nearest

PAINTINGS_PER_PAGE, PAIRS_PER_PAGE = 60, 24
LONGEST_LINKED = 300  # characters of a value, which must fit in an address


class SearchForm(PageForm):
    q = Text()
    style = Text()
    show = forms.ChoiceField(choices=list(SHOWN.items()), required=False)
    tag = Id(required=False)
    without = Id(required=False)
    column = Text()
    value = Text()


class PairsForm(forms.Form):
    before = Id(required=False)
    painting = Id(required=False)
    anchor = Id(required=False)


class HideForm(forms.Form):
    painting = Ids()
    hidden = forms.TypedChoiceField(choices=[("1", "Hide"), ("0", "Show")], coerce=int, required=False)

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        self.fields["painting"].error_messages["required"] = current_setup().say("Tick at least one painting.")

    def seen(self) -> dict[int, bool]:
        """Return whether the page showed each ticked painting as hidden, where it says."""
        shown = {pk: self.data.get(f"seen-{pk}") for pk in self.cleaned_data["painting"]}
        return {pk: state == "hidden" for pk, state in shown.items() if state is not None}


def with_votes(paintings: Iterable[Painting]) -> list[tuple[Painting, dict[str, int]]]:
    paintings, labels = list(paintings), current_labels()
    sums: dict[int, Counter[str]] = defaultdict(Counter)
    tallies = Tally.objects.filter(painting__in=[0, *(painting.pk for painting in paintings)])
    for pk, emotion, count in tallies.values_list("painting", "emotion", "count"):
        sums[pk].update({"votes": count, labels[emotion].get_pole_display(): count})
    return [(painting, sums[painting.pk]) for painting in paintings]


@needs(ADMIN)
def browser(request: HttpRequest) -> HttpResponse:
    query, columns = valid_fields(SearchForm(request.GET)), metadata_columns()
    query["column"] = find_column(query.get("column", ""), columns)
    if query["column"] and query["column"] not in columns:
        columns.append(query["column"])  # so that the form shows the filter that found nothing
    # Paging the queryset would search twice: once to count, and once for the page.
    found = list(search(query).values_list("pk", flat=True))
    rows = Paginator(found, PAINTINGS_PER_PAGE).get_page(query.get("page"))
    paintings = Painting.objects.in_bulk(rows.object_list)
    return page(
        request,
        "paintings",
        current_setup().say("Paintings"),
        rows=rows,
        paintings=with_votes(paintings[pk] for pk in rows if pk in paintings),
        art_styles=style_choices(),
        shown=SHOWN,
        tags=Tag.objects.order_by("name"),
        columns=columns,
        query=query,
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
        details=sorted(painting.details.all(), key=lambda detail: detail.column.casefold()),
        longest_linked=LONGEST_LINKED,
        tags=Tag.objects.filter(taggings__painting=painting, taggings__present=True).order_by("name"),
        histogram=Chart("Votes", "bar", [label.key for label in labels], series, axis="Emotion"),
        rows=page_of(explanations, request, size=50),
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
    conditions = {names[name]: number for name, number in valid_fields(PairsForm(request.GET)).items() if number}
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
    form = HideForm(request.POST)
    fields = cleaned(form)
    if fields["hidden"]:
        count = hiding.hide(fields["painting"])
        report(request, count, f"Hidden from participants, with any duplicates: {count}.", "They were hidden already.")
        return back(request)
    shown = hiding.show(fields["painting"], seen=form.seen())
    report(request, shown.count, f"Shown to participants, with any duplicates: {shown.count}.", "Nothing changed.")
    if shown.hidden_by_tag:
        messages.warning(
            request, f"Still hidden by a tag: {shown.hidden_by_tag}. Take the tag off them or, if new, see Teach."
        )
    if shown.hidden_meanwhile:
        messages.warning(request, f"Hidden since your page showed them, and left hidden: {shown.hidden_meanwhile}.")
    return back(request)
