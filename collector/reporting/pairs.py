"""Draws the texts to compare: pairs of a first impression and a contrastive answer, on one painting in one language.

Contrastive answers go to the paintings that people picked. Without pairing, the paintings would be compared too.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from django.db.models import IntegerField
from django.db.models.functions import Coalesce

from collector.core.frames import read_frame
from collector.languages.codes import base_language
from collector.languages.detection import UNDETERMINED
from collector.models import Annotation, Study
from collector.reporting.intervals import Clusters
from collector.reporting.stored import MOST_PAIRS, compared_rows

MOST_PER_PAINTING = 5


@dataclass
class Pairs:
    """One language's sample."""

    held: dict[str, int]  # the texts of each side that it was drawn from
    paintings: np.ndarray
    first: list[str]
    contrastive: list[str]
    clusters: Clusters
    # Imports may not name the writer, and each such text then stands for a person. Their numbers are negative.
    unknown_writers: int


def draw_pairs(study: Study) -> dict[str, Pairs]:
    """Draw a sample for each language that the study asks for or was answered in. Call inside a snapshot."""
    own, others = (
        _with_turns(read_frame(rows, id=pl.Int64, painting_id=pl.Int64, language=pl.String))
        for rows in compared_rows(study)
    )
    first, contrastive = (others, own) if study.shows_neighbours else (own, others)
    languages = {*map(base_language, study.languages), *own["language"].unique()} - {UNDETERMINED}
    return {tag: _pair(first.filter(language=tag), contrastive.filter(language=tag)) for tag in sorted(languages)}


def _lots(ids: pl.Series) -> pl.Series:
    """A fixed random number for each id (SplitMix64), so that a new answer leaves the rest of the sample alone."""
    mixed = ids.to_numpy().astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return pl.Series(mixed)


def _with_turns(rows: pl.DataFrame) -> pl.DataFrame:
    """Number each painting's texts in a language from 0, in random order."""
    bases = {tag: base_language(tag) for tag in rows["language"].unique()}
    rows = rows.with_columns(pl.col("language").replace(bases), lot=_lots(rows["id"])).sort("lot")
    return rows.with_columns(turn=pl.int_range(pl.len()).over("language", "painting_id"))


def _pair(first: pl.DataFrame, contrastive: pl.DataFrame) -> Pairs:
    pairs = first.filter(pl.col("turn") < MOST_PER_PAINTING).join(contrastive, on=["painting_id", "turn"])
    # Every painting gives a first pair before any gives a second.
    pairs = pairs.with_columns(lot=_lots(pairs["painting_id"])).sort("turn", "lot").head(MOST_PAIRS)
    one, other = _texts(pairs["id"]), _texts(pairs["id_right"])
    written = one["utterance"].str.contains(r"\S") & other["utterance"].str.contains(r"\S")  # an import can be blank
    pairs, one, other = (rows.filter(written) for rows in (pairs, one, other))
    return Pairs(
        held={"first_impressions": first.height, "contrastive": contrastive.height},
        paintings=pairs["painting_id"].to_numpy(),
        first=one["utterance"].to_list(),
        contrastive=other["utterance"].to_list(),
        clusters=Clusters(one["picture"].to_numpy(), one["writer"].to_numpy(), other["writer"].to_numpy()),
        unknown_writers=pl.concat([one, other]).filter(pl.col("writer") < 0).height,
    )


def _texts(ids: pl.Series) -> pl.DataFrame:
    """These annotations in this order, each with its writer, and its picture, which duplicates share."""
    rows = read_frame(
        Annotation.objects.filter(pk__among=ids),
        id=pl.Int64,
        utterance=pl.String,
        participant_id=pl.Int64,
        rater=pl.String,
        picture=(Coalesce("painting__twin_group", "painting", output_field=IntegerField()), pl.Int64),
    )
    known = pl.coalesce(pl.format("participant {}", "participant_id"), "rater").rank("dense").cast(pl.Int64)
    rows = rows.with_columns(writer=pl.coalesce(known, -pl.col("id")))
    return ids.to_frame("id").join(rows, on="id", maintain_order="left")
