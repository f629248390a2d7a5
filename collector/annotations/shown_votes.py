"""A study shows each anchor's first impressions as they were when it opened, so those must stay."""

from collections import Counter

import numpy as np
from django.db.models import Q

from collector.annotations.tallies import padded
from collector.annotations.votes import Tallies, Voters, load_votes
from collector.core.errors import InputError
from collector.models import Assignment, Study


def refuse_if_shown(before: Tallies, after: Tallies) -> None:
    """Refuse a change that would remove votes that a running study shows. Call holding the lock on opening."""
    for study in Study.running_contrastive():
        ids, shown = _shown(study, len(before.labels))
        had, has = (tallies.votes(Voters.of(study)).first[ids] for tallies in (before, after))
        if lost := int((has < np.minimum(shown, had)).any(1).sum()):
            raise InputError(
                f"The study {study.slug} shows participants votes that this would remove, on {lost:,} of its "
                "paintings. Close the study first."
            )


def refuse_reopening_without_votes(study: Study) -> None:
    """Refuse if the votes shown have gone. Those that were withdrawn or excluded do not count as gone."""
    first = load_votes(voters=Voters.of(study)).first
    ids, shown = _shown(study, first.shape[1])
    gone = Q(dropped=True) | Q(status=Assignment.Status.WITHDRAWN)
    first_impressions = Assignment.objects.filter(gone, study__shows_neighbours=False)
    taken_back = Counter(first_impressions.values_list("anchor__painting", flat=True))
    missing = shown.sum(1) - first[ids].sum(1) - [taken_back[pk] for pk in ids.tolist()]
    if lost := int((missing > 0).sum()):
        raise InputError(
            f"This study shows votes that have since been removed, on {lost:,} of its paintings. Import them again, "
            "or create a new study."
        )


def _shown(study: Study, labels: int) -> tuple[np.ndarray, np.ndarray]:
    votes = dict(study.anchors.values_list("painting", "votes"))
    counts = np.array([padded(list(map(int, text.split(","))), labels) for text in votes.values()], int)
    return np.array(list(votes), int), counts.reshape(len(votes), labels)
