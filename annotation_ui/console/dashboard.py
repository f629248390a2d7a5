"""The balance of the whole dataset."""

from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django import forms
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation_ui.console import balance_charts, live
from annotation_ui.console.differences import largest_first
from annotation_ui.console.forms import valid_fields
from annotation_ui.console.site import ADMIN, REVIEW, needs, page, staff
from annotation_ui.console.studies import with_figures
from collector.balance.freshness import DATASET_REPORT, language_report
from collector.labels.setup import current_labels
from collector.models import Release, Report, Study
from collector.releases.options import Options
from collector.releases.retraction import withdrawn_in


class ViewForm(forms.Form):
    over = forms.ChoiceField(choices=balance_charts.SETS.items(), required=False)
    language = forms.CharField(required=False)


@needs("")
def index(request: HttpRequest) -> HttpResponse:
    if not staff(request).is_superuser:
        return redirect("admin:reviews" if request.user.has_perm(REVIEW) else "admin:releases")
    report = Report.objects.filter(name=DATASET_REPORT).first()
    pooled, asked, labels = report.data if report else {}, valid_fields(ViewForm(request.GET)), current_labels()
    languages, which = pooled.get("languages", {}), asked.get("over") or "combined"
    language = asked["language"] if asked.get("language") in languages else ""
    figures = Report.objects.get(name=language_report(language)).data if language else pooled
    charts: dict[str, Any] = {}
    if figures.get("annotations"):
        charts = {
            "now": balance_charts.distributions(figures, labels),
            "over_time": [] if language else balance_charts.over_time(figures["timeline"], which, labels),
            "groups": balance_charts.by_group(figures["styles"], "style")
            + balance_charts.by_group(figures["tags"], "tag"),
        }
    return page(
        request,
        "dashboard",
        "Balance",
        language=language,
        languages=[(tag, languages[tag]) for tag in largest_first(languages)] if len(languages) > 1 else [],
        live=live.state(report.as_of if report else None),
        figures=figures,
        charts=charts,
        sets=balance_charts.SETS,
        which=which,
        withdrawn=withdrawn_in(Release.objects.defer("manifest")),
        studies=with_figures(Study.objects.exclude(state=Study.State.DRAFT).order_by("-pk")[:6]),
    )


@needs(ADMIN)
def download(request: HttpRequest) -> FileResponse:
    """The ArtEmis files as they stand now."""
    from collector.releases.export import export

    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with TemporaryDirectory() as folder, ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        export(Path(folder), Options(), only="artemis")
        for path in sorted(Path(folder).rglob("*.csv")):
            zipped.write(path, path.relative_to(folder))
    archive.seek(0)
    return FileResponse(archive, as_attachment=True, filename="diptych-artemis.zip")
