"""The pages of the three analyses."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from annotation_ui.console import balance_charts
from annotation_ui.console.charts import BLUE, ORANGE, Chart, Series
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.site import ADMIN, needs, number_in, page
from collector import jobs, results
from collector.catalog.tallies import in_dataset
from collector.models import Dissent, Job, Painting
from collector.research.features import GRID_SIDE
from collector.research.semantics import DEFAULT_MODEL

Findings = dict[str, Any]


class DisagreementForm(forms.Form):
    labels = forms.ChoiceField(label="The models predict", choices=[("sign", "The sign"), ("emotion", "The emotion")])


class ReportingBiasForm(forms.Form):
    sample = forms.IntegerField(label="At most this many paintings", initial=3000, min_value=100, max_value=100_000)


class SemanticSpaceForm(forms.Form):
    model = forms.CharField(
        label="A multi-label classifier: its Hugging Face name, or a folder on the server",
        initial=DEFAULT_MODEL,
        max_length=500,
    )
    sample = forms.IntegerField(
        label="At most this many explanations of each kind", initial=3000, min_value=100, max_value=1_000_000
    )


def _disagreement(request: HttpRequest, findings: Findings) -> dict[str, Any]:
    people = findings["people"]
    titles = {
        "first_impressions": "First impressions, by the majority model",
        "people": "Single first impressions, by DisCo",
        "contrastive": "Contrastive answers, by their own majority",
    }
    maps = [{"id": f"map-{name}", "title": title} | findings[name] for name, title in titles.items()]
    lists = []
    for kind, title in zip(
        Dissent.Kind.values,
        ("Minority answers that fit their author", "Minority answers that neither model explains"),
        strict=True,
    ):
        if kind in people:
            ids = people[kind]["first"]
            answers = (
                in_dataset()
                .filter(assignment__in=[0, *ids])
                .select_related("painting", "participant", "assignment__dissent")
            )
            lists.append(
                (title, people[kind]["count"], sorted(answers, key=lambda answer: ids.index(answer.assignment_id)))
            )
    return {"maps": maps, "lists": lists}


def _reporting_bias(request: HttpRequest, findings: Findings) -> dict[str, Any]:
    from collector.research.reporting_bias.presence import PRESENT
    from collector.research.reporting_bias.unsaid import heat_maps

    words = findings["words"]

    def rates(title: str, first: tuple[str, str, str], second: tuple[str, str, str]) -> Chart:
        largest = sorted(words, key=lambda word: -abs((word[first[0]] or 0) - (word[second[0]] or 0)))[:15]
        series = [Series(name, [word[group] for word in largest], colour) for group, name, colour in (first, second)]
        note = "The share of answers that mention a word when it is present, for the 15 words that differ most."
        return Chart(title, "row", [word["word"] for word in largest], series, unit="percent", axis="Word", note=note)

    wanted = number_in(request.GET.get("painting"))
    painting = get_object_or_404(Painting, pk=wanted) if wanted else None
    paintings = Painting.objects.in_bulk([wanted] if painting else [0, *(pk for pk, _ in findings["examples"])])
    found = heat_maps(findings, list(paintings.values()))
    if painting:
        shown = [(painting, each) for each in found.get(painting.pk, []) if each["presence"] >= PRESENT]
        shown = sorted(shown, key=lambda pair: pair[1]["said"])[:24]
    else:
        shown = [
            (paintings[pk], each)
            for pk, word in findings["examples"]
            for each in found.get(pk, [])
            if each["word"] == word
        ]
    return {
        "painting": painting,
        "in_sample": wanted in found,
        "heat_maps": [
            each
            | {
                "painting": shown_on,
                "cells": [
                    (n % GRID_SIDE, n // GRID_SIDE, f"{0.8 * (1 - heat**0.5):.2f}")
                    for n, heat in enumerate(each["heat"])
                ],
            }
            for shown_on, each in shown
        ],
        "charts": [
            rates(
                "Mentioned when present, by sign",
                ("positive", "Positive answers", ORANGE),
                ("negative", "Negative answers", BLUE),
            ),
            rates(
                "What contrastive collection brought out",
                ("first_impressions", "First impressions", balance_charts.SET_COLOURS[0]),
                ("contrastive", "Contrastive", balance_charts.SET_COLOURS[1]),
            ),
        ],
    }


def _semantic_space(request: HttpRequest, findings: Findings) -> dict[str, Any]:
    names, labels = ("first_impressions", "contrastive", "combined"), findings["labels"]
    sets = {title: findings["sets"][name] for title, name in zip(balance_charts.SETS.values(), names, strict=True)}
    series = [
        Series(name, each["means"], colour)
        for (name, each), colour in zip(sets.items(), balance_charts.SET_COLOURS, strict=True)
    ]
    return {
        "means": Chart("Mean scores", "bar", labels, series, unit="decimal", axis="Label"),
        "matrices": [
            each
            | {
                "title": title,
                "id": f"matrix-{number}",
                "data": {"labels": labels, "values": each["correlations"]},
                "rows": list(zip(labels, each["correlations"], strict=True)),
            }
            for number, (title, each) in enumerate(sets.items())
        ],
    }


PAGES: dict[str, tuple[type[forms.Form], Callable[[HttpRequest, Findings], dict[str, Any]]]] = {
    "disagreement": (DisagreementForm, _disagreement),
    "reporting-bias": (ReportingBiasForm, _reporting_bias),
    "semantic-space": (SemanticSpaceForm, _semantic_space),
}


@needs(ADMIN)
def analysis(request: HttpRequest, name: str) -> HttpResponse:
    if name not in PAGES:
        raise Http404
    form_class, present = PAGES[name]
    last = list(Job.objects.filter(kind=jobs.Kind.ANALYSE, arguments__name=name).order_by("-pk")[:1])
    form = form_class(request.POST or None, initial=last[0].arguments if last else None)
    if form.is_valid():
        jobs.request(jobs.Kind.ANALYSE, name=name, **form.cleaned_data)
        return redirect("admin:analysis", name)
    report = results.latest(name)
    return page(
        request,
        f"analyses/{name}",
        name.replace("-", " "),
        name=name,
        form=form,
        report=report,
        found=report and report.data,
        jobs=described(job for job in last if job.state != Job.State.DONE),
        busy=is_busy(last),
        **(present(request, report.data) if report else {}),
    )


@needs(ADMIN)
def table(request: HttpRequest, name: str) -> FileResponse:
    if not (report := results.latest(name)):
        raise Http404
    return FileResponse(default_storage.open(report.data["files"]["table"]), as_attachment=True, filename=f"{name}.csv")
