"""Narrows a query to one study, where its other conditions find the rows sooner."""

from typing import Any

from django.db.models import F, QuerySet

from collector.core.database import on_postgres
from collector.models import Study


def of_study(rows: QuerySet[Any], study: Study) -> QuerySet[Any]:
    """SQLite has no statistics here, and would walk through all the study's rows. It uses no index for a sum."""
    if on_postgres():
        return rows.filter(study=study)
    return rows.alias(study_number=F("study_id") + 0).filter(study_number=study.pk)
