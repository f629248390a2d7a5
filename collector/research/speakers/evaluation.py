"""Scores speakers on a named set, every one against the same references."""

from typing import Any

import polars as pl

from collector.database import writing
from collector.emotions import Emotion
from collector.errors import InputError
from collector.models import Comparison, Evaluation, Speaker
from collector.progress import Progress, silent
from collector.research.extras import require_extra
from collector.research.speakers import scoring
from collector.research.speakers.captioning import caption
from collector.research.speakers.corpus import load_set
from collector.research.speakers.training import train

FEWEST_PAINTINGS = 5
SAMPLES = 8


def references(speaker: Speaker, test_set: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each painting with its commonest emotion and all its captions; and each painting and emotion with those of it."""
    require_extra("pycocoevalcap", "Scoring captions")
    rows = load_set(speaker.release, test_set, speaker.language)
    whole = rows.group_by("painting", maintain_order=True).agg(pl.col("emotion").mode().min(), "text")
    if whole.height < FEWEST_PAINTINGS:
        raise InputError(
            f"Scoring needs {FEWEST_PAINTINGS} paintings whose picture is here; the set {test_set} has {whole.height}."
        )
    return whole, rows.group_by("painting", "emotion", maintain_order=True).agg("text")


def evaluate(speaker: Speaker, test_set: str, *, progress: Progress = silent) -> tuple[Evaluation, scoring.Samples]:
    whole, by_emotion = references(speaker, test_set)
    said = by_emotion.with_columns(
        caption=pl.Series(caption(speaker, by_emotion.select("painting", "emotion").rows(), progress))
    )
    whole = whole.join(said.drop("text"), on=["painting", "emotion"], maintain_order="left")
    groups = {"overall": whole} | {emotion.label: said.filter(emotion=int(emotion)) for emotion in Emotion}
    groups = {name: rows for name, rows in groups.items() if rows.height >= FEWEST_PAINTINGS}
    samples: dict[str, scoring.Samples] = {}
    for name, rows in groups.items():
        progress("Scoring", len(samples), len(groups))
        samples[name] = scoring.resampled_scores(rows["caption"].to_list(), rows["text"].to_list())
    figures = {
        "scores": [
            {"group": name, "paintings": groups[name].height, "metrics": scoring.with_intervals(each)}
            for name, each in samples.items()
        ],
        "samples": whole.gather_every(max(1, whole.height // SAMPLES))
        .head(SAMPLES)
        .select("painting", "emotion", "caption")
        .rows(),
    }
    with writing():
        evaluation, _ = Evaluation.objects.update_or_create(speaker=speaker, test_set=test_set, defaults=figures)
    return evaluation, samples["overall"]


def train_and_evaluate(*, speaker_id: int, test_set: str, progress: Progress = silent) -> None:
    evaluate(train(speaker_id, progress=progress), test_set, progress=progress)


def compare(*, comparison_id: int, progress: Progress = silent) -> Comparison:
    """Trains both speakers on as many captions as the smaller set has."""
    comparison = Comparison.objects.get(pk=comparison_id)
    pair = [comparison.combined, comparison.old_large]
    references(pair[0], comparison.test_set)  # before the training that it would waste
    size = min(load_set(each.release, each.training_set, each.language).height for each in pair)
    with writing():
        Speaker.objects.filter(pk__in=[each.pk for each in pair], most_captions=None).update(most_captions=size or None)
    results: list[Any] = [
        evaluate(train(each.pk, progress=progress), comparison.test_set, progress=progress)[1] for each in pair
    ]
    comparison.differences = scoring.with_intervals(scoring.difference(*results))
    with writing():
        comparison.save(update_fields=["differences"])
    return Comparison.objects.get(pk=comparison_id)
