"""Takes recruiters' ids out of texts that people typed."""

from collections.abc import Iterable

from collector.collecting.redaction import without_secrets
from collector.models import Visit

ID_COLUMNS = ("recruiter_participant_id", "submission_id", "recruiter_study_id", "recruiter_parent_id")


def without_ids(texts: list[str], participant_ids: Iterable[int]) -> list[str]:
    """Redact texts by or about these people: a participant may sign an answer, and a reviewer may quote an id."""
    visits = Visit.objects.filter(participant__in=set(participant_ids)).values_list(*ID_COLUMNS)
    return without_secrets(texts, also=[each for row in visits for each in row])
