"""What the last analysis finds in one painting. Imports no torch."""

from typing import Any

import numpy as np
import polars as pl
from django.core.files.storage import default_storage

from collector.catalog.tallies import in_dataset
from collector.models import Painting
from collector.research.features import cached_grid
from collector.research.reporting_bias.presence import Presence
from collector.research.reporting_bias.vocabulary import mentions
from collector.similarity.stored import encoder_name, load_vectors


def heat_maps(findings: dict[str, Any], paintings: list[Painting]) -> dict[int, list[dict[str, Any]]]:
    """For each painting whose grid is stored, every word with its presence and heat, the most present first."""
    if findings["encoder"] != encoder_name():
        return {}
    with default_storage.open(findings["files"]["model"]) as file:
        model = Presence.from_bytes(file.read())
    vectors = dict(zip(*load_vectors([0, *(painting.pk for painting in paintings)]), strict=True))
    texts = list(in_dataset().filter(painting__in=[0, *paintings], language="en").values_list("painting", "utterance"))
    words = [each["word"] for each in findings["words"]]
    # With the vocabulary as one more text, so that a plural finds its singular.
    found = mentions(pl.Series([*(text for _, text in texts), " ".join(words)]))
    said = {(texts[row][0], word) for row, word in found.iter_rows() if row < len(texts)}
    maps = {}
    for painting in paintings:
        if painting.pk in vectors and (grid := cached_grid(painting.digest)) is not None:
            heat = model.heat(vectors[painting.pk][None], grid[None])[0].T
            presence = 1 - (1 - heat).prod(1)
            maps[painting.pk] = [
                {
                    "word": words[n],
                    "presence": float(presence[n]),
                    "said": (painting.pk, words[n]) in said,
                    "heat": heat[n] / max(heat[n].max(), 1e-9),
                }
                for n in np.argsort(-presence)
            ]
    return maps
