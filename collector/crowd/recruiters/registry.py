"""Maps each value of `Study.recruiter` to its class."""

from collector.crowd.recruiters.base import Recruiter
from collector.crowd.recruiters.generic_recruiter import GenericRecruiter
from collector.crowd.recruiters.link_recruiter import LinkRecruiter
from collector.crowd.recruiters.prolific_recruiter import ProlificRecruiter
from collector.models import Study

RECRUITERS: dict[str, type[Recruiter]] = {
    Study.Recruiter.LINK: LinkRecruiter,
    Study.Recruiter.PROLIFIC: ProlificRecruiter,
    Study.Recruiter.GENERIC: GenericRecruiter,
}


def recruiter_for(study: Study) -> Recruiter:
    return RECRUITERS[study.recruiter](study)
