"""The pages of the three analyses."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation_ui.console import balance_charts
from annotation_ui.console.charts import BLUE, ORANGE, Chart, Series
from annotation_ui.console.job_list import described, is_busy
from annotation_ui.console.site import ADMIN, needs, page
from collector.annotations.tallies import in_dataset
from collector.core import jobs, results
from collector.models import Dissent, Job
from collector.research.conclusions import CONCLUSIONS, Findings, map_is_readable
from collector.research.messages import say
from collector.research.reporting_bias.groups import BY_KIND, BY_SIGN, CONTRASTS
from collector.research.semantics import DEFAULT_MODEL


class DisagreementForm(forms.Form):
    labels = forms.ChoiceField(label="The models predict", choices=[("sign", "The sign"), ("emotion", "The emotion")])


class ReportingBiasForm(forms.Form):
    sample = forms.IntegerField(label="At most this many paintings", initial=3000, min_value=100, max_value=100_000)

    def __init__(self, *positional: Any, **named: Any) -> None:
        super().__init__(*positional, **named)
        self.fields["sample"].label = say(str(self.fields["sample"].label))


class SemanticSpaceForm(forms.Form):
    model = forms.CharField(
        label="A multi-label classifier: its Hugging Face name, or a folder on the server",
        initial=DEFAULT_MODEL,
        max_length=500,
    )
    sample = forms.IntegerField(
        label="At most this many explanations of each kind", initial=3000, min_value=100, max_value=1_000_000
    )


def _disagreement(findings: Findings) -> dict[str, Any]:
    people = findings["people"]
    titles = {
        "first_impressions": "First impressions, by the majority model",
        "people": "Single first impressions, by DisCo",
        "contrastive": "Contrastive answers, by their own majority",
    }
    # DisCo's confidence is in one person's answer, and is not meant to follow agreement.
    maps = [
        {"id": f"map-{name}", "title": title, "readable": name == "people" or map_is_readable(findings[name])}
        | findings[name]
        for name, title in titles.items()
    ]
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
                .filter(assignment__among=ids)
                .select_related("painting", "participant", "assignment__dissent")
            )
            listed = sorted(answers, key=lambda answer: ids.index(answer.assignment_id))
            lists.append((title, people[kind]["count"], people[kind].get("imported", 0), listed))
    return {"maps": maps, "lists": lists}


def _reporting_bias(findings: Findings) -> dict[str, Any]:
    if "overall" not in findings:  # an earlier method's figures, which failed their check
        return {}
    sizes = findings["explanations_by_group"]
    colours = {BY_SIGN.key: (ORANGE, BLUE), BY_KIND.key: balance_charts.SET_COLOURS[:2]}
    charts, columns = [], dict[str, str]()
    for by in CONTRASTS:
        in_both = [word for word in findings["words"] if all(word[group.key] is not None for group in by.groups)]
        in_both.sort(key=lambda word: -word["differs_by"][by.key])
        if words := in_both[:15]:
            series = [
                Series(group.title, [word[group.key] for word in words], colour)
                for group, colour in zip(by.groups, colours[by.key], strict=True)
            ]
            counts = " and ".join(f"{sizes[group.key]:,} {group.title.lower()}" for group in by.groups)
            clear = [word["word"] for word in in_both if word["differs_by"][by.key] > 1]
            note = f"The share of answers that mention a thing when present, where it differs most. From {counts}. " + (
                f"More than chance: {', '.join(clear)}." if clear else "Every difference could be chance."
            )
            charts.append(Chart(by.title, "row", [word["word"] for word in words], series, "percent", "Thing", note))
            columns |= {group.key: group.title for group in by.groups}
    rows = [(word, [(word[key], word["mentions"][key]) for key in columns]) for word in findings["words"]]
    return {"charts": charts, "columns": columns.values(), "rows": rows}


def _semantic_space(findings: Findings) -> dict[str, Any]:
    names, labels = ("first_impressions", "contrastive", "combined"), findings["labels"]
    looks = zip(names, balance_charts.SETS.values(), balance_charts.SET_COLOURS, strict=True)
    shown = [(title, findings["sets"][name], colour) for name, title, colour in looks if name in findings["sets"]]
    series = [Series(title, each["means"], colour) for title, each, colour in shown]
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
            for number, (title, each, _) in enumerate(shown)
        ],
    }


PAGES: dict[str, tuple[type[forms.Form], Callable[[Findings], dict[str, Any]]]] = {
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
    # A failure is no news once the command has made a later result.
    last = [job for job in last if not (report and job.finished_at and job.finished_at < report.as_of)]
    return page(
        request,
        f"analyses/{name}",
        name.replace("-", " "),
        name=name,
        form=form,
        report=report,
        dataset_size=results.dataset_size() if report else None,
        found=report and report.data,
        jobs=described(job for job in last if job.state != Job.State.DONE),
        busy=is_busy(last),
        conclusion=report and CONCLUSIONS[name](report.data),
        **(present(report.data) if report else {}),
    )


@needs(ADMIN)
def table(request: HttpRequest, name: str) -> FileResponse:
    if not (report := results.latest(name)):
        raise Http404
    return FileResponse(default_storage.open(report.data["files"]["table"]), as_attachment=True, filename=f"{name}.csv")
