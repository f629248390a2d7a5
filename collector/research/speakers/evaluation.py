"""Scores speakers on a named set, every one against the same references."""

from typing import Any

import polars as pl

from collector.core.database import writing
from collector.core.errors import InputError
from collector.core.progress import Progress, silent
from collector.labels.setup import current_labels
from collector.models import Comparison, Evaluation, Speaker
from collector.research.speakers import definitions, scoring
from collector.research.speakers.baselines import score_baselines, shuffled_items
from collector.research.speakers.captioning import caption
from collector.research.speakers.corpus import FEWEST_TEST_PAINTINGS, load_set
from collector.research.speakers.training import train

SAMPLES = 8


def references(speaker: Speaker, test_set: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Group the test captions by painting, with its commonest emotion, and by painting and emotion."""
    definitions.check_scoring(speaker, test_set)
    rows = load_set(speaker.release, test_set, speaker.language)
    whole = rows.group_by("painting", maintain_order=True).agg(pl.col("emotion").mode().min(), "text")
    return whole, rows.group_by("painting", "emotion", maintain_order=True).agg("text")


def evaluate(speaker: Speaker, test_set: str, *, progress: Progress = silent) -> tuple[Evaluation, scoring.Samples]:
    whole, by_emotion = references(speaker, test_set)
    asked = [*by_emotion.select("painting", "emotion").rows(), *shuffled_items(whole)]
    captions = caption(speaker, asked, progress)
    said, shuffled = (
        by_emotion.with_columns(caption=pl.Series(captions[: by_emotion.height])),
        captions[by_emotion.height :],
    )
    whole = whole.join(said.drop("text"), on=["painting", "emotion"], maintain_order="left")
    # A list and not a dictionary, since a label may be called "overall".
    groups = [("overall", whole), *((label.key, said.filter(emotion=label.number)) for label in current_labels())]
    groups = [(name, rows) for name, rows in groups if rows.height >= FEWEST_TEST_PAINTINGS]
    samples: list[scoring.Samples] = []
    for _, rows in groups:
        progress("Scoring", len(samples), len(groups))
        samples.append(scoring.resampled_scores(rows["caption"].to_list(), rows["text"].to_list()))
    progress("Scoring the baselines", 0, 1)
    baselines, fixed_sentences = score_baselines(speaker, whole, samples[0], shuffled)
    figures = {
        "baselines": baselines,
        "fixed_sentences": fixed_sentences,
        "scores": [
            {"group": name, "paintings": rows.height, "metrics": scoring.with_intervals(each)}
            for (name, rows), each in zip(groups, samples, strict=True)
        ],
        "samples": whole.gather_every(max(1, whole.height // SAMPLES))
        .head(SAMPLES)
        .select("painting", "emotion", "caption")
        .rows(),
    }
    with writing():
        if definitions.speaker_by_id(speaker.pk).release.retracted_at:  # either may have gone meanwhile
            raise InputError(f"{speaker.release} has been retracted.")
        evaluation, _ = Evaluation.objects.update_or_create(speaker=speaker, test_set=test_set, defaults=figures)
    return evaluation, samples[0]


def train_and_evaluate(*, speaker_id: int, test_set: str, progress: Progress = silent) -> None:
    evaluate(train(speaker_id, progress=progress), test_set, progress=progress)


def compare(*, comparison_id: int, progress: Progress = silent) -> Comparison:
    """Train both speakers on as many captions as the smaller set has, and score their difference."""
    comparison = Comparison.objects.get(pk=comparison_id)
    pair = [comparison.combined, comparison.old_large]
    size = min(load_set(each.release, each.training_set, each.language).height for each in pair)
    with writing():
        Speaker.objects.filter(pk__in=[each.pk for each in pair], most_captions=None).update(most_captions=size or None)
    results: list[Any] = [
        evaluate(train(each.pk, progress=progress), comparison.test_set, progress=progress)[1] for each in pair
    ]
    with writing():
        differences = scoring.with_intervals(scoring.difference(*results))
        if not Comparison.objects.filter(pk=comparison_id).update(differences=differences):
            raise InputError("One of the two speakers has been deleted.")
        return Comparison.objects.get(pk=comparison_id)


def compare_requested(**options: Any) -> None:
    """Run a comparison as a job, whose result must be JSON."""
    compare(**options)
