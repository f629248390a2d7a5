"""Any recruiter that puts a person's id in the link and takes them back at a URL, such as Connect and SONA."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from collector.crowd.recruiters.base import Recruiter
from collector.crowd.recruiters.entries import Entry, id_in


class GenericRecruiter(Recruiter):
    def link_parameters(self) -> Sequence[str]:
        return [self.study.id_parameter]

    def read_link(self, parameters: Mapping[str, str]) -> Entry:
        person = id_in(parameters, self.study.id_parameter)
        recruiter_study = id_in(parameters, self.study.study_parameter) if self.study.study_parameter else ""
        return Entry(person=person, sitting=person, recruiter_study=recruiter_study)

    def id_namespace(self) -> str:
        # Two generic recruiters may well give out the same numbers.
        return self.study.id_parameter

    def launch_warnings(self) -> list[str]:
        completion, early_exit = self.study.completion_url, self.study.early_exit_url
        warnings = []
        if not completion:
            warnings.append("No completion URL is set, so participants are shown only their code.")
        elif "{id}" not in completion and not _is_connect(completion):
            warnings.append(
                "The completion URL has no {id}, so it does not tell the recruiter who finished. SONA needs it."
            )
        ends_alike = early_exit == completion and "{code}" not in completion
        if early_exit and (_is_connect(early_exit) or ends_alike):
            warnings.append("The early exit URL would pay people who decline or find no place. Leave it empty.")
        return warnings + super().launch_warnings()


def _is_connect(url: str) -> bool:
    """Whether the URL is CloudResearch Connect's, which needs no id and pays at each of its redirects."""
    return f".{urlsplit(url).hostname}".endswith(".cloudresearch.com")
