"""Figures of the live dataset, and of each study."""

from datetime import date, datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Path, Router, Schema
from ninja.errors import HttpError

from annotation_ui.api.access import READ, RELEASES
from annotation_ui.api.parsing import Slug
from annotation_ui.api.studies import find
from collector.balance.freshness import DATASET_REPORT, figures_are_behind, language_report, study_report
from collector.collecting.leases import people_active
from collector.languages.codes import language_code
from collector.models import Report, Study
from collector.reporting.authorship import Authorship
from collector.reporting.stored import Freshness
from collector.reporting.summary import summarise

router = Router()
NOT_YET = {"responses": {503: {"description": "The first figures have not been computed yet."}}}


class Labels(Schema):
    annotations: int
    emotions: dict[str, int]
    positive: float
    negative: float


class Balance(Labels):
    biased_paintings: int
    neighbourhood_bias: float | None
    neighbourhood_entropy: float | None


class Statistics(Balance):
    as_of: datetime
    paintings: int
    languages: dict[str, Balance]


class LanguageStatistics(Balance):
    as_of: datetime
    annotated_paintings: int
    first_impressions: Balance
    contrastive: Labels


class Comparison(Schema):
    state: Freshness = Field(description="A stale one was computed before the data last changed.")
    computed_on: date | None
    encoder: str
    languages: list[dict[str, Any]]


class StudyStatistics(Labels):
    languages: dict[str, Labels]
    authorship: Authorship = Field(description="Its answers by typing evidence, flags and review, excluded ones too.")
    paragraph: str = Field(description="The same counts, written out for a paper.")
    comparison: Comparison = Field(description="First impressions beside contrastive answers, as last computed.")


class Figures(Schema):
    as_of: datetime
    anchors: int
    goal: int = Field(description="Tasks in all.")
    done: int
    progress: float = Field(description="From 0 to 1: toward the balance target if there is one, or else of the tasks.")
    people: int
    cost: str = Field(description="Owed and paid, in the study's currency, without the recruiter's fee.")
    answers: int
    surplus: int
    dropped: int = Field(description="Excluded, returned, repeated or from trials.")
    skipped: int
    no_image: int
    median_seconds: float | None
    by_position: list[int]
    by_rank: list[int]
    bias: float | None = Field(None, description="Of a contrastive study: the neighbourhood bias.")
    starting_bias: float | None = Field(None, description="With a target: the bias without the study's answers.")
    contrast: dict[str, Any] | None = Field(None, description="Of a blind check: its result so far.")


class Progress(Schema):
    state: Study.State
    people_active: int
    up_to_date: bool = Field(description="False for a few seconds after a change, until the figures follow it.")
    figures: Figures | None = Field(description="Null for a draft, and until they have first been counted.")


def _stored(name: str) -> dict[str, Any] | None:
    report = Report.objects.filter(name=name).first()
    return report.data | {"as_of": report.as_of} if report else None


@router.get("/statistics", response=Statistics, auth=RELEASES, openapi_extra=NOT_YET)
def statistics(request: HttpRequest, language: str = "") -> dict[str, Any]:
    """The live dataset, as the statistics job last counted it. With `language`, only the votes in that language."""
    figures = _stored(DATASET_REPORT)
    if figures is None:
        raise HttpError(503, "The first figures have not been computed yet.")
    if not language:
        return figures
    tag, held = language_code(language.strip()), figures["languages"]
    if tag not in held:
        raise HttpError(404, f"There are no votes in that language. Those with votes: {', '.join(held) or 'none'}.")
    return figures | held[tag] | {"languages": {tag: held[tag]}}


@router.get("/statistics/languages/{language}", response=LanguageStatistics, auth=READ, openapi_extra=NOT_YET)
def language_statistics(request: HttpRequest, language: str) -> dict[str, Any] | None:
    """The figures of the votes in one language: now, from first impressions alone, and from contrastive answers."""
    [tag] = statistics(request, language)["languages"]  # asked first, since a report outlives an undo of its votes
    return _stored(language_report(tag))


@router.get("/studies/{slug}/statistics", response=StudyStatistics, auth=READ)
def study_statistics(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    """The labels of the study's answers that are in the dataset now, in all and by language, and its report."""
    from collector.balance.study_labels import label_figures

    study = find(slug)
    return label_figures(study) | summarise(study)


@router.get("/studies/{slug}/progress", response=Progress, auth=READ)
def study_progress(request: HttpRequest, slug: Path[Slug]) -> dict[str, Any]:
    up_to_date, study = not figures_are_behind(), find(slug)
    return {
        "state": study.state,
        "people_active": people_active(study),
        "up_to_date": up_to_date,
        "figures": _stored(study_report(study.pk)),
    }
