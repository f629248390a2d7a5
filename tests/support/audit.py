"""Rules that must hold whatever happened."""

from collections import Counter

from collector.annotations.tallies import in_dataset, padded
from collector.labels.setup import current_labels
from collector.models import Anchor, Assignment, Source, Study, Tally


def assert_consistent():
    held = Counter(Assignment.objects.filter(holds_place=True).values_list("anchor", flat=True))
    for anchor in Anchor.objects.select_related("study"):
        assert anchor.free_places + held[anchor.pk] == anchor.study.per_anchor
    for study in Study.objects.exclude(task_budget=None):
        assert study.budget_used == study.assignments.filter(holds_place=True).count()
    columns = ("painting", "language", "contrastive", "emotion")
    tallied = {tuple(key): count for *key, count in Tally.objects.values_list(*columns, "count")}
    assert tallied == dict(Counter(in_dataset().values_list(*columns)))
    size = len(current_labels())
    for source in Source.objects.filter(state="published", of_pictures=False):
        own = Counter(in_dataset().filter(source=source).values_list("contrastive", "emotion"))
        counts = [padded(each, size) for each in source.counts]
        assert counts == [[own[version, emotion] for emotion in range(size)] for version in (False, True)]
        assert source.rows == own.total()


def collected():
    """The collected part of the dataset, as pairs of painting id and text."""
    return list(in_dataset().filter(source=None).order_by("pk").values_list("painting", "utterance"))
