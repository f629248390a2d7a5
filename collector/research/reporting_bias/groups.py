"""The groups of answers that the reporting-bias analysis compares. Imports no torch."""

from typing import NamedTuple

import polars as pl


class Group(NamedTuple):
    key: str  # in the stored findings
    title: str
    rows: pl.Expr  # of a frame with the columns `pole` and `contrastive`


class Contrast(NamedTuple):
    key: str
    title: str
    groups: tuple[Group, Group]


ALL = Group("all", "All answers", pl.lit(True))
POSITIVE = Group("positive", "Positive answers", pl.col("pole") > 0)
NEGATIVE = Group("negative", "Negative answers", pl.col("pole") < 0)
FIRST_IMPRESSIONS = Group("first_impressions", "First impressions", ~pl.col("contrastive"))
CONTRASTIVE = Group("contrastive", "Contrastive answers", pl.col("contrastive"))

BY_SIGN = Contrast("sign", "Mentioned when present, by sign", (POSITIVE, NEGATIVE))
BY_KIND = Contrast("kind", "What contrastive collection brought out", (FIRST_IMPRESSIONS, CONTRASTIVE))
CONTRASTS = (BY_SIGN, BY_KIND)
GROUPS = (ALL, *(group for contrast in CONTRASTS for group in contrast.groups))
