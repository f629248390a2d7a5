"""Whether the stored figures still reflect the data. Cheap enough to ask every second."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from collector.core.database import Affects
from collector.models import Assignment, Report, Revision, Study

DATASET_REPORT = "dataset"
REVISIONS_REPORT = "revisions"  # those that the other reports reflect
# An answer is stamped just before it commits, so one stamped just before a snapshot may be missing from it.
COMMIT_MARGIN = timedelta(seconds=2)


def study_report(study_id: int) -> str:
    return f"study:{study_id}"


def language_report(language: str) -> str:
    return f"language:{language}"


def computed_at() -> datetime | None:
    return Report.objects.filter(name=DATASET_REPORT).values_list("as_of", flat=True).first()


def revisions() -> dict[str, str]:
    return dict(Revision.objects.values_list("name", "stamp"))


def _counted_revisions() -> dict[str, str] | None:
    return Report.objects.filter(name=REVISIONS_REPORT).values_list("data", flat=True).first()


def dataset_has_changed() -> bool:
    """Whether it has changed by anything but visits and their plain answers, so that everything must be read again."""
    counted = _counted_revisions()
    return counted is None or counted.get(Affects.DATASET) != revisions().get(Affects.DATASET)


def figures_are_behind() -> bool:
    computed = computed_at()
    return computed is None or _counted_revisions() != revisions() or answered_since(computed).exists()


def answered_since(moment: datetime) -> QuerySet[Study]:
    recent = Assignment.objects.filter(study=OuterRef("pk"), ended_at__gte=moment - COMMIT_MARGIN)
    return Study.objects.filter(Exists(recent))
