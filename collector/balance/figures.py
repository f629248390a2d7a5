"""The balance of the whole dataset, before contrastive collection and now."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from collector.annotations.votes import Voters
from collector.balance import measures
from collector.balance.snapshot import Balance, Snapshot
from collector.labels.label_set import LabelSet
from collector.labels.poles import is_biased, on_pole, scores

Figures = dict[str, Any]
BY_LANGUAGE = (
    "annotations",
    "annotated_paintings",
    "emotions",
    "positive",
    "negative",
    "biased_paintings",
    "neighbourhood_bias",
    "neighbourhood_entropy",
)


def dataset_figures(balance: Balance) -> Figures:
    votes, paintings, labels = balance.votes, balance.snapshot.paintings, balance.votes.labels
    before, now = (_per_painting(balance, counts) for counts in (votes.first, votes.combined))
    return {
        "paintings": int(paintings["has_picture"].sum()),
        "paintings_without_picture": now.filter(~pl.col("has_picture") & (pl.col("votes") > 0)).height,
        **now.select(_summary()).row(0, named=True),
        **distribution(votes.combined, labels),
        "first_impressions": before.select(_summary()).row(0, named=True) | distribution(votes.first, labels),
        "contrastive": distribution(votes.contrastive, labels),
        "styles": _by_group(before, now, paintings.select("id", name="art_style")),
        "tags": _by_group(before, now, balance.snapshot.tags),
    }


def language_figures(snapshot: Snapshot, language: str) -> Figures:
    """The dataset's figures from the votes in one language."""
    return dataset_figures(Balance(snapshot, snapshot.tallies.votes(Voters.speaking(language))))


def figures_by_language(snapshot: Snapshot, pooled: Figures, known: Mapping[str, Figures] = {}) -> dict[str, Figures]:
    """The figures of each language that has votes, the largest first. Those that are `known` are not worked out."""
    languages = snapshot.tallies.languages
    if len(languages) == 1:
        return {languages[0]: pooled}
    return {language: known.get(language) or language_figures(snapshot, language) for language in languages}


def with_languages(figures: Figures, by_language: Mapping[str, Figures]) -> Figures:
    """Add each language's main figures, now and from first impressions alone."""

    def main(each: Figures) -> Figures:
        return {name: each[name] for name in BY_LANGUAGE}

    split = {
        tag: main(each) | {"first_impressions": main(each["first_impressions"])} for tag, each in by_language.items()
    }
    return figures | {"languages": split}


def distribution(counts: np.ndarray, labels: LabelSet) -> Figures:
    totals = counts.sum(0)
    size = int(totals.sum())
    return {
        "annotations": size,
        "emotions": {label.key: int(totals[label.number]) for label in labels},
        "positive": float(on_pole(totals, labels.poles, 1) / max(size, 1)),
        "negative": float(on_pole(totals, labels.poles, -1) / max(size, 1)),
    }


def _by_group(before: pl.DataFrame, now: pl.DataFrame, members: pl.DataFrame) -> list[dict[str, Any]]:
    then, today = (
        frame.join(members, on="id")
        .group_by("name")
        .agg(_summary())
        .sort("name")
        .rows_by_key("name", named=True, unique=True)
        for frame in (before, now)
    )
    return [
        {"name": name, "before": then[name], "now": each} for name, each in today.items() if each["annotated_paintings"]
    ]


def _per_painting(balance: Balance, counts: np.ndarray) -> pl.DataFrame:
    paintings, score = balance.snapshot.paintings, scores(counts, balance.poles)
    columns = {
        "votes": counts.sum(1),
        "positive": on_pole(counts, balance.poles, 1),
        "negative": on_pole(counts, balance.poles, -1),
        "biased": is_biased(score),
        "takes_part": balance.takes_part,
        "bias": measures.local_bias(balance.averaging, score),
        "entropy": measures.local_entropy(balance.averaging, counts),
    }
    ids = paintings["id"].to_numpy()
    return paintings.with_columns(pl.Series(name, values[ids]) for name, values in columns.items())


def _summary() -> list[pl.Expr]:
    votes = pl.col("votes").sum().clip(1)
    return [
        (pl.col("votes") > 0).sum().alias("annotated_paintings"),
        pl.col("biased").sum().alias("biased_paintings"),
        pl.col("positive").sum() / votes,
        pl.col("negative").sum() / votes,
        # Rounded, because the order of a parallel sum would otherwise show in a release's last digits.
        pl.col("bias").filter("takes_part").mean().round(10).alias("neighbourhood_bias"),
        pl.col("entropy").filter("takes_part").mean().round(10).alias("neighbourhood_entropy"),
    ]
