"""The filters of the review queue: one for each kind of flag, and one for answers without typing evidence."""

from django.db.models import Count, QuerySet

from collector.core.errors import InputError
from collector.crowd.study_rows import of_study
from collector.models import Assignment, Flag, Study

NO_EVIDENCE = "no-evidence"  # no flag: a script that runs no JavaScript looks like this, and so does such a browser
LABELS = {kind.value: str(kind.label) for kind in Flag.Kind} | {NO_EVIDENCE: "No evidence"}


def narrow(answers: QuerySet[Assignment], study: Study, flag: str | None) -> QuerySet[Assignment]:
    """Keep those of the answers that are the study's and, if a filter is given, match it."""
    if flag is None:
        return answers.filter(study=study)
    if flag not in LABELS:
        raise InputError(f"There is no such flag. Choose one of: {', '.join(LABELS)}.")
    if flag == NO_EVIDENCE:
        asked = study.visits.filter(agreed_to_typing_evidence=True)
        return answers.filter(visit__in=asked, typing__isnull=True, text_hash__isnull=False)
    return of_study(answers.filter(flags__kind=flag), study)


def count_each(answers: QuerySet[Assignment], study: Study) -> dict[str, int]:
    """Count the study's answers under each filter that matches any."""
    flagged = of_study(answers.filter(flags__kind__in=Flag.Kind.values), study)
    counts = dict(flagged.values_list("flags__kind").annotate(count=Count("*")))
    counts[NO_EVIDENCE] = narrow(answers, study, NO_EVIDENCE).count()
    return {flag: counts[flag] for flag in LABELS if counts.get(flag)}
