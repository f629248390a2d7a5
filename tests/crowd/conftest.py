from urllib.parse import urlencode

import pytest

from tests.support.prolific import STUDY


@pytest.fixture
def paid_study(gallery, make_study):
    return make_study(
        recruiter="prolific",
        recruiter_study_id=STUDY,
        pay="1.10",
        tasks_per_visit=3,
        per_anchor=50,
        completion_code="DONE",
    )


@pytest.fixture
def recruit(paid_study, prolific, person):
    """A Prolific participant who has opened their link."""

    def make(**submission):
        someone = person()
        someone.parameters = prolific.add(**submission)
        someone.link = f"{paid_study.link}?{urlencode(someone.parameters)}"
        someone.remote = prolific.submissions[someone.parameters["SESSION_ID"]]
        someone.open(someone.link)
        return someone

    return make


@pytest.fixture
def finished(recruit, paid_study):
    def make():
        someone = recruit()
        someone.join(someone.link)
        someone.finish()
        someone.remote["status"] = "AWAITING REVIEW"
        someone.visit = paid_study.visits.get(submission_id=someone.parameters["SESSION_ID"])
        return someone

    return make
