"""Takes recruiters' ids out of texts that people typed."""

from collections.abc import Iterable

from collector.collecting.redaction import without_secrets
from collector.models import Study, Visit

ID_COLUMNS = ("recruiter_participant_id", "submission_id", "recruiter_study_id", "recruiter_parent_id")


def without_ids(texts: list[str], participant_ids: Iterable[int]) -> list[str]:
    """Redact texts by or about these people: a participant may sign an answer, and a reviewer may quote an id."""
    visits = Visit.objects.filter(participant__in=set(participant_ids)).values_list(*ID_COLUMNS)
    return without_secrets(texts, also=[each for row in visits for each in row])


def without_ids_of_study(texts: list[str], study: Study) -> list[str]:
    """Redact texts that may be about anybody in the study."""
    ids = {each for row in study.visits.values_list(*ID_COLUMNS) for each in row}
    joined = "\n".join(texts)
    return without_secrets(texts, also=[each for each in ids if each in joined])
