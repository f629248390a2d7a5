import numpy as np
import polars as pl
import pytest

from benchmarks.reporting_bias import mean_average_precision
from collector.errors import InputError
from collector.research.reporting_bias.analysis import analyse
from collector.research.reporting_bias.model import fit
from collector.research.reporting_bias.presence import Presence
from collector.research.reporting_bias.vocabulary import mentions


def test_content_words_are_found_once_with_plurals_joined():
    found = mentions(
        pl.Series(
            ["The trees, the TREE and the skies don't make me feel calm", "A woman's glass under the sky", "", "é!"]
        )
    )
    assert found.rows() == [(0, "tree"), (0, "sky"), (0, "calm"), (1, "woman"), (1, "glass"), (1, "sky")]


def test_known_omissions_are_recovered_and_located():
    """Each word's object sits in one cell. People mention it nine times in ten by day, and once in ten by night."""
    rng, size, words = np.random.default_rng(0), 1500, 4
    looks, present, night = np.eye(32)[:words], rng.random((size, words)) < 0.35, rng.random(size) < 0.5
    cells, where = rng.normal(0, 0.2, (size, 9, 32)), rng.integers(0, 9, (size, words))
    for word in range(words):
        cells[np.arange(size), where[:, word]] += present[:, [word]] * looks[word]
    whole = rng.normal(0, 0.1, (size, 32)) + night[:, None] * np.eye(32)[-1]
    mentioned = present & (rng.random(present.shape) < np.where(night, 0.1, 0.9)[:, None])
    cells, start = cells.astype(np.float16), looks + rng.normal(0, 0.15, looks.shape)

    fitted = fit(whole[:1000], cells[:1000], mentioned[:1000], start)
    latent, plain = (
        model(whole[1000:], cells[1000:]) for model in (Presence.from_bytes(fitted.latent.to_bytes()), fitted.plain)
    )
    omitted = (present & ~mentioned)[1000:]
    assert mean_average_precision(latent, present[1000:]) > mean_average_precision(plain, present[1000:])
    assert (latent[omitted] > 0.5).mean() > (plain[omitted] > 0.5).mean() + 0.2
    assert (latent[~present[1000:]] > 0.5).mean() < 0.05
    assert fitted.relevance[night[:1000]].mean() < fitted.relevance[~night[:1000]].mean() - 0.3
    assert (fitted.latent.heat(whole, cells).argmax(1) == where)[present].mean() > 0.9


def test_too_little_data_says_how_much_is_needed(gallery):
    with pytest.raises(InputError, match=r"needs 100 paintings .* it has 40"):
        analyse()
