"""The balance of the whole dataset, before contrastive collection and now."""

from typing import Any

import numpy as np
import polars as pl

from collector.annotations.votes import is_biased, scores
from collector.balance import measures
from collector.balance.snapshot import Landscape
from collector.emotions import NEGATIVE, POSITIVE


def dataset_figures(landscape: Landscape) -> dict[str, Any]:
    votes, paintings = landscape.votes, landscape.paintings
    combined = votes.combined
    before, now = (_per_painting(landscape, counts) for counts in (votes.first, combined))
    overall = now.select(_summary()).row(0, named=True)
    return {
        "paintings": int(paintings["has_picture"].sum()),
        "paintings_without_picture": now.filter(~pl.col("has_picture") & (pl.col("votes") > 0)).height,
        **overall,
        **measures.distribution(combined.sum(0)),
        "first_impressions": before.select(_summary()).row(0, named=True) | measures.distribution(votes.first.sum(0)),
        "contrastive": measures.distribution(votes.contrastive.sum(0)),
        "styles": _by_group(before, now, paintings.select("id", name="art_style")),
        "tags": _by_group(before, now, landscape.tags),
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


def _per_painting(landscape: Landscape, counts: np.ndarray) -> pl.DataFrame:
    columns = {
        "votes": counts.sum(1),
        "positive": counts[:, POSITIVE].sum(1),
        "negative": counts[:, NEGATIVE].sum(1),
        "biased": is_biased(counts),
        "takes_part": landscape.takes_part,
        "bias": measures.local_bias(landscape.averaging, scores(counts)),
        "entropy": measures.local_entropy(landscape.averaging, counts),
    }
    ids = landscape.paintings["id"].to_numpy()
    return landscape.paintings.with_columns(pl.Series(name, values[ids]) for name, values in columns.items())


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
