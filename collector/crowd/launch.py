"""Warns of settings that are allowed, but would probably cost somebody their pay or their place."""

from collector.collecting.language_notes import language_warnings
from collector.crowd.recruiters import recruiter_for
from collector.models import Study


def launch_warnings(study: Study) -> list[str]:
    return [] if study.state == Study.State.CLOSED else recruiter_for(study).launch_warnings()


def study_warnings(study: Study) -> list[str]:
    return launch_warnings(study) + language_warnings(study)
