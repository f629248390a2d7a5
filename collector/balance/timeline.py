"""How the emotions moved over time, rebuilt from when imports and answers arrived."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from collector.annotations.tallies import padded
from collector.models import Source, Study

MOST_POINTS = 200


def timeline(studies: Iterable[tuple[Study, list[list[int]]]], labels: int) -> dict[str, Any]:
    """Running totals of each label. Each study comes with rows of a time and its counts."""
    events = [
        (int(source.created_at.timestamp()), contrastive, padded(counts, labels))
        for source in Source.objects.filter(state=Source.State.PUBLISHED)
        for contrastive, counts in enumerate(source.counts)
    ]
    events += [(time, int(study.shows_neighbours), counts) for study, rows in studies for time, *counts in rows]
    times, slots = np.unique([time for time, *_ in events], return_inverse=True)
    added = np.zeros((len(times), 2, labels), int)
    for slot, (_, contrastive, counts) in zip(slots, events, strict=True):
        added[slot, contrastive] += counts
    kept = np.unique(np.linspace(0, len(times) - 1, min(len(times), MOST_POINTS)).round().astype(int))
    totals = added.cumsum(0)[kept]
    return {"times": times[kept].tolist(), "first": totals[:, 0].tolist(), "contrastive": totals[:, 1].tolist()}
