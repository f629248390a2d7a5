"""The reporting-bias analysis on the installation's data."""

from typing import Any

import numpy as np
import polars as pl

from collector.annotations.tallies import IN_DATASET
from collector.core import results
from collector.core.database import id_list, snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.core.progress import Progress, silent
from collector.research.reporting_bias import model, rates
from collector.research.reporting_bias.evidence import evidence_for
from collector.research.things import mentions
from collector.similarity.stored import encoder_name

FEWEST_PAINTINGS, FEWEST_EXPLANATIONS, FEWEST_FOR_A_THING, MOST_THINGS = 100, 2, 10, 120
SAMPLE = 3000
LEAST_SEPARATION = 0.65  # below it, CLIP does not see the thing, or people use its name for something else
LISTED_FROM = 0.2  # the presence from which the table has a row for a thing that nobody named

GROUPS = {
    "all": pl.lit(True),
    "positive": pl.col("emotion") < 4,
    "negative": pl.col("emotion").is_between(4, 7),
    "first_impressions": ~pl.col("contrastive"),
    "contrastive": pl.col("contrastive"),
}
COMPARED = {"sign": ("positive", "negative"), "kind": ("first_impressions", "contrastive")}
EXPLAINED = f"FROM collector_annotation a WHERE {IN_DATASET} AND a.language = 'en' AND a.utterance <> ''"


def analyse(*, sample: int = SAMPLE, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    paintings, answers, available = _load(sample, seed)
    named = mentions(answers["utterance"]).join(answers.drop("utterance").with_row_index("row"), on="row")
    spread = named.group_by("word").agg(paintings=pl.col("place").n_unique())
    spread = spread.filter(pl.col("paintings") >= FEWEST_FOR_A_THING).sort(
        ["paintings", "word"], descending=[True, False]
    )
    if not (common := spread["word"].head(MOST_THINGS).to_list()):
        raise InputError(
            f"This needs a visible thing, such as a tree or a face, that is named for at least {FEWEST_FOR_A_THING} "
            "paintings. The explanations have none."
        )

    def times_said(words: list[str], group: pl.Expr) -> np.ndarray:
        rows = named.filter(group).join(pl.DataFrame({"word": words}).with_row_index("column"), on="word")
        slots = rows["place"].to_numpy().astype(int) * len(words) + rows["column"].to_numpy()
        return np.bincount(slots, minlength=paintings.height * len(words)).reshape(-1, len(words))

    evidence = evidence_for(paintings["id"].to_list(), common, progress)
    seen = model.separation(evidence, times_said(common, GROUPS["all"])) >= LEAST_SEPARATION
    if not (words := [word for word, is_seen in zip(common, seen, strict=True) if is_seen]):
        raise InputError(
            f"The image model finds none of the things that people name ({', '.join(common[:5])}) where they name "
            "them, so it cannot tell where they are present."
        )
    progress("Fitting", 0, 1)
    said = {name: times_said(words, group) for name, group in GROUPS.items()}
    sizes = {
        name: np.bincount(answers.filter(group)["place"].to_numpy(), minlength=paintings.height)
        for name, group in GROUPS.items()
    }
    fitted = model.fit(evidence[:, seen], said["all"], sizes["all"], seed=seed)
    shares = {name: rates.by_answer(fitted, said[name], sizes[name]) for name in GROUPS}
    differences = {
        by: rates.difference(fitted, [said[name] for name in pair], [sizes[name] for name in pair])
        for by, pair in COMPARED.items()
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
            | {name: shares[name][n] for name in GROUPS}
            | rates.of_thing(fitted, said["all"], n, shares["all"][n])
            | {"mentions": {name: int(said[name][:, n].sum()) for name in GROUPS}}
            | {"differs_by": {by: round(float(each[n]), 3) for by, each in differences.items()}}
            for n, word in enumerate(words)
        ],
        "not_seen": [word for word in common if word not in words],
    }
    return results.publish("reporting-bias", findings, _table(paintings, words, fitted, said["all"], sizes["all"]))


def _table(
    paintings: pl.DataFrame, words: list[str], fitted: model.Fitted, said: np.ndarray, answers: np.ndarray
) -> pl.DataFrame:
    """The unlikely cases of a thing share one row with no painting, so that `presence` sums to the page's figure."""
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
    if sample < FEWEST_PAINTINGS:
        raise InputError(f"The sample must be at least {FEWEST_PAINTINGS} paintings.")
    with snapshot():
        paintings = read_frame(
            f"""SELECT id, art_style, name FROM collector_painting
            WHERE id IN (SELECT painting_id FROM collector_embedding)
            AND id IN (SELECT painting_id {EXPLAINED} GROUP BY painting_id HAVING COUNT(*) >= {FEWEST_EXPLANATIONS})
            ORDER BY id""",
            {"id": pl.Int32, "art_style": pl.String, "painting": pl.String},
        )
        if (available := paintings.height) < FEWEST_PAINTINGS:
            raise InputError(
                f"This needs {FEWEST_PAINTINGS} paintings that have a picture and at least {FEWEST_EXPLANATIONS} "
                f"English explanations; it has {available}."
            )
        paintings = paintings[np.random.default_rng(seed).permutation(available)[:sample]]
        answers = read_frame(
            f"SELECT painting_id, emotion, contrastive, utterance {EXPLAINED} AND painting_id IN "
            f"({id_list(paintings['id'])}) ORDER BY id",
            {"id": pl.Int32, "emotion": pl.Int8, "contrastive": pl.Boolean, "utterance": pl.String},
        )
    return (
        paintings,
        answers.join(paintings.select("id").with_row_index("place"), on="id", maintain_order="left"),
        available,
    )
