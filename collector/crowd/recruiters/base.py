"""The interface that every recruiter implements."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

from django.conf import settings

from collector.crowd.recruiters.entries import Entry
from collector.crowd.recruiters.offers import Offer, RemoteStudy
from collector.models import Study

UNPUBLISHED = "UNPUBLISHED"


class RecruiterError(Exception):
    """A call to a recruiter's API failed. The message must hold no ids, because it reaches job rows and logs."""

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, detail  # the recruiter's own words, which may hold ids


@dataclass
class Submission:
    """A recruiter's own record of one visit."""

    participant: str
    state: str  # under Prolific's names, such as "APPROVED" and "RETURNED", which pay and the ledger read
    study: str
    parent_study: str = ""  # quota and representative samples run as child studies


class Recruiter(ABC):
    """How one study deals with its recruiter.

    A subclass must supply `link_parameters` and `read_link`. The rest suits a recruiter that has no API.
    """

    # Set it if the recruiter has an id for each sitting. Visits then keep that id, and can be returned or be trials.
    has_submissions: ClassVar[bool] = False
    # The recruiter's minimum and recommended pay for an hour, by currency.
    hourly_pay: ClassVar[Mapping[str, tuple[Decimal, Decimal]]] = {}
    usual_fee_percent: ClassVar[float] = 0
    # Set it if its API can create and halt studies, and supply the methods from `total_cost` on.
    takes_drafts: ClassVar[bool] = False

    def __init__(self, study: Study) -> None:
        self.study = study

    @abstractmethod
    def link_parameters(self) -> Sequence[str]:
        """Name the query parameters that identify a person. A link with any of them goes to `read_link`."""

    @abstractmethod
    def read_link(self, parameters: Mapping[str, str]) -> Entry:
        """Make an entry from a link's parameters, reading each with `entries.id_in`. Call no API here."""

    def verify_link(self, entry: Entry, parameters: Mapping[str, str], host: str, *, resuming: bool) -> None:
        """Raise TurnedAway if the link is forged. `resuming` says that the entry has a visit already."""
        return

    def confirm(self, entry: Entry) -> None:
        """Add to a new entry what the recruiter knows of it, or raise TurnedAway.

        The participant is waiting, so make at most one short call.
        """
        return

    def id_namespace(self) -> str:
        """Return a text that keeps people apart where two studies may give the same id to different people.

        It goes into stored hashes, so it must never change for a study.
        """
        return ""

    def link_query(self) -> str:
        """Return the query, without "?", of the link that the researcher gives to the recruiter."""
        return ""

    def return_template(self, code: str) -> str:
        """Return the address for somebody who leaves with this code, or "". `{code}` and `{id}` are filled in."""
        return self.study.completion_url if code == self.study.completion_code else self.study.early_exit_url

    def launch_warnings(self) -> list[str]:
        """Describe settings that would probably cost somebody their pay or their place. Include those of `super()`."""
        if self.study.recruited and not settings.HTTPS:
            return ["The link is not a public https address. Set DIPTYCH_PUBLIC_URL before you recruit."]
        return []

    @classmethod
    def can_sync(cls) -> bool:
        """Say whether the recruiter's API is set up. If it can be, supply the three methods below."""
        return False

    def submissions(self, recruiter_study: str) -> dict[str, Submission]:
        """Fetch the submissions of one study at the recruiter, by their ids. Raises RecruiterError."""
        raise NotImplementedError

    def submission(self, submission_id: str) -> Submission | None:
        """Fetch one submission, or None if the recruiter has no such id. Raises RecruiterError."""
        raise NotImplementedError

    def approve(self, submission_id: str) -> str:
        """Approve a submission and return its new state. A repeat must not pay twice. Raises RecruiterError."""
        raise NotImplementedError

    def total_cost(self, offer: Offer) -> Decimal:
        """Ask what the offer would cost, with fee and tax. Like the calls below, it raises RecruiterError."""
        raise NotImplementedError

    def create_draft(self, offer: Offer) -> str:
        """Create an unpublished study, and return its id."""
        raise NotImplementedError

    def update_draft(self, recruiter_study: str, offer: Offer, before: Offer | None) -> None:
        """`before` is what the draft was last sent, if that is known."""
        raise NotImplementedError

    def find_draft(self, key: str) -> str | None:
        """Find the id of a study whose label holds this key."""
        raise NotImplementedError

    def remote_study(self, recruiter_study: str) -> RemoteStudy | None:
        """Fetch a study, or None if there is no such one."""
        raise NotImplementedError

    def halt(self, recruiter_study: str, state: str, *, for_good: bool) -> str:
        """Pause or stop a study that is in this state, if it needs that, and return its new state."""
        raise NotImplementedError

    def study_page(self, recruiter_study: str) -> str:
        """Return the address at which the researcher sees a study. Calls no API."""
        raise NotImplementedError
