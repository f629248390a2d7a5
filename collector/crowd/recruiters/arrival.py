"""Reads the recruiter's ids from a link, and finds the participant and the visit that they belong to."""

from collections.abc import Mapping
from dataclasses import replace

from collector.crowd.recruiters.entries import Entry, Reason, TurnedAway, sitting_hash
from collector.crowd.recruiters.registry import recruiter_for
from collector.crowd.recruiters.study_ids import check_study_id
from collector.models import Installation, Participant, Study, Visit


def names_somebody(study: Study, parameters: Mapping[str, str]) -> bool:
    """Whether the link has any of the parameters by which the recruiter identifies a person."""
    return any(name in parameters for name in recruiter_for(study).link_parameters())


def read_entry(study: Study, parameters: Mapping[str, str], host: str) -> Entry:
    """Read and check a recruiter's link, with at most one short call to the recruiter. Raises TurnedAway."""
    recruiter = recruiter_for(study)
    entry = recruiter.read_link(parameters)
    resuming = visit_for(study, entry) is not None
    recruiter.verify_link(entry, parameters, host, resuming=resuming)
    if not resuming:
        confirm(study, entry)
    return entry


def confirm(study: Study, entry: Entry) -> None:
    """Add to a new entry what the recruiter knows of it. Raises TurnedAway."""
    recruiter_for(study).confirm(entry)
    check_study_id(study, entry)


def visit_for(study: Study, entry: Entry) -> Visit | None:
    """Find the visit that this entry began. Raises TurnedAway if that visit is somebody else's."""
    visit = study.visits.select_related("participant").filter(entry=sitting_hash(entry.sitting)).first()
    identities = (identity(study, replace(entry, trial=trial)) for trial in (False, True))
    if visit and study.recruited and visit.participant.identity not in identities:
        raise TurnedAway(Reason.UNVERIFIED)
    return visit


def identity(study: Study, entry: Entry) -> str:
    """Compute the keyed hash by which a returning person is recognised."""
    if entry.trial:  # its ids are made up, and must not reach a real person's answers
        return Installation.get().keyed_hash("trial", entry.person, entry.sitting)
    return Installation.get().keyed_hash("person", study.recruiter, recruiter_for(study).id_namespace(), entry.person)


def recognise(study: Study, visit: Visit) -> None:
    """Give the participant of a trial that proved real their true identity, unless another participant has it."""
    real = identity(study, Entry(visit.recruiter_participant_id, visit.submission_id))
    if not Participant.objects.filter(identity=real).exists():
        Participant.objects.filter(pk=visit.participant_id).update(identity=real)
