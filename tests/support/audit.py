"""Rules that must hold whatever happened."""

from collections import Counter

from collector.annotations.tallies import in_dataset
from collector.emotions import COLUMNS
from collector.models import Anchor, Assignment, Source, Study, Tally


def assert_consistent():
    held = Counter(Assignment.objects.filter(holds_place=True).values_list("anchor", flat=True))
    for anchor in Anchor.objects.select_related("study"):
        assert anchor.free_places + held[anchor.pk] == anchor.study.per_anchor
    for study in Study.objects.exclude(task_budget=None):
        assert study.budget_used == study.assignments.filter(holds_place=True).count()
    counted = Counter(in_dataset().values_list("painting", "contrastive", "emotion"))
    tallied = {
        (painting, contrastive, emotion): count
        for painting, contrastive, *counts in Tally.objects.values_list("painting", "contrastive", *COLUMNS)
        for emotion, count in enumerate(counts)
        if count
    }
    assert tallied == dict(counted)
    for source in Source.objects.filter(state="published", of_pictures=False):
        own = Counter(in_dataset().filter(source=source).values_list("contrastive", "emotion"))
        assert source.counts == [[own[version, emotion] for emotion in range(9)] for version in (False, True)]
        assert source.rows == own.total()


def collected():
    """The collected part of the dataset, as pairs of painting id and text."""
    return list(in_dataset().filter(source=None).order_by("pk").values_list("painting", "utterance"))
