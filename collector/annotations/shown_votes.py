"""A study shows each anchor's first impressions as they were when it opened, so those must stay."""

from collections import Counter

import numpy as np
from django.db.models import Q

from collector.annotations.votes import load_votes
from collector.core.errors import InputError
from collector.models import Assignment, Study


def refuse_if_shown(before: np.ndarray, after: np.ndarray) -> None:
    """Given the first impressions before and after a change. Call holding the lock on opening."""
    for study in Study.running_contrastive():
        ids, shown = _shown(study)
        if lost := int((after[ids] < np.minimum(shown, before[ids])).any(1).sum()):
            raise InputError(
                f"The study {study.slug} shows participants votes that this would remove, on {lost:,} of its "
                "paintings. Close the study first."
            )


def refuse_reopening_without_votes(study: Study) -> None:
    """Collected votes that were withdrawn or excluded do not count as missing: any study goes on without those."""
    ids, shown = _shown(study)
    gone = Q(dropped=True) | Q(status=Assignment.Status.WITHDRAWN)
    first_impressions = Assignment.objects.filter(gone, study__kind=Study.Kind.FIRST_IMPRESSION)
    taken_back = Counter(first_impressions.values_list("anchor__painting", flat=True))
    missing = shown.sum(1) - load_votes().first[ids].sum(1) - [taken_back[pk] for pk in ids.tolist()]
    if lost := int((missing > 0).sum()):
        raise InputError(
            f"This study shows votes that have since been removed, on {lost:,} of its paintings. Import them again, "
            "or create a new study."
        )


def _shown(study: Study) -> tuple[np.ndarray, np.ndarray]:
    votes = dict(study.anchors.values_list("painting", "votes"))
    counts = np.array([text.split(",") for text in votes.values()], int)
    return np.array(list(votes), int), counts.reshape(len(votes), 9)
