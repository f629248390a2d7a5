"""The page on which an admin joins annotated names that match no picture to one, or undoes a join."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation_ui.console.forms import Id, Text, cleaned, page_of
from annotation_ui.console.posting import report
from annotation_ui.console.site import ADMIN, needs, page
from collector.annotations.tallies import in_dataset
from collector.core.errors import Conflict, InputError
from collector.models import Join, Painting
from collector.pictures.names import find_painting

MOST_PAIRS, JOINS_PER_PAGE = 200, 50
NAME_CHANGED = "A name has changed since your page showed it, so nothing was joined. Check the list."


class Pairs(forms.Field):
    """Tick boxes whose values are the ids of a name and of a picture, such as `12:34`."""

    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[tuple[int, int]]:
        halves = (each.partition(":") for each in value or [])
        try:
            return [(Id().clean(named), Id().clean(pictured)) for named, _, pictured in halves]
        except forms.ValidationError:
            raise forms.ValidationError(NAME_CHANGED) from None


class JoinForm(forms.Form):
    pair = Pairs(error_messages={"required": "Tick at least one pair."})


class UndoForm(forms.Form):
    undo = Id(required=False)


class LookUpForm(forms.Form):
    name = Text(strip=False)
    picture = Text(strip=False)


@needs(ADMIN)
def names(request: HttpRequest) -> HttpResponse:
    from collector.annotations import matching, merging

    if join_id := cleaned(UndoForm(request.POST))["undo"]:
        report(request, merging.undo_joins([join_id]), "The name has its rows back.", "That had been undone already.")
        return redirect("admin:names")
    if request.method == "POST":
        count = merging.apply_pairs(_still_to_join(cleaned(JoinForm(request.POST))["pair"]))
        report(request, count, f"Names joined to their pictures: {count}.", "Those names had been joined already.")
        return redirect("admin:names")
    found, chosen, problem = matching.find_mismatches(), [], ""
    asked = cleaned(LookUpForm(request.GET))
    if any(asked.values()):
        try:
            named, pictured = find_painting(asked["name"]), find_painting(asked["picture"])
            merging.check_pair(named, pictured)
            chosen = _shown([(named.pk, pictured.pk)])
        except InputError as error:
            problem = str(error)
    return page(
        request,
        "names",
        "Unmatched names",
        found=found,
        pairs=_shown([(named.id, pictured.id) for named, pictured in found.pairs[:MOST_PAIRS]]),
        asked=asked,
        chosen=chosen,
        problem=problem,
        rows=page_of(Join.objects.select_related("painting").order_by("-pk"), request, size=JOINS_PER_PAGE),
    )


def _still_to_join(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    unjoined = Painting.objects.filter(digest="").in_bulk([named for named, _ in pairs])
    joined_to = dict(Join.objects.values_list("before__named_id", "painting"))
    if any(named not in unjoined and joined_to.get(named) != pictured for named, pictured in pairs):
        raise Conflict(NAME_CHANGED)
    return [pair for pair in pairs if pair[0] in unjoined]


def _shown(pairs: list[tuple[int, int]]) -> list[dict[str, Any]]:
    """Describe each pair, with two of its explanations, from which an admin can tell whether the picture fits."""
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
