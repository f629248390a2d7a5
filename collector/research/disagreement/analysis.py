"""The disagreement analysis on the installation's data."""

import itertools
from typing import Any

import numpy as np
import polars as pl
from torch import Tensor

from collector.annotations.tallies import IN_DATASET
from collector.annotations.votes import load_votes
from collector.core import results
from collector.core.database import batched, bulk_step, snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.core.progress import Progress, silent
from collector.emotions import LABELS, NEGATIVE, POSITIVE
from collector.models import Dissent
from collector.research.disagreement import dissent, heads
from collector.research.disagreement.agreement import alpha, correlation
from collector.similarity.stored import load_vectors

FEWEST_PAINTINGS, FEWEST_VOTES = 50, 3
FEWEST_PEOPLE, FEWEST_ANSWERS = 5, 20
POINTS_SHOWN, ANSWERS_LISTED = 2000, 30
SIGNS = ["positive", "negative", "something else"]
SIGN_OF = np.array([0] * 4 + [1] * 4 + [2])


def _signs(counts: np.ndarray) -> np.ndarray:
    return np.column_stack([counts[:, POSITIVE].sum(1), counts[:, NEGATIVE].sum(1), counts[:, -1]])


def analyse(*, labels: str = "sign", seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """`labels` says what the models predict: the sign, or the emotion itself."""
    with snapshot():
        votes, (ids, vectors), known = load_votes(), load_vectors(), _known_answers()
        names = read_frame(
            "SELECT id, art_style, name FROM collector_painting",
            {"painting_id": pl.Int32, "art_style": pl.String, "painting": pl.String},
        )
    enough = int((votes.first[ids].sum(1) >= FEWEST_VOTES).sum())
    if enough < FEWEST_PAINTINGS:
        raise InputError(
            f"This needs {FEWEST_PAINTINGS} paintings that have a picture and at least {FEWEST_VOTES} first "
            f"impressions; there are {enough}."
        )
    epochs, features = itertools.count(1), heads.standardised(vectors)

    def tick() -> None:
        progress("Training", next(epochs), heads.EPOCHS * (3 + dissent.FOLDS))

    findings: dict[str, Any] = {"labels": labels, "seed": seed, "redo_on_erasure": {"labels": labels, "seed": seed}}
    tables = []
    # Contrastive answers were asked to disagree, so they get figures of their own, and are nobody's dissent.
    for version, all_counts in (("first_impressions", votes.first), ("contrastive", votes.contrastive)):
        forced = version == "contrastive"
        by_sign = labels == "sign" and not forced
        counts = _signs(all_counts[ids]) if by_sign else all_counts[ids]
        rated = counts * (counts.sum(1, keepdims=True) >= FEWEST_VOTES)
        found = findings[version] = {
            "annotations": int(all_counts.sum()),
            "paintings": int(rated.any(1).sum()),
            "alpha_emotion": alpha(all_counts),
            "alpha_sign": None if forced else alpha(_signs(all_counts)),
        }
        if found["paintings"] < FEWEST_PAINTINGS:
            found["needs"] = (
                f"A map needs {FEWEST_PAINTINGS} paintings with at least {FEWEST_VOTES} of these answers; "
                f"there are {found['paintings']}."
            )
            continue
        model = heads.MajorityModel(features, rated, seed, tick)
        agreement = rated[model.items].max(1) / rated[model.items].sum(1)
        class_names = pl.Series(SIGNS if by_sign else LABELS)
        table = pl.DataFrame(
            {
                "painting_id": ids[model.items],
                "label": class_names.gather(model.labels),
                "agreement": agreement,
                **vars(model.map),
            }
        )
        found |= {
            "confidence_follows_agreement": correlation(model.map.confidence, agreement),
            "points": _points(table, seed),
        }
        tables.append(table.with_columns(answers=pl.lit(version), model=pl.lit("majority")))
        if not forced:
            findings["people"], individual = _people(features, ids, counts, model, known, class_names, seed, tick)
            tables += (
                [individual.with_columns(answers=pl.lit(version), model=pl.lit("disco"))] if individual.height else []
            )

    table = pl.concat(tables, how="diagonal_relaxed").join(names, on="painting_id", maintain_order="left")
    _mark_for_review(table)
    leading = ["answers", "model", "art_style", "painting"]
    return results.publish(
        "disagreement", findings, table.select(*leading, pl.exclude(*leading, "painting_id", "assignment_id"))
    )


def _known_answers() -> pl.DataFrame:
    return read_frame(
        f"""SELECT a.assignment_id, a.painting_id, person.pseudonym, a.emotion FROM collector_annotation a
        JOIN collector_participant person ON person.id = a.participant_id
        WHERE NOT a.contrastive AND {IN_DATASET} ORDER BY a.id""",
        {"assignment_id": pl.Int32, "painting_id": pl.Int32, "participant": pl.String, "emotion": pl.Int64},
    )


def _points(table: pl.DataFrame, seed: int) -> list[tuple[Any, ...]]:
    sample = table[np.sort(np.random.default_rng(seed).permutation(table.height)[:POINTS_SHOWN])]
    return sample.select(
        "painting_id", pl.col("variability", "confidence", "agreement").cast(pl.Float64).round(3)
    ).rows()


def _people(
    features: Tensor, ids: np.ndarray, counts: np.ndarray, model: heads.MajorityModel, known: pl.DataFrame,
    class_names: pl.Series, seed: int, tick: heads.Tick,
) -> tuple[dict[str, Any], pl.DataFrame]:  # fmt: skip
    known = known.filter(pl.col("painting_id").is_in(pl.Series(ids).implode())).filter(
        pl.len().over("participant") >= FEWEST_ANSWERS
    )
    people = known["participant"].n_unique()
    if people < FEWEST_PEOPLE:
        needs = (
            f"DisCo needs {FEWEST_PEOPLE} people with at least {FEWEST_ANSWERS} first impressions each, collected here "
            f"(imported rows name nobody); there are {people}."
        )
        return {"needs": needs}, pl.DataFrame()
    emotions = known["emotion"].to_numpy()
    given = heads.Labels(
        np.searchsorted(ids, known["painting_id"].to_numpy()),
        known["participant"].rank("dense").to_numpy() - 1,
        SIGN_OF[emotions] if len(class_names) == len(SIGNS) else emotions.copy(),
    )
    whole = heads.DisCo(features, given, people, len(class_names), seed, tick)
    by_majority = model.predict(given.item)[np.arange(known.height), given.label]
    found = dissent.sort_dissent(features, given, counts, by_majority, seed, tick)
    table = known.drop("emotion").with_columns(
        *(pl.Series(name, values) for name, values in vars(whole.map).items()),
        label=class_names.gather(given.label),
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
        "points": _points(table, seed),
        **{
            kind: {"count": rows.height, "first": rows["assignment_id"][:ANSWERS_LISTED].to_list()}
            for kind, rows in lists.items()
        },
    }, table


def _mark_for_review(table: pl.DataFrame) -> None:
    """Context for the review queue. It is no flag, and moves nothing."""
    with bulk_step():
        Dissent.objects.all().delete()
    if "dissent" in table.columns:
        rows = table.filter(pl.col("dissent") != "").select(
            "assignment_id", "dissent", "majority_probability", "held_out_probability"
        )
        for batch in batched(rows.iter_rows(), 1000):
            with bulk_step():
                Dissent.objects.bulk_create(
                    Dissent(assignment_id=pk, kind=kind, majority_probability=majority, personal_probability=personal)
                    for pk, kind, majority, personal in batch
                )
