"""Where the first impressions of two languages differ most."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from annotation_ui.console import charts
from annotation_ui.console.charts import Chart, Series
from annotation_ui.console.forms import valid_fields
from annotation_ui.console.site import ADMIN, needs, page
from collector.balance.freshness import DATASET_REPORT
from collector.core.errors import InputError
from collector.models import Painting, Report

COLOURS = (charts.NOW, charts.SKY)


class PairForm(forms.Form):
    first = forms.ChoiceField(label="Compare")
    second = forms.ChoiceField(label="with")

    def __init__(self, data: dict[str, Any], languages: list[str]) -> None:
        super().__init__(dict(zip(("first", "second"), languages, strict=False)) | data, auto_id=False)
        for field in self.fields.values():
            field.choices = [(tag, tag) for tag in languages]  # type: ignore[attr-defined]


@needs(ADMIN)
def differences_page(request: HttpRequest) -> HttpResponse:
    from collector.balance.differences import FEWEST_VOTES, differences

    counted = Report.objects.filter(name=DATASET_REPORT).values_list("data__languages", flat=True).first() or {}
    form = PairForm(request.GET.dict(), largest_first(counted))
    chosen, context = valid_fields(form), dict[str, Any]()
    try:
        found = differences(chosen.get("first", ""), chosen.get("second", ""))
    except InputError as error:
        context["problem"] = str(error)
    else:
        paintings = Painting.objects.in_bulk([each["id"] for each in found["paintings"]])
        context = {
            "found": found,
            "charts": _charts(found) if found["shared_paintings"] else [],
            "rows": [
                (paintings[each["id"]], list(zip(found["compared"], each["scores"], each["votes"], strict=True)))
                for each in found["paintings"]
                if each["id"] in paintings
            ],
        }
    return page(request, "differences", "Where languages differ", pair=form, fewest=FEWEST_VOTES, **context)


def largest_first(languages: dict[str, Any]) -> list[str]:
    """PostgreSQL does not keep the order of a JSON object."""
    return sorted(languages, key=lambda tag: (-languages[tag]["annotations"], tag))


def _charts(found: dict[str, Any]) -> list[Chart]:
    def series(pairs: list[list[float]]) -> list[Series]:
        return [
            Series(tag, [pair[side] for pair in pairs], COLOURS[side]) for side, tag in enumerate(found["compared"])
        ]

    emotions, styles = found["emotions"], found["styles"]
    drawn = [
        Chart("Share of each emotion", "bar", list(emotions), series(list(emotions.values())), "percent", "Emotion")
    ]
    if styles:
        names, scores = [each["name"] for each in styles], [each["scores"] for each in styles]
        note = "From −1, all negative, to 1, all positive. The furthest apart come first."
        drawn.append(Chart("Mean score by style", "row", names, series(scores), "decimal", "Style", note))
    return drawn
