"""Annotated names that match no picture: joining them to one, and parting them again."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation_ui.console.posting import report
from annotation_ui.console.site import ADMIN, needs, number_in, page
from collector.annotations.tallies import in_dataset
from collector.core.errors import Conflict, InputError
from collector.models import Join, Painting
from collector.pictures.names import find_painting

MOST_PAIRS, JOINS_PER_PAGE = 200, 50


@needs(ADMIN)
def names(request: HttpRequest) -> HttpResponse:
    from collector.annotations import matching, merging

    if join_id := number_in(request.POST.get("undo")):
        report(request, merging.undo_joins([join_id]), "The name has its rows back.", "That had been undone already.")
        return redirect("admin:names")
    if request.method == "POST":
        count = merging.apply_pairs(_still_to_join(request.POST.getlist("pair")))
        report(request, count, f"Names joined to their pictures: {count}.", "Those names had been joined already.")
        return redirect("admin:names")
    found, chosen, problem = matching.find_mismatches(), [], ""
    if asked := {field: request.GET[field] for field in ("name", "picture") if field in request.GET}:
        try:
            named, pictured = (find_painting(asked.get(field, "")) for field in ("name", "picture"))
            merging.check_pair(named, pictured)
            chosen = _shown([(named.pk, pictured.pk)])
        except InputError as error:
            problem = str(error)
    joins = Paginator(Join.objects.select_related("painting").order_by("-pk"), JOINS_PER_PAGE)
    return page(
        request,
        "names",
        "Unmatched names",
        found=found,
        pairs=_shown([(named.id, pictured.id) for named, pictured in found.pairs[:MOST_PAIRS]]),
        asked=asked,
        chosen=chosen,
        problem=problem,
        rows=joins.get_page(request.GET.get("page")),
    )


def _still_to_join(ticked: list[str]) -> list[tuple[int, int]]:
    pairs = [(number_in(named), number_in(pictured)) for named, _, pictured in (each.partition(":") for each in ticked)]
    if not pairs:
        raise InputError("Tick at least one pair.")
    unjoined = Painting.objects.filter(digest="").in_bulk([named for named, _ in pairs])
    joined_to = dict(Join.objects.values_list("before__named_id", "painting"))
    if any(named not in unjoined and joined_to.get(named) != pictured for named, pictured in pairs):
        raise Conflict("A name has changed since your page showed it, so nothing was joined. Check the list.")
    return [pair for pair in pairs if pair[0] in unjoined]


def _shown(pairs: list[tuple[int, int]]) -> list[dict[str, Any]]:
    """With what people said, by which one can tell whether they saw this picture."""
    paintings = Painting.objects.in_bulk([pk for pair in pairs for pk in pair])
    said: dict[int, list[str]] = {named: [] for named, _ in pairs}
    for pk, text in in_dataset().filter(painting__in=[0, *said]).order_by("pk").values_list("painting", "utterance"):
        said[pk].append(text)
    return [
        {
            "named": paintings[named],
            "pictured": paintings[pictured],
            "count": len(said[named]),
            "texts": [text for text in said[named] if text][:2],
        }
        for named, pictured in pairs
        if paintings.keys() >= {named, pictured}
    ]
