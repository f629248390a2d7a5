"""The ids that a study has at its recruiter, and which of them it admits people from."""

from django.db.models import Count

from collector.crowd.recruiters.entries import Entry, Reason, TurnedAway
from collector.models import RecruiterDraft, Study, Visit


def admits(study: Study, recruiter_study: str, parent_study: str) -> bool:
    listed = study.recruiter_study_ids
    if not listed or recruiter_study in listed or parent_study in listed:
        return True
    created = RecruiterDraft.objects.filter(study=study).exclude(remote_id="")
    return created.filter(remote_id__in=[recruiter_study, parent_study]).exists()


def check_study_id(study: Study, entry: Entry) -> None:
    if entry.recruiter_study and not entry.trial and not admits(study, entry.recruiter_study, entry.parent_study):
        raise TurnedAway(Reason.FOREIGN_STUDY)


def ids_that_came(study: Study) -> list[tuple[str, str, int]]:
    """List each study id at the recruiter that visits came from, with its parent's and the number of visits."""
    real = study.visits.filter(trial=Visit.Trial.NO).exclude(recruiter_study_id="")
    ids = ("recruiter_study_id", "recruiter_parent_id")
    return list(real.values_list(*ids).annotate(Count("pk")).order_by(*ids))
