"""The live dataset's figures."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Router, Schema
from ninja.errors import HttpError

from annotation_ui.api.access import RELEASES
from collector.balance.freshness import DATASET_REPORT
from collector.models import Report

router = Router()


class Balance(Schema):
    annotations: int
    emotions: dict[str, int]
    positive: float
    negative: float
    biased_paintings: int
    neighbourhood_bias: float | None
    neighbourhood_entropy: float | None


class Statistics(Balance):
    as_of: datetime
    paintings: int
    languages: dict[str, Balance]


@router.get("/statistics", response=Statistics, auth=RELEASES)
def statistics(request: HttpRequest) -> dict[str, Any]:
    """The live dataset, as the statistics job last counted it."""
    report = Report.objects.filter(name=DATASET_REPORT).first()
    if report is None:
        raise HttpError(503, "The first figures have not been computed yet.")
    return report.data | {"as_of": report.as_of}
