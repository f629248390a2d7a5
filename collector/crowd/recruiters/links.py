"""The addresses by which participants come to a study and go back to their recruiter."""

from urllib.parse import quote

from collector.collecting.links import base_url
from collector.crowd.recruiters.registry import recruiter_for
from collector.models import Study


def study_path(study: Study) -> str:
    return f"/s/{study.token}/"


def participant_link(study: Study) -> str:
    link, query = base_url() + study_path(study), recruiter_for(study).link_query()
    return f"{link}?{query}" if query else link


def return_url(study: Study, code: str, person: str) -> str:
    """Return the address for somebody who leaves with this code, or "" if there is none."""
    template = recruiter_for(study).return_template(code)
    if "{id}" in template and not person:
        return ""
    return template.replace("{code}", quote(code, safe="")).replace("{id}", quote(person, safe=""))
