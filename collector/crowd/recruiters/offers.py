"""What a recruiter is told of a study, in no recruiter's terms."""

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
