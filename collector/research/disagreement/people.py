"""The part of the disagreement analysis that knows who gave each first impression."""

from itertools import batched
from typing import Any

import numpy as np
import polars as pl
from django.db.models import Q
from django.db.models.functions import Coalesce
from torch import Tensor

from collector.annotations.tallies import in_dataset
from collector.core.database import bulk_step
from collector.core.frames import read_frame
from collector.models import Dissent
from collector.research.disagreement import dissent, heads
from collector.research.disagreement.classes import Classes
from collector.research.disagreement.points import sample_points

FEWEST_PEOPLE, FEWEST_ANSWERS = 5, 20
ANSWERS_LISTED = 30


def load_answers() -> pl.DataFrame:
    """Read the first impressions whose author is known: those collected here, and those imported with a rater."""
    return read_frame(
        in_dataset().filter(Q(participant__isnull=False) | Q(rater__isnull=False), contrastive=False).order_by("pk"),
        assignment_id=pl.Int32,
        painting_id=pl.Int32,
        participant=(Coalesce("participant__pseudonym", "rater"), pl.String),
        emotion=pl.Int64,
    )


def analyse_people(
    features: Tensor,
    ids: np.ndarray,
    counts: np.ndarray,
    model: heads.MajorityModel,
    known: pl.DataFrame,
    classes: Classes,
    seed: int,
    tick: heads.Tick,
) -> tuple[dict[str, Any], pl.DataFrame]:
    """Train DisCo on the known answers, and return its findings and a row for each answer."""
    known = known.filter(pl.col("painting_id").is_in(pl.Series(ids).implode())).filter(
        pl.len().over("participant") >= FEWEST_ANSWERS
    )
    people = known["participant"].n_unique()
    if people < FEWEST_PEOPLE:
        needs = (
            f"DisCo needs {FEWEST_PEOPLE} people with at least {FEWEST_ANSWERS} first impressions each, collected here "
            f"or imported with a column for the rater; there are {people}."
        )
        return {"needs": needs}, pl.DataFrame()
    given = heads.Labels(
        np.searchsorted(ids, known["painting_id"].to_numpy()),
        known["participant"].rank("dense").to_numpy() - 1,
        classes.of_label[known["emotion"].to_numpy()],
    )
    whole = heads.DisCo(features, given, people, len(classes.names), seed, tick)
    by_majority = model.predict(given.item)[np.arange(known.height), given.label]
    found = dissent.sort_dissent(features, given, counts, by_majority, seed, tick)
    table = known.drop("emotion").with_columns(
        *(pl.Series(name, values) for name, values in vars(whole.map).items()),
        label=classes.names.gather(given.label),
        agreement=counts[given.item, given.label] / counts[given.item].sum(1),
        majority_probability=by_majority,
        held_out_probability=found.personal,
        dissent=pl.Series(np.select([found.consistent, found.unexplained], Dissent.Kind.values, "")),
    )
    lists = {
        kind: table.filter(dissent=kind).sort("held_out_probability", descending=kind == Dissent.Kind.CONSISTENT)
        for kind in Dissent.Kind.values
    }
    return {
        "people": people,
        "answers": table.height,
        "points": sample_points(table, seed),
        **{
            kind: {
                "count": rows.height,
                "imported": rows["assignment_id"].null_count(),
                "first": rows["assignment_id"].drop_nulls()[:ANSWERS_LISTED].to_list(),
            }
            for kind, rows in lists.items()
        },
    }, table


def mark_for_review(table: pl.DataFrame) -> None:
    """Store the doubted answers, which the review queue shows as context and never as a flag."""
    with bulk_step():
        Dissent.objects.all().delete()
    if "dissent" in table.columns:
        rows = table.filter(pl.col("dissent") != "", pl.col("assignment_id").is_not_null()).select(
            "assignment_id", "dissent", "majority_probability", "held_out_probability"
        )
        for batch in batched(rows.iter_rows(), 1000):
            with bulk_step():
                Dissent.objects.bulk_create(
                    Dissent(assignment_id=pk, kind=kind, majority_probability=majority, personal_probability=personal)
                    for pk, kind, majority, personal in batch
                )
