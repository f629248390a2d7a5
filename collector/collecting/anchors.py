"""Which paintings a study asks about, worked out once from the first impressions."""

import numpy as np
import polars as pl

from collector.annotations.votes import is_biased, load_votes, scores
from collector.core.database import snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.models import Study
from collector.pictures.tags import tagged
from collector.similarity.stored import GRID, load_neighbours

# Adaptive plans count their turns from 0, ahead of all of these.
FIRST_RESTING_TURN = 1e9


def plan_anchors(study: Study, rng: np.random.Generator | None = None) -> pl.DataFrame:
    """The rows of the anchor table that depend on the paintings, in the order of leasing."""
    rng = rng or np.random.default_rng()
    paper_rule = study.contrastive and study.candidates == Study.Candidates.PAPER
    with snapshot():
        first = load_votes().first
        neighbours = load_neighbours(len(first), 100 if paper_rule else 1)
        paintings = read_frame(
            """SELECT id, art_style, hidden, COALESCE(twin_group, id) FROM collector_painting
            WHERE digest <> '' ORDER BY id""",
            {"painting_id": pl.Int32, "art_style": pl.String, "hidden": pl.Boolean, "group": pl.Int32},
        )
    if paintings.is_empty():
        raise InputError("There are no paintings yet. Add some with import_paintings.")
    if study.styles:
        if unknown := set(study.styles) - set(paintings["art_style"]):
            raise InputError(f"No painting has the style {', '.join(sorted(unknown))}.")
        paintings = paintings.filter(pl.col("art_style").is_in(study.styles))
    if study.tag_id:
        paintings = paintings.filter(pl.col("painting_id").is_in(list(tagged(study.tag_id))))
        if paintings.is_empty():
            raise InputError(f"No painting of these styles has the tag {study.tag}.")

    if study.contrastive:
        ids = paintings["painting_id"].to_numpy()
        one_sided = is_biased(first[ids]) & (first[ids].sum(1) >= study.min_first_impressions)
        if not one_sided.any():
            raise InputError(
                f"No painting is biased with at least {study.min_first_impressions} first impressions, so there "
                "is nothing to contrast. Import annotations, or collect a first round in a first-impression "
                "study: create_study SLUG --kind first-impression."
            )
        paintings = paintings.filter(one_sided & (neighbours[ids, 0] > 0))
        if paintings.is_empty():
            raise InputError("The biased paintings have no neighbours yet. Run import_paintings to its end.")
    elif study.checked_pairs:
        paintings = paintings.filter(
            pl.col("painting_id").is_in([pk for pair in study.checked_pairs for pk in pair[:2]])
        )
    else:
        paintings = paintings.unique("group", keep="first", maintain_order=True)
    if paintings["hidden"].all():
        raise InputError("Every painting that this study would show is hidden.")

    paintings = paintings[rng.permutation(paintings.height)]
    if not study.contrastive and not study.checked_pairs:
        paintings = paintings[np.argsort(first[paintings["painting_id"].to_numpy()].sum(1), kind="stable")]
    ids, score = paintings["painting_id"].to_numpy(), scores(first)
    signs = np.sign(score[ids]).astype(int) * study.contrastive
    fixed = None
    if paper_rule:
        ranks = paper_preference(neighbours[ids], signs, score)
        pairs = np.stack([np.take_along_axis(neighbours[ids], ranks, 1), ranks + 1], axis=2).astype("<i4")
        fixed = pl.Series([row[row[:, 0] > 0].tobytes() for row in pairs], dtype=pl.Binary)
    return paintings.select(
        "painting_id",
        "hidden",
        sign=pl.Series(signs),
        votes=pl.Series([",".join(map(str, counts)) for counts in first[ids].tolist()]),
        fixed_candidates=fixed,
    )


def paper_preference(neighbours: np.ndarray, signs: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Column numbers: the 12 nearest, then the others by how strongly they share the anchor's sign."""
    strength = np.where(neighbours > 0, score[neighbours] * signs[:, None], -np.inf)
    strength[:, : GRID // 2] = np.inf
    return np.argsort(-strength, axis=1, kind="stable")
