"""Warns of what would probably cost somebody their pay or their place."""

from collector.collecting.language_notes import language_warnings
from collector.crowd.prices import pay_warnings
from collector.crowd.recruiters import recruiter_for
from collector.crowd.recruiting_warnings import recruiting_warnings
from collector.models import Study


def launch_warnings(study: Study) -> list[str]:
    return [] if study.state == Study.State.CLOSED else recruiter_for(study).launch_warnings() + pay_warnings(study)


def study_warnings(study: Study) -> list[str]:
    return recruiting_warnings(study) + launch_warnings(study) + language_warnings(study)
