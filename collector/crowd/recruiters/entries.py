"""A request to take part in a study, and the reasons for refusing one."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from collector.collecting.links import VALID_ID
from collector.models import Installation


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
    """The ids of somebody who asks to take part. None is stored until they consent."""

    person: str
    sitting: str  # the same sitting always leads to the same visit
    recruiter_study: str = ""
    remote_state: str = ""
    known_participant: int | None = None
    parent_study: str = ""
    trial: bool = False


def anonymous_entry(known_participant: int | None = None, nonce: str = "") -> Entry:
    """Make an entry for the plain link. One nonce gives one person and one visit, and never somebody else's visit."""
    nonce = nonce or secrets.token_hex(16)
    return Entry(nonce, f"{nonce}:{known_participant}", known_participant=known_participant)


def sitting_hash(sitting: str) -> str:
    return Installation.get().keyed_hash("sitting", sitting)


def id_in(parameters: Mapping[str, str], name: str) -> str:
    """Read an id from a link's parameters. Raises TurnedAway if it is missing or malformed."""
    text = parameters.get(name, "").strip()
    if not VALID_ID.fullmatch(text):
        raise TurnedAway(Reason.BAD_LINK)
    return text
