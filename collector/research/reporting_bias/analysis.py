"""The reporting-bias analysis on the installation's data."""

from typing import Any

import numpy as np
import polars as pl
from django.db.models import Count

from collector.core import results
from collector.core.database import snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.core.progress import Progress, silent
from collector.labels.setup import current_labels
from collector.models import Painting
from collector.research.explanations import english_explanations
from collector.research.messages import say
from collector.research.reporting_bias import model, rates
from collector.research.reporting_bias.evidence import evidence_for
from collector.research.reporting_bias.groups import ALL, CONTRASTS, GROUPS
from collector.research.things import mentions
from collector.similarity.stored import encoder_name

FEWEST_PAINTINGS, FEWEST_EXPLANATIONS, FEWEST_FOR_A_THING, MOST_THINGS = 100, 2, 10, 120
SAMPLE = 3000
LEAST_SEPARATION = 0.65  # below it, CLIP does not see the thing, or people use its name for something else
LISTED_FROM = 0.2  # the presence from which the table has a row for a thing that nobody named


def analyse(*, sample: int = SAMPLE, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    paintings, answers, available = _load(sample, seed)
    named = mentions(answers["utterance"]).join(answers.drop("utterance").with_row_index("row"), on="row")
    spread = named.group_by("word").agg(paintings=pl.col("place").n_unique())
    spread = spread.filter(pl.col("paintings") >= FEWEST_FOR_A_THING).sort(
        ["paintings", "word"], descending=[True, False]
    )
    if not (common := spread["word"].head(MOST_THINGS).to_list()):
        raise InputError(
            say(
                f"This needs a visible thing, such as a tree or a face, that is named for at least "
                f"{FEWEST_FOR_A_THING} paintings. The explanations have none."
            )
        )

    def times_said(words: list[str], group: pl.Expr) -> np.ndarray:
        rows = named.filter(group).join(pl.DataFrame({"word": words}).with_row_index("column"), on="word")
        slots = rows["place"].to_numpy().astype(int) * len(words) + rows["column"].to_numpy()
        return np.bincount(slots, minlength=paintings.height * len(words)).reshape(-1, len(words))

    evidence = evidence_for(paintings["id"].to_list(), common, progress)
    seen = model.separation(evidence, times_said(common, ALL.rows)) >= LEAST_SEPARATION
    if not (words := [word for word, is_seen in zip(common, seen, strict=True) if is_seen]):
        raise InputError(
            f"The image model finds none of the things that people name ({', '.join(common[:5])}) where they name "
            "them, so it cannot tell where they are present."
        )
    progress("Fitting", 0, 1)
    said = {group.key: times_said(words, group.rows) for group in GROUPS}
    sizes = {
        group.key: np.bincount(answers.filter(group.rows)["place"].to_numpy(), minlength=paintings.height)
        for group in GROUPS
    }
    fitted = model.fit(evidence[:, seen], said["all"], sizes["all"], seed=seed)
    shares = {name: rates.by_answer(fitted, said[name], sizes[name]) for name in said}
    differences = {
        by.key: rates.difference(
            fitted, [said[each.key] for each in by.groups], [sizes[each.key] for each in by.groups]
        )
        for by in CONTRASTS
    }
    findings = {
        "paintings": paintings.height,
        "paintings_available": available,
        "explanations": answers.height,
        "explanations_by_group": {name: int(each.sum()) for name, each in sizes.items()},
        "encoder": encoder_name(),
        "seed": seed,
        "overall": rates.by_anyone(fitted, said["all"], slice(None)),
        "unsaid": round(float(fitted.presence[said["all"] == 0].sum())),
        "words": [
            {"word": word, "paintings": int((said["all"][:, n] > 0).sum())}
            | {name: shares[name][n] for name in said}
            | rates.of_thing(fitted, said["all"], n, shares["all"][n])
            | {"mentions": {name: int(said[name][:, n].sum()) for name in said}}
            | {"differs_by": {by: round(float(each[n]), 3) for by, each in differences.items()}}
            for n, word in enumerate(words)
        ],
        "not_seen": [word for word in common if word not in words],
    }
    return results.publish("reporting-bias", findings, _table(paintings, words, fitted, said["all"], sizes["all"]))


def _table(
    paintings: pl.DataFrame, words: list[str], fitted: model.Fitted, said: np.ndarray, answers: np.ndarray
) -> pl.DataFrame:
    """Make a row for each painting and thing.

    The unlikely cases of a thing share one row with no painting, so that `presence` sums to the page's figure.
    """
    listed = (said > 0) | (fitted.presence >= LISTED_FROM)
    places, columns = np.nonzero(listed)
    table = paintings[places].select(
        "art_style",
        "painting",
        word=pl.Series(words).gather(columns),
        mentioned=said[listed] > 0,
        mentions=said[listed],
        explanations=answers[places],
        presence=fitted.presence[listed],
        relevance=fitted.relevance[listed],
    )
    rest = pl.DataFrame({"word": words, "presence": fitted.presence.sum(0, where=~listed)})
    return pl.concat([table, rest.with_columns(mentioned=False, mentions=0)], how="diagonal_relaxed")


def _load(sample: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    """Return a sample of paintings, their explanations, and how many paintings it was drawn from."""
    if sample < FEWEST_PAINTINGS:
        raise InputError(say(f"The sample must be at least {FEWEST_PAINTINGS} paintings."))
    counted = english_explanations().values("painting").annotate(count=Count("*"))
    explained = counted.filter(count__gte=FEWEST_EXPLANATIONS).values("painting")
    with snapshot():
        paintings = read_frame(
            Painting.objects.filter(embedding__isnull=False, pk__in=explained).order_by("pk"),
            id=pl.Int32,
            art_style=pl.String,
            painting=("name", pl.String),
        )
        if (available := paintings.height) < FEWEST_PAINTINGS:
            raise InputError(
                say(
                    f"This needs {FEWEST_PAINTINGS} paintings that have a picture and at least {FEWEST_EXPLANATIONS} "
                    f"English explanations; it has {available}."
                )
            )
        paintings = paintings[np.random.default_rng(seed).permutation(available)[:sample]]
        answers = read_frame(
            english_explanations().filter(painting__among=paintings["id"]).order_by("pk"),
            id=("painting_id", pl.Int32),
            emotion=pl.Int8,
            contrastive=pl.Boolean,
            utterance=pl.String,
        )
        answers = answers.with_columns(pole=current_labels().poles[answers["emotion"].to_numpy()])
    places = paintings.select("id").with_row_index("place")
    return paintings, answers.join(places, on="id", maintain_order="left"), available
