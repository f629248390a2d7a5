"""The disagreement analysis on the installation's data."""

import itertools
from typing import Any

import numpy as np
import polars as pl

from collector.annotations.votes import load_votes
from collector.core import results
from collector.core.database import snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.core.progress import Progress, silent
from collector.models import Painting
from collector.research.disagreement import dissent, heads, people
from collector.research.disagreement.agreement import alpha, correlation
from collector.research.disagreement.classes import emotions, signs
from collector.research.disagreement.points import sample_points
from collector.research.messages import say
from collector.similarity.stored import load_vectors

FEWEST_PAINTINGS, FEWEST_VOTES = 50, 3


def analyse(*, labels: str = "sign", seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    """Measure agreement and publish the data maps. The models predict `labels`: the sign, or the emotion itself."""
    with snapshot():
        votes, (ids, vectors), known = load_votes(), load_vectors(), people.load_answers()
        names = read_frame(
            Painting.objects.all(), painting_id=("pk", pl.Int32), art_style=pl.String, painting=("name", pl.String)
        )
    by_emotion, by_sign = emotions(votes.labels), signs(votes.labels)
    if len(by_sign.names) == 1:  # every label has the same sign, so there is none to predict
        labels = "emotion"
    enough = int((votes.first[ids].sum(1) >= FEWEST_VOTES).sum())
    if enough < FEWEST_PAINTINGS:
        raise InputError(
            say(
                f"This needs {FEWEST_PAINTINGS} paintings that have a picture and at least {FEWEST_VOTES} first "
                f"impressions; there are {enough}."
            )
        )
    epochs, features = itertools.count(1), heads.standardised(vectors)

    def tick() -> None:
        progress("Training", next(epochs), heads.EPOCHS * (3 + dissent.FOLDS))

    findings: dict[str, Any] = {"labels": labels, "seed": seed, "redo_on_erasure": {"labels": labels, "seed": seed}}
    tables = []
    # Contrastive answers were asked to disagree, so they get figures of their own, and are nobody's dissent.
    for version, all_counts in (("first_impressions", votes.first), ("contrastive", votes.contrastive)):
        forced = version == "contrastive"
        classes = by_sign if labels == "sign" and not forced else by_emotion
        counts = classes.counts(all_counts[ids])
        rated = np.where(counts.sum(1, keepdims=True) >= FEWEST_VOTES, counts, 0)
        found = findings[version] = {
            "annotations": int(all_counts.sum()),
            "paintings": int(rated.any(1).sum()),
            "alpha_emotion": alpha(all_counts),
            "alpha_sign": None if forced else alpha(by_sign.counts(all_counts)),
        }
        if found["paintings"] < FEWEST_PAINTINGS:
            found["needs"] = (
                f"A map needs {FEWEST_PAINTINGS} paintings with at least {FEWEST_VOTES} of these answers; "
                f"there are {found['paintings']}."
            )
            continue
        model = heads.MajorityModel(features, rated, seed, tick)
        agreement = rated[model.items].max(1) / rated[model.items].sum(1)
        table = pl.DataFrame(
            {
                "painting_id": ids[model.items],
                "label": classes.names.gather(model.labels),
                "agreement": agreement,
                **vars(model.map),
            }
        )
        found |= {
            "confidence_follows_agreement": correlation(model.map.confidence, agreement),
            "points": sample_points(table, seed),
        }
        tables.append(table.with_columns(answers=pl.lit(version), model=pl.lit("majority")))
        if not forced:
            findings["people"], individual = people.analyse_people(
                features, ids, counts, model, known, classes, seed, tick
            )
            if individual.height:
                tables.append(individual.with_columns(answers=pl.lit(version), model=pl.lit("disco")))

    table = pl.concat(tables, how="diagonal_relaxed").join(names, on="painting_id", maintain_order="left")
    people.mark_for_review(table)
    leading = ["answers", "model", "art_style", "painting"]
    return results.publish(
        "disagreement", findings, table.select(*leading, pl.exclude(*leading, "painting_id", "assignment_id"))
    )
