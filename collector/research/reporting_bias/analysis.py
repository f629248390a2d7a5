"""The reporting-bias analysis on the installation's data."""

from typing import Any

import numpy as np
import polars as pl

from collector import results
from collector.catalog.tallies import IN_DATASET
from collector.database import id_list, snapshot
from collector.errors import InputError
from collector.frames import read_frame
from collector.progress import Progress, silent
from collector.research.extraction import load_features
from collector.research.reporting_bias import model
from collector.research.reporting_bias.presence import PRESENT
from collector.research.reporting_bias.vocabulary import mentions
from collector.similarity.embedding import configured_encoder
from collector.similarity.stored import encoder_name

FEWEST_PAINTINGS, FEWEST_FOR_A_WORD, MOST_WORDS = 100, 10, 120
SAMPLE = 3000

EXAMPLES = 18
PROMPTS = ("a painting of {}", "a picture of a {}", "there is a {} in the scene")
GROUPS = {
    "positive": pl.col("emotion") < 4,
    "negative": pl.col("emotion").is_between(4, 7),
    "first_impressions": ~pl.col("contrastive"),
    "contrastive": pl.col("contrastive"),
}
EXPLAINED = f"FROM collector_annotation a WHERE {IN_DATASET} AND a.language = 'en' AND a.utterance <> ''"


def word_embeddings(words: list[str]) -> np.ndarray:
    prompted = configured_encoder().texts([prompt.format(word) for word in words for prompt in PROMPTS])
    embeddings = prompted.reshape(len(words), len(PROMPTS), -1).mean(1)
    return embeddings - embeddings.mean(0) * (len(words) > 1)


def analyse(*, sample: int = SAMPLE, seed: int = 0, progress: Progress = silent) -> dict[str, Any]:
    paintings, answers, available = _load(sample, seed)
    said = mentions(answers["utterance"]).join(answers.drop("utterance").with_row_index("row"), on="row")
    spread = (
        said.group_by("word").agg(paintings=pl.col("place").n_unique()).filter(pl.col("paintings") >= FEWEST_FOR_A_WORD)
    )
    spread = spread.sort(["paintings", "word"], descending=[True, False]).head(MOST_WORDS)
    words = spread["word"].to_list()
    if not words:
        raise InputError(
            f"This needs content words that are used for at least {FEWEST_FOR_A_WORD} paintings; there are none."
        )
    said = said.join(spread.with_row_index("column"), on="word")

    def times_said(rows: pl.DataFrame) -> np.ndarray:
        slots = rows["place"].to_numpy().astype(int) * len(words) + rows["column"].to_numpy()
        return np.bincount(slots, minlength=paintings.height * len(words)).reshape(-1, len(words))

    features, mentioned = load_features(paintings["id"].to_list(), progress=progress), times_said(said) > 0
    fitted = model.fit(
        *features,
        mentioned,
        word_embeddings(words),
        seed=seed,
        progress=lambda done, total: progress("Training", done, total),
    )
    presence, plain = fitted.latent(*features), fitted.plain(*features)

    # Of the answers about a painting that shows the word, the share that say it. Presence is a weight.
    by_word = spread.with_columns(present=presence.sum(0), present_by_plain_classifier=plain.sum(0))
    for name, condition in {"all": pl.lit(True), **GROUPS}.items():
        chances = np.bincount(answers.filter(condition)["place"].to_numpy(), minlength=paintings.height) @ presence
        rates = (times_said(said.filter(condition)) * presence).sum(0) / np.where(chances >= 1, chances, np.nan)
        by_word = by_word.with_columns(pl.Series(name, rates).fill_nan(None))

    unsaid = np.where(mentioned, 0, presence)
    places, columns = np.nonzero(mentioned | (presence >= PRESENT))
    table = paintings[places].select(
        "art_style",
        "painting",
        word=pl.Series(words).gather(columns),
        mentioned=mentioned[places, columns],
        presence=presence[places, columns],
        relevance=fitted.relevance[places, columns],
        plain_classifier=plain[places, columns],
    )
    # The clearest painting of each word, so that one common word does not fill the page.
    clearest = sorted(((unsaid[row, column], row, column) for column, row in enumerate(unsaid.argmax(0))), reverse=True)
    findings = {
        "paintings": paintings.height,
        "paintings_available": available,
        "explanations": answers.height,
        "encoder": encoder_name(),
        "seed": seed,
        "unsaid": int((unsaid >= PRESENT).sum()),
        "words": by_word.with_columns(pl.col(pl.Float32, pl.Float64).cast(pl.Float64).round(4)).to_dicts(),
        "examples": [
            [paintings["id"][int(row)], words[column]]
            for chance, row, column in clearest[:EXAMPLES]
            if chance >= PRESENT
        ],
    }
    return results.publish("reporting-bias", findings, table, model=fitted.latent.to_bytes())


def _load(sample: int, seed: int) -> tuple[pl.DataFrame, pl.DataFrame, int]:
    with snapshot():
        paintings = read_frame(
            f"""SELECT id, art_style, name FROM collector_painting
            WHERE id IN (SELECT painting_id FROM collector_embedding)
            AND id IN (SELECT painting_id {EXPLAINED}) ORDER BY id""",
            {"id": pl.Int32, "art_style": pl.String, "painting": pl.String},
        )
        if (available := paintings.height) < FEWEST_PAINTINGS or sample < FEWEST_PAINTINGS:
            raise InputError(
                f"This needs {FEWEST_PAINTINGS} paintings that have a picture and an English explanation; it "
                f"has {min(available, sample)}."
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
