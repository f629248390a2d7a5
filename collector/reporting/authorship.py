"""Counts a study's answers by their typing evidence, flags and review."""

from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from collector.core.database import snapshot
from collector.models import Assignment, Flag, Study, Visit

Review = Assignment.Review
EXPLAINED = Q(text_hash__isnull=False)
RETURNED = Q(visit__remote_state="RETURNED", visit__keep_if_returned=False)
TRIAL = Q(visit__trial=Visit.Trial.HELD)


@dataclass(frozen=True)
class Authorship:
    """Every number but `people` counts answers, excluded ones too."""

    typing_evidence: bool  # the study's setting now; each visit keeps what it agreed to
    people: int
    answers: int
    explained: int
    asked_own_words: int  # of the explained
    # These three add up to the explained.
    with_evidence: int
    not_agreed: int
    nothing_sent: int
    pasting_known: int  # of the explained; a page reports this share with or without the rest
    awaiting_screening: int
    flagged: int
    flagged_for_authorship: int
    flagged_for_authorship_and_excluded: int
    flags: dict[str, int]  # each flag of authorship
    reviewed: int
    excluded: int
    repeated: int  # out of the dataset because their author had annotated the painting before


def reported_answers(study: Study) -> QuerySet[Assignment]:
    """The study's answers, but for those of trials and returns. A withdrawn one is no longer an answer."""
    return study.assignments.filter(~RETURNED, ~TRIAL, status__in=Assignment.ANSWERS)


def count_authorship(study: Study) -> Authorship:
    """Count afresh. Screening and accepting move no revision, so stored counts could not tell that they are old."""
    answers, excluded = reported_answers(study), Q(review=Review.EXCLUDED)
    without_evidence = EXPLAINED & Q(typing__isnull=True)
    with snapshot():
        counts = answers.aggregate(
            people=Count("participant", distinct=True),
            answers=Count("pk"),
            explained=Count("pk", filter=EXPLAINED),
            asked_own_words=Count("pk", filter=EXPLAINED & _asked_own_words(study)),
            with_evidence=Count("pk", filter=EXPLAINED & Q(typing__isnull=False)),
            not_agreed=Count("pk", filter=without_evidence & Q(visit__agreed_to_typing_evidence=False)),
            nothing_sent=Count("pk", filter=without_evidence & Q(visit__agreed_to_typing_evidence=True)),
            pasting_known=Count("pk", filter=Q(pasted__isnull=False) | Q(typing__isnull=False)),
            awaiting_screening=Count("pk", filter=Q(screened=False)),
            reviewed=Count("pk", filter=~Q(review=Review.UNREVIEWED)),
            excluded=Count("pk", filter=excluded),
            repeated=Count("pk", filter=Q(dropped=True) & ~excluded),
        )
        of_authorship = Q(flags__kind__in=Flag.OF_AUTHORSHIP)
        flagged = answers.filter(flags__isnull=False).aggregate(
            flagged=Count("pk", distinct=True),
            flagged_for_authorship=Count("pk", distinct=True, filter=of_authorship),
            flagged_for_authorship_and_excluded=Count("pk", distinct=True, filter=of_authorship & excluded),
            **{kind.name: Count("pk", filter=Q(flags__kind=kind)) for kind in Flag.OF_AUTHORSHIP},
        )
    by_kind = {str(kind): flagged.pop(kind.name) for kind in Flag.OF_AUTHORSHIP}
    return Authorship(typing_evidence=study.typing_evidence, flags=by_kind, **counts, **flagged)


def _asked_own_words(study: Study) -> Q:
    """Match the answers of visits whose texts, in their language, asked for the person's own words."""
    asked = Q(pk__in=[])
    for version, by_language in study.text_versions.values_list("pk", "texts"):
        languages = [language for language, texts in by_language.items() if "own_words" in texts]
        asked |= Q(visit__text_version=version, visit__language__in=languages)
    return asked
