"""Recruiters: the services that send participants to a study and take them back.

To add one, subclass `base.Recruiter`, add its name to `Study.Recruiter`, and list it in `registry.RECRUITERS`.
"""

from collector.crowd.recruiters.arrival import confirm, identity, names_somebody, read_entry, recognise, visit_for
from collector.crowd.recruiters.base import UNPUBLISHED, Recruiter, RecruiterError, Submission
from collector.crowd.recruiters.entries import Entry, Reason, TurnedAway, anonymous_entry, sitting_hash
from collector.crowd.recruiters.links import participant_link, return_url, study_path
from collector.crowd.recruiters.offers import Offer, RemoteStudy
from collector.crowd.recruiters.registry import RECRUITERS, recruiter_for
from collector.crowd.recruiters.study_ids import admits, check_study_id, ids_that_came

__all__ = [
    "RECRUITERS",
    "UNPUBLISHED",
    "Entry",
    "Offer",
    "Reason",
    "Recruiter",
    "RecruiterError",
    "RemoteStudy",
    "Submission",
    "TurnedAway",
    "admits",
    "anonymous_entry",
    "check_study_id",
    "confirm",
    "identity",
    "ids_that_came",
    "names_somebody",
    "participant_link",
    "read_entry",
    "recognise",
    "recruiter_for",
    "return_url",
    "sitting_hash",
    "study_path",
    "visit_for",
]
