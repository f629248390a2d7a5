"""What a recruiter is told of a study, and what it tells, in no recruiter's terms."""

from dataclasses import dataclass
from typing import TypedDict


class Offer(TypedDict):
    label: str  # for the researcher alone; it ends in a key by which the draft can be found again
    title: str
    description: str  # HTML
    content_notice: str
    link: str
    places: int
    minutes: int
    reward: str  # for one visit, such as "1.50"
    completion_code: str
    declined_code: str
    failed_check_code: str
    signed_links: bool
    project: str
    # Not sent, but the reward, the minutes and the places rest on them.
    currency: str
    tasks_per_visit: int
    task_budget: int | None


@dataclass
class RemoteStudy:
    state: str  # under Prolific's names
    link: str  # where it sends people
    reward: str  # as in an offer; empty if the recruiter did not say
    codes: list[str]
