"""How people arrive from a recruiter, and how they go back."""

import logging
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from urllib.parse import quote, urlsplit

from django.conf import settings
from django.db.models import Count

from collector.collecting.links import VALID_ID, base_url
from collector.crowd import prolific
from collector.models import Installation, Participant, Study, Visit

log = logging.getLogger("diptych.recruiters")

PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")


class Reason(StrEnum):
    BAD_LINK = auto()
    FOREIGN_STUDY = auto()
    UNVERIFIED = auto()
    TRY_LATER = auto()
    NOT_OPEN = auto()
    FULL = auto()
    TOOK_PART = auto()
    ENDED = auto()
    TOO_MANY = auto()


class TurnedAway(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass
class Entry:
    """Who is asking to take part. Nothing of it is stored until they consent."""

    person: str
    sitting: str
    recruiter_study: str = ""
    remote_state: str = ""
    known_participant: int | None = None
    parent_study: str = ""
    trial: bool = False


def identity(study: Study, entry: Entry) -> str:
    if entry.trial:  # its ids are made up, and must not reach a real person's answers
        return Installation.get().keyed_hash("trial", entry.person, entry.sitting)
    # Two generic recruiters may well give out the same numbers.
    namespace = study.id_parameter if study.recruiter == Study.Recruiter.GENERIC else ""
    return Installation.get().keyed_hash("person", study.recruiter, namespace, entry.person)


def recognise(study: Study, visit: Visit) -> None:
    """Give a trial that was real after all its person's identity, unless another participant has it already."""
    real = identity(study, Entry(visit.recruiter_participant_id, visit.submission_id))
    if not Participant.objects.filter(identity=real).exists():
        Participant.objects.filter(pk=visit.participant_id).update(identity=real)


def sitting_hash(sitting: str) -> str:
    return Installation.get().keyed_hash("sitting", sitting)


def visit_for(study: Study, entry: Entry) -> Visit | None:
    visit = study.visits.select_related("participant").filter(entry=sitting_hash(entry.sitting)).first()
    identities = (identity(study, replace(entry, trial=trial)) for trial in (False, True))
    if visit and study.recruited and visit.participant.identity not in identities:
        raise TurnedAway(Reason.UNVERIFIED)
    return visit


def anonymous_entry(known_participant: int | None = None, nonce: str = "") -> Entry:
    """For the plain link. One nonce gives one person and one visit, and never somebody else's visit."""
    nonce = nonce or secrets.token_hex(16)
    return Entry(nonce, f"{nonce}:{known_participant}", known_participant=known_participant)


def names_somebody(study: Study, parameters: Mapping[str, str]) -> bool:
    names = PROLIFIC_PARAMETERS if study.recruiter == Study.Recruiter.PROLIFIC else [study.id_parameter]
    return study.recruited and any(name in parameters for name in names)


def read_entry(study: Study, parameters: Mapping[str, str], host: str) -> Entry:
    """Check a recruiter's link, with at most one short call to the recruiter."""

    def value(name: str) -> str:
        if not VALID_ID.fullmatch(text := parameters.get(name, "").strip()):
            raise TurnedAway(Reason.BAD_LINK)
        return text

    if study.recruiter == Study.Recruiter.PROLIFIC:
        entry = Entry(value("PROLIFIC_PID"), value("SESSION_ID"), value("STUDY_ID"))
    else:
        person = value(study.id_parameter)
        entry = Entry(person, person, value(study.study_parameter) if study.study_parameter else "")
    resuming = visit_for(study, entry) is not None
    if study.recruiter == Study.Recruiter.PROLIFIC and study.signed_links:
        _check_signature(study, entry, parameters.get("prolific_token", ""), host, resuming=resuming)
    if not resuming:
        confirm(study, entry)
    return entry


def confirm(study: Study, entry: Entry) -> None:
    """Add to a new entry what the recruiter knows of it. Raises TurnedAway."""
    if study.recruiter == Study.Recruiter.PROLIFIC and not entry.trial:
        if not prolific.REAL_ID.fullmatch(entry.sitting):
            entry.trial = True
        elif settings.PROLIFIC_TOKEN:
            _check_submission(study, entry)
    check_study_id(study, entry)


def admits(study: Study, recruiter_study: str, parent_study: str) -> bool:
    listed = study.recruiter_study_ids
    return not listed or recruiter_study in listed or parent_study in listed


def check_study_id(study: Study, entry: Entry) -> None:
    if entry.recruiter_study and not entry.trial and not admits(study, entry.recruiter_study, entry.parent_study):
        raise TurnedAway(Reason.FOREIGN_STUDY)


def ids_that_came(study: Study) -> list[tuple[str, str, int]]:
    """Each study id at the recruiter that visits came from, with its parent's and the number of visits."""
    real = study.visits.filter(trial=Visit.Trial.NO).exclude(recruiter_study_id="")
    ids = ("recruiter_study_id", "recruiter_parent_id")
    return list(real.values_list(*ids).annotate(Count("pk")).order_by(*ids))


def _check_signature(study: Study, entry: Entry, token: str, host: str, *, resuming: bool) -> None:
    try:
        # A token lasts two minutes, but the link must resume a visit for much longer.
        claims = prolific.signed_claims(token, may_be_expired=resuming) or {}
    except prolific.ProlificError as error:
        log.warning("%s", error)
        raise TurnedAway(Reason.TRY_LATER) from None
    signed, audience = claims.get("prolific") or {}, claims.get("aud", "")
    address = urlsplit(audience[0] if isinstance(audience, list) else audience)
    if not (
        claims.get("sub") == entry.sitting
        and address.netloc.lower() == host.lower()
        and study.token in address.path
        and [signed.get(name) for name in PROLIFIC_PARAMETERS] == [entry.person, entry.recruiter_study, entry.sitting]
        and study.workspace_id in ("", signed.get("workspace_id"))
    ):
        raise TurnedAway(Reason.UNVERIFIED)


def _check_submission(study: Study, entry: Entry) -> None:
    try:
        remote = prolific.submission(entry.sitting, hurried=True)
    except prolific.ProlificError as error:
        if error.status == 400:
            raise TurnedAway(Reason.UNVERIFIED) from None
        log.warning("A participant's link could not be checked. %s", error)
        _admit_unchecked(study, entry)
        return
    if remote is None:
        entry.trial = not entry.remote_state
    elif entry.recruiter_study not in (remote.study, remote.parent_study):
        raise TurnedAway(Reason.FOREIGN_STUDY)
    elif remote.participant != entry.person:
        raise TurnedAway(Reason.UNVERIFIED)
    elif remote.state in prolific.ENDED:
        raise TurnedAway(Reason.ENDED)
    else:
        entry.remote_state, entry.recruiter_study, entry.parent_study = remote.state, remote.study, remote.parent_study


def _admit_unchecked(study: Study, entry: Entry) -> None:
    """An outage at Prolific must not cost people their place. The next sync shows who was real."""
    if admits(study, entry.recruiter_study, entry.parent_study):
        return
    earlier = study.visits.filter(recruiter_study_id=entry.recruiter_study).exclude(recruiter_parent_id="")
    entry.parent_study = earlier.values_list("recruiter_parent_id", flat=True).first() or ""
    if not entry.parent_study:  # it may be a child study that nobody has come from yet
        raise TurnedAway(Reason.TRY_LATER)


def study_path(study: Study) -> str:
    return f"/s/{study.token}/"


def participant_link(study: Study) -> str:
    link = base_url() + study_path(study)
    if study.recruiter == Study.Recruiter.PROLIFIC:
        return link + "?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PROLIFIC_PARAMETERS)
    return link


def return_url(study: Study, code: str, person: str) -> str:
    """Where somebody who leaves with this code goes, if anywhere."""
    if study.recruiter == Study.Recruiter.PROLIFIC:
        template = prolific.COMPLETION_URL
    else:
        template = study.completion_url if code == study.completion_code else study.early_exit_url
    if "{id}" in template and not person:
        return ""
    return template.replace("{code}", quote(code, safe="")).replace("{id}", quote(person, safe=""))
