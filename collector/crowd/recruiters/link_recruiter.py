"""The plain link, which anybody may open."""

from collections.abc import Mapping, Sequence

from collector.crowd.recruiters.base import Recruiter
from collector.crowd.recruiters.entries import Entry, Reason, TurnedAway


class LinkRecruiter(Recruiter):
    """Its link holds no ids, so its entries come from `anonymous_entry`."""

    def link_parameters(self) -> Sequence[str]:
        return []

    def read_link(self, parameters: Mapping[str, str]) -> Entry:
        raise TurnedAway(Reason.BAD_LINK)
