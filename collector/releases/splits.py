"""Assigns the splits and the named sets. Nothing depends on a seed or on the order of names."""

import hashlib

import numpy as np
import polars as pl

from collector.releases.sets import SETS

# Where a group's members disagree, the split that is latest here wins, so that nothing held out is trained on.
SPLITS = ("train", "val", "test", "test_40")
SET_ASIDE_FROM = 41


def lots(names: pl.Series, purpose: str) -> pl.Series:
    """A fixed, evenly spread 64-bit number for each name."""
    person, encoded = purpose.encode(), names.cast(pl.Binary).to_list()
    digests = [hashlib.blake2b(name, digest_size=8, person=person).digest() for name in encoded]
    return pl.Series(np.frombuffer(b"".join(digests), "<u8"))


def with_lots(paintings: pl.DataFrame) -> pl.DataFrame:
    """Add the lots by which the splits and sets are drawn, from `key` and `group`."""
    return paintings.with_columns(
        split_lot=lots(paintings["group"], "split"),
        painting_lot=lots(paintings["key"], "sample"),
        group_lot=lots(paintings["group"], "half"),
    )


def assign_splits(paintings: pl.DataFrame) -> pl.DataFrame:
    """Add `split`, from `group`, its lot, `first_impressions`, and the lists `released` (earlier) and `imported`."""
    order = pl.Enum(SPLITS)
    lot = pl.col("split_lot") / 2.0**64
    drawn = pl.when(lot < 0.85).then(pl.lit("train")).when(lot < 0.9).then(pl.lit("val")).otherwise(pl.lit("test"))
    in_order = [
        *(pl.col(name).cast(pl.List(order)).list.sort().list.last() for name in ("released", "imported")),
        pl.when(pl.col("first_impressions") >= SET_ASIDE_FROM).then(pl.lit("test_40")).cast(order),
        drawn.cast(order),
    ]
    ranked = paintings.with_columns(rule.to_physical().alias(f"rule{n}") for n, rule in enumerate(in_order))
    rank = pl.coalesce(pl.col(f"rule{n}").max().over("group") for n in range(len(in_order)))
    return paintings.with_columns(split=pl.Series(SPLITS).gather(ranked.select(rank).to_series()))


def named_sets(rows: pl.DataFrame) -> pl.DataFrame:
    """One true-or-false column for each set. Samples are drawn within each language."""
    rows = rows.select(
        "painting_lot", "group_lot", "contrastive", "split", "has_text", pl.col("language").cast(pl.Categorical)
    )
    ordinal = rows.select(
        pl.int_range(pl.len(), dtype=pl.UInt64).over("painting_lot", "contrastive", "language")
    ).to_series()
    rows = rows.with_columns(lot=pl.Series(_scramble(rows["painting_lot"].to_numpy() + ordinal.to_numpy())))

    def of(split: str) -> tuple[pl.Expr, pl.Expr]:
        captions = (pl.col("split") == split) & pl.col("has_text")
        return captions & pl.col("contrastive"), captions & ~pl.col("contrastive")

    (new, old), (test_new, test_ref) = of("train"), of("test")
    rows = rows.with_columns(
        new=new,
        old_full=old,
        test_new=test_new,
        test_ref=test_ref,
        test_40=of("test_40")[1],
        val=pl.any_horizontal(of("val")),
        size=new.sum().over("language"),
        place=pl.when(old).then("lot").rank("ordinal").over("language"),
        half=pl.when(test_ref).then("group_lot").rank("dense").over("language"),
    ).with_columns(
        old_small=(pl.col("place") <= pl.col("size")).fill_null(False),
        old_large=(pl.col("place") <= 2 * pl.col("size")).fill_null(False),
        test_old=(2 * pl.col("half") <= pl.col("half").max().over("language") + 1).fill_null(False),
    )
    return rows.with_columns(
        full_combined=pl.col("new") | pl.col("old_full"),
        combined=pl.col("new") | pl.col("old_small"),
        test_all=pl.col("test_new") | pl.col("test_old"),
    ).select(SETS)


def _scramble(numbers: np.ndarray) -> np.ndarray:
    """Hash numbers, so that neighbouring ones become unrelated. polars' own hash may change between its versions."""
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        numbers = (numbers ^ (numbers >> np.uint64(31))) * np.uint64(multiplier)
    return numbers ^ (numbers >> np.uint64(31))
