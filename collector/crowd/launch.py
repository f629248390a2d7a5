"""Settings that are allowed, but would probably cost somebody their pay or their place."""

from urllib.parse import urlsplit

from django.conf import settings

from collector.crowd import pay
from collector.models import Study


def launch_warnings(study: Study) -> list[str]:
    prolific, generic = study.recruiter == Study.Recruiter.PROLIFIC, study.recruiter == Study.Recruiter.GENERIC
    completion, early_exit = study.completion_url, study.early_exit_url
    ends_alike = early_exit == completion and "{code}" not in completion
    checks = [
        (generic and not completion, "No completion URL is set, so participants are shown only their code."),
        (
            generic and completion and "{id}" not in completion and not _is_connect(completion),
            "The completion URL has no {id}, so it does not tell the recruiter who finished. SONA needs it.",
        ),
        (
            generic and early_exit and (_is_connect(early_exit) or ends_alike),
            "The early exit URL would pay people who decline or find no place. Leave it empty.",
        ),
        (
            study.recruited and not settings.HTTPS,
            "The link is not a public https address. Set DIPTYCH_PUBLIC_URL before you recruit.",
        ),
        (
            prolific and not study.pay,
            "The pay is 0, so the ledger will show nothing owed. Enter the reward that you set at Prolific.",
        ),
        (
            prolific and study.currency not in pay.HOURLY,
            f"Prolific does not pay in {study.currency}. Read the amounts here in your study's currency there.",
        ),
        (
            prolific and not settings.PROLIFIC_TOKEN,
            "With no DIPTYCH_PROLIFIC_TOKEN, submissions are not checked, synced or approved from here.",
        ),
    ]
    return [] if study.state == Study.State.CLOSED else [text for applies, text in checks if applies]


def _is_connect(url: str) -> bool:
    """Connect knows who comes back without an id, and each of its redirects carries a payment."""
    return f".{urlsplit(url).hostname}".endswith(".cloudresearch.com")
