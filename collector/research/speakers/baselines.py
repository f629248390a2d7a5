"""The three baselines that a speaker's scores are compared with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from collector.labels.label_set import LabelSet
from collector.labels.setup import current_labels
from collector.models import Speaker
from collector.research.speakers import scoring
from collector.research.speakers.captioning import Item
from collector.research.speakers.corpus import FEWEST_TEST_PAINTINGS
from collector.research.speakers.fixed_sentence import best_sentence
from collector.research.speakers.training import training_rows

MOST_PAINTINGS_TO_CHOOSE_BY = 3000
ANY_EMOTION = "any"


def shuffled_items(whole: pl.DataFrame) -> list[Item]:
    """Pair each painting's emotion with the picture of another."""
    order = np.random.default_rng(0).permutation(whole.height)
    other = np.empty_like(order)
    other[order] = np.roll(order, 1)
    return list(zip(whole["painting"].gather(other), whole["emotion"], strict=True))


def score_baselines(
    speaker: Speaker, whole: pl.DataFrame, own: scoring.Samples, shuffled: Sequence[str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Score the baselines, and return them with the fixed sentences.

    `whole` has each test painting's `emotion`, its references as `text`, and the speaker's `caption`.
    """
    labels = current_labels()
    references, sentences = whole["text"].to_list(), _fixed_sentences(speaker, whole, labels)
    keys = labels.keys if speaker.with_emotion else [ANY_EMOTION] * len(labels)
    fixed = [sentences[keys[emotion]] for emotion in whole["emotion"]]
    return {
        "fixed_sentence": _beside(own, scoring.resampled_scores(fixed, references), whole.height),
        "shuffled_pictures": _beside(own, scoring.resampled_scores(shuffled, references), whole.height),
        "human": _human(whole.filter(pl.col("text").list.len() > 1)),
    }, sentences


def _beside(own: scoring.Samples, baseline: scoring.Samples, paintings: int) -> dict[str, Any]:
    return {
        "paintings": paintings,
        "metrics": scoring.with_intervals(baseline),
        "speaker_lead": scoring.with_intervals(scoring.difference(own, baseline)),
    }


def _fixed_sentences(speaker: Speaker, whole: pl.DataFrame, labels: LabelSet) -> dict[str, str]:
    """Choose the best fixed sentence on the training set, or one for each emotion if the speaker takes that."""
    rows = training_rows(speaker)

    def best(pool: pl.DataFrame, said: pl.Series) -> str:
        by_painting = pool.group_by("painting", maintain_order=True).agg("text")["text"]
        references = by_painting.shuffle(seed=0).head(MOST_PAINTINGS_TO_CHOOSE_BY).to_list()
        return best_sentence([*said, *(text for own in references for text in own)], references)

    if not speaker.with_emotion:
        return {ANY_EMOTION: best(rows, whole["caption"])}
    return {
        labels.keys[emotion]: best(
            rows.filter(emotion=emotion) if emotion in rows["emotion"] else rows,
            whole.filter(emotion=emotion)["caption"],
        )
        for emotion in whole["emotion"].unique().sort()
    }


def _human(rows: pl.DataFrame) -> dict[str, Any] | None:
    """Score one person's caption against the others'. For its lead, the speaker gets those fewer references too."""
    if rows.height < FEWEST_TEST_PAINTINGS:
        return None
    rng, others = np.random.default_rng(0), rows["text"].to_list()
    held_out = [own.pop(rng.integers(len(own))) for own in others]
    speaker, human = (scoring.resampled_scores(said, others) for said in (rows["caption"].to_list(), held_out))
    return _beside(speaker, human, rows.height)
