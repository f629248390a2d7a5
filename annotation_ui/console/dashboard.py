"""The balance of the whole dataset."""

from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation_ui.console import charts, live
from annotation_ui.console.charts import Chart, Series
from annotation_ui.console.site import ADMIN, REVIEW, needs, page, staff
from annotation_ui.console.studies import with_figures
from collector.balance.freshness import DATASET_REPORT
from collector.emotions import LABELS
from collector.models import Report, Study

SETS = (
    ("Imported and first impressions", charts.GREY),
    ("Contrastive", charts.PURPLE),
    ("Combined", charts.GREEN),
)


@needs("")
def index(request: HttpRequest) -> HttpResponse:
    if not staff(request).is_superuser:
        if request.user.has_perm(REVIEW):
            return redirect("admin:reviews")
        raise PermissionDenied
    report = Report.objects.filter(name=DATASET_REPORT).first()
    figures = report.data if report else {}
    return page(
        request,
        "dashboard",
        "Balance",
        live=live.state(report.as_of if report else None),
        figures=figures,
        charts=_charts(figures) if figures.get("annotations") else {},
        studies=with_figures(Study.objects.exclude(state=Study.State.DRAFT).order_by("-pk")[:6]),
    )


def _charts(figures: dict[str, Any]) -> dict[str, Chart]:
    sets = [
        (name, colour, each)
        for (name, colour), each in zip(
            SETS, (figures["first_impressions"], figures["contrastive"], figures), strict=True
        )
    ]

    def shares(counted: dict[str, Any]) -> list[float]:
        return [counted["emotions"][label] / max(counted["annotations"], 1) for label in LABELS]

    return {
        "emotions": Chart(
            "The nine emotions", "bar", LABELS, [Series(name, shares(each), colour) for name, colour, each in sets],
            unit="percent", axis="Emotion",
        ),
        "signs": Chart(
            "Positive and negative", "stack", [f"{name} ({each['annotations']:,})" for name, _, each in sets],
            [
                Series("Positive", [each["positive"] for *_, each in sets], charts.ORANGE),
                Series("Something else", [shares(each)[-1] for *_, each in sets], "#cfcfcf"),
                Series("Negative", [each["negative"] for *_, each in sets], charts.BLUE),
            ],
            unit="percent", axis="Data",
        ),
    }  # fmt: skip


@needs(ADMIN)
def download(request: HttpRequest) -> FileResponse:
    """The ArtEmis files as they stand now."""
    from collector.releases.export import export

    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with TemporaryDirectory() as folder, ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        export(Path(folder))
        for path in sorted(Path(folder).rglob("*.*")):
            zipped.write(path, path.relative_to(folder))
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename="diptych-artemis.zip")
