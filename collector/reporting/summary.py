"""All that is reported of a study, as its page, the manifest, the API and the command give it."""

from dataclasses import asdict
from typing import Any

from collector.models import Study
from collector.reporting.authorship import count_authorship
from collector.reporting.paragraph import paragraph
from collector.reporting.stored import stored_comparison


def summarise(study: Study) -> dict[str, Any]:
    return summarise_authorship(study) | {"comparison": stored_comparison(study)}


def summarise_authorship(study: Study) -> dict[str, Any]:
    counts = count_authorship(study)
    return {"authorship": asdict(counts), "paragraph": paragraph(counts)}
