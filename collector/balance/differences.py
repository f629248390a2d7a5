"""Where the first impressions of two languages differ most."""

from typing import Any

import numpy as np
import polars as pl

from collector.annotations.votes import Voters, load_tallies
from collector.core.database import snapshot
from collector.core.errors import InputError
from collector.core.frames import read_frame
from collector.labels.poles import lean, scores
from collector.models import Painting

FEWEST_VOTES = 3  # of a painting, in each language
FEWEST_IN_STYLE = 5
LISTED = 24
IMAGINED_VOTES = 2  # of neither pole, so that a gap between many votes ranks above the same gap between few


def differences(first: str, second: str) -> dict[str, Any]:
    """Compare the paintings that both languages have rated. Contrastive answers were steered, so they stay out."""
    with snapshot():
        tallies = load_tallies()
        names = read_frame(Painting.objects.all(), id=pl.Int32, art_style=pl.String, name=pl.String)
    if first == second or not {first, second} <= set(tallies.languages):
        raise InputError(f"Name two of the languages that have votes: {', '.join(tallies.languages) or 'none'}.")
    labels = tallies.labels
    counts = np.stack([tallies.votes(Voters.speaking(language)).first for language in (first, second)])
    ids = np.flatnonzero((counts.sum(2) >= FEWEST_VOTES).all(0))
    counts = counts[:, ids]
    score, cautious = scores(counts, labels.poles), lean(counts, labels.poles) / (counts.sum(2) + IMAGINED_VOTES)
    shared = pl.DataFrame(
        {"id": ids.astype(np.int32), "first": score[0], "second": score[1], "gap": abs(cautious[0] - cautious[1])}
    )
    shared = shared.with_row_index("row").join(names, on="id")
    styles = shared.group_by("art_style").agg(pl.mean("first", "second"), paintings=pl.len())
    styles = styles.filter(pl.col("paintings") >= FEWEST_IN_STYLE).sort(
        -(pl.col("first") - pl.col("second")).abs(), "art_style"
    )
    furthest = shared.filter(pl.col("first") != pl.col("second")).sort(-pl.col("gap"), "id").head(LISTED)
    shares = (counts / counts.sum(2, keepdims=True)).sum(1) / max(len(ids), 1)  # every painting counts alike
    return {
        "compared": [first, second],
        "shared_paintings": len(ids),
        "opposite_paintings": int((score[0] * score[1] < 0).sum()),
        "emotions": {label.key: shares[:, label.number].tolist() for label in labels},
        "styles": [
            {"name": row["art_style"], "paintings": row["paintings"], "scores": [row["first"], row["second"]]}
            for row in styles.head(LISTED).to_dicts()
        ],
        "paintings": [
            {
                "id": row["id"],
                "painting": f"{row['art_style']}/{row['name']}",
                "scores": [row["first"], row["second"]],
                "votes": [
                    {label.key: int(own[label.number]) for label in labels if own[label.number]}
                    for own in counts[:, row["row"]]
                ],
            }
            for row in furthest.to_dicts()
        ],
    }
