"""A study's stored comparison of captions, and whether it still holds. It keeps totals only: no text, and no person."""

from enum import StrEnum, auto
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from collector.annotations.tallies import in_dataset
from collector.balance.freshness import answered_since, revisions
from collector.core.database import Affects
from collector.core.edits import version_of
from collector.models import Annotation, Assignment, Embedding, Painting, Report, Study
from collector.similarity.stored import encoder_name

MOST_PAIRS = 2000  # in a language. It bounds CLIP's work.
FEWEST_PAIRS, FEWEST_PAINTINGS, FEWEST_WRITERS = 30, 10, 5


class Freshness(StrEnum):
    CURRENT = auto()
    STALE = auto()
    MISSING = auto()


class Missing(StrEnum):
    """Why a language or a measure has no figures."""

    NO_FIRST_IMPRESSIONS = auto()
    NO_CONTRASTIVE = auto()
    TOO_FEW = auto()
    TOO_FEW_WORDS = auto()
    NOT_ENGLISH = auto()
    NO_NEIGHBOURS = auto()
    OTHER_ENCODER = auto()
    NO_MODEL = auto()


def report_name(study: Study) -> str:
    return f"comparison:{study.pk}"


def stored_report(study: Study) -> Report | None:
    return Report.objects.filter(name=report_name(study)).first()


def compared_rows(study: Study) -> tuple[QuerySet[Annotation], QuerySet[Annotation]]:
    """The study's own texts in the dataset, and all those of the other kind, imported or collected."""
    texts = in_dataset().exclude(utterance="")
    return texts.filter(assignment__study=study), texts.filter(contrastive=not study.shows_neighbours)


def basis(study: Study) -> str:
    """A version of all that the comparison rests on. It passes over the annotations, so ask `may_be_behind` first."""
    # A text never changes under its id, and an id is not used twice.
    totals = [rows.aggregate(Count("pk"), Sum("pk"), Sum("painting")) for rows in compared_rows(study)]
    embeddings = (
        Embedding.objects.values_list("encoder", "indexed").annotate(Count("pk")).order_by("encoder", "indexed")
    )
    pictures = "".join(Painting.objects.order_by("pk").values_list("digest", flat=True))
    return version_of([str(totals), list(embeddings), pictures, encoder_name(), study.languages])


def revision() -> str:
    """Changes with everything but plain answers, and so far more often than the basis."""
    return version_of([revisions().get(Affects.DATASET), encoder_name()])


def may_be_behind(report: Report) -> bool:
    return report.data["revision"] != revision() or answered_since(report.as_of).exists()


def lacked_the_model(report: Report) -> bool:
    languages = report.data["comparison"]["languages"]
    return any(each.get("specificity") == {"missing": Missing.NO_MODEL} for each in languages)


def studies_to_check() -> list[Study]:
    """The studies with answers whose comparison is missing or may be old. Cheap enough to ask every second."""
    reports = Report.objects.filter(name__startswith="comparison:").in_bulk()
    ended = Assignment.objects.filter(study=OuterRef("pk"), ended_at__isnull=False)
    return [
        study
        for study in Study.objects.annotate(answered=Exists(ended)).order_by("pk")
        if (
            may_be_behind(report) or lacked_the_model(report)
            if (report := reports.get(report_name(study)))
            else study.answered
        )
    ]


def stored_comparison(study: Study) -> dict[str, Any]:
    """The study's comparison, with its `state`."""
    if not (report := stored_report(study)):
        return {"state": Freshness.MISSING, "computed_on": None, "encoder": "", "languages": []}
    is_stale = may_be_behind(report) and report.data["basis"] != basis(study)
    return {"state": Freshness.STALE if is_stale else Freshness.CURRENT} | report.data["comparison"]
