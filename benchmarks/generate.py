"""Fills the empty installation in DIPTYCH_HOME with seeded data of ArtEmis's size and shape, times a scale."""

import argparse
import random
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from benchmarks.common import use_installation

PAINTINGS, IMPORTED, COLLECTED, STYLES = 80_031, 454_684, 260_533, 27
EMOTION_COUNTS = np.array([45_336, 72_927, 126_134, 37_636, 6_640, 22_411, 41_577, 49_061, 52_962])
DISTRICT = 400  # paintings that resemble one another
_syllables = [start + vowel + end for start in "bdlmnprst" for vowel in "aeiou" for end in ("", "n", "l", "r")]
_rng = random.Random(0)
WORDS = ["".join(_rng.choices(_syllables, k=1 + (rank > 60) + (rank > 2000))) for rank in range(12_000)]
WORD_CHANCES = (1 / np.arange(3, len(WORDS) + 3)) / (1 / np.arange(3, len(WORDS) + 3)).sum()


def sentences(count: int, rng: np.random.Generator) -> pl.Series:
    """About 16 words each, as in ArtEmis, with a comma in some."""
    parts = []
    for start in range(0, count, 200_000):
        size = min(200_000, count - start)
        rows = np.repeat(np.arange(size), rng.integers(8, 25, size))
        words = pl.Series(WORDS).gather(rng.choice(len(WORDS), len(rows), p=WORD_CHANCES))
        text = (
            pl.DataFrame({"row": rows, "word": words})
            .group_by("row", maintain_order=True)
            .agg(pl.col("word").str.join(" "))
        )
        parts.append(text["word"].str.replace("r ", "r, ", literal=True))
    return pl.concat(parts)


def embeddings(count: int, rng: np.random.Generator) -> np.ndarray:
    """Clustered, and with most of their variance in a few dozen directions, as CLIP's are."""
    spread = (np.arange(1, 513, dtype=np.float32) + 4) ** -0.6
    centres = rng.standard_normal((count // DISTRICT + 1, 512), np.float32)
    vectors = (centres[np.arange(count) // DISTRICT] * 0.8 + rng.standard_normal((count, 512), np.float32)) * spread
    vectors[:, -1] += 1.2
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _insert(table: str, **columns: Any) -> None:
    from collector.core.database import execute_many

    size = max(len(values) for values in columns.values() if isinstance(values, list))
    rows = zip(*(values if isinstance(values, list) else [values] * size for values in columns.values()), strict=True)
    execute_many(f"INSERT INTO collector_{table} ({', '.join(columns)}) VALUES {{rows}}", rows, per_step=20_000)


def _add_paintings(count: int, scratch: Path, rng: np.random.Generator) -> tuple[pl.DataFrame, np.ndarray]:
    """They share 60 real picture files. Neighbours are drawn within a district, which spares a search."""
    from collector.demo.collection import write_collection
    from collector.models import Painting, Source
    from collector.similarity.stored import encoder_name
    from tests.support.importing import store

    store(write_collection(scratch, 60)[0])
    digests = list(Painting.objects.values_list("digest", flat=True))
    Source.objects.all().delete()
    Painting.objects.all().delete()

    numbers = np.arange(count)
    names = pl.DataFrame({"n": numbers}).select(
        art_style=pl.format("Style_{}", pl.col("n") // DISTRICT % STYLES),
        painting=pl.format("some-painter-{}_a-title-of-a-work-{}", pl.col("n") // 70, "n"),
    )
    ids = (numbers + 1).tolist()
    _insert(
        "painting",
        id=ids,
        key=(names["art_style"] + "/" + names["painting"]).to_list(),
        art_style=names["art_style"].to_list(),
        name=names["painting"].to_list(),
        digest=[digests[n % len(digests)] for n in ids],
        width=720,
        height=540,
    )
    steps = np.array([rng.choice(np.arange(1, DISTRICT), 100, replace=False) for _ in range(997)])
    neighbours = (
        (numbers[:, None] // DISTRICT * DISTRICT + (numbers[:, None] + steps[numbers % 997]) % DISTRICT) % count + 1
    ).astype("<i4")
    _insert(
        "neighbourhood",
        painting_id=ids,
        ids=[row.tobytes() for row in neighbours],
        similarities=np.linspace(0.9, 0.7, 100, dtype="<f4").tobytes(),
    )
    vectors = [row.tobytes() for row in embeddings(count, rng)]
    _insert("embedding", painting_id=ids, encoder=encoder_name(), indexed=True, vector=vectors, sketch=bytes(256))
    return names, neighbours


def _import_first_impressions(names: pl.DataFrame, count: int, path: Path, rng: np.random.Generator) -> None:
    from collector.annotations.importing import import_annotations
    from collector.labels.setup import current_labels

    rows = np.sort(
        np.concatenate([np.repeat(np.arange(names.height), 5), rng.integers(0, names.height, count - 5 * names.height)])
    )
    # Districts lean one way, so that neighbourhoods are biased.
    leaning = (
        rng.normal(0, 0.9, names.height // DISTRICT + 1)[rows // DISTRICT] + rng.normal(0, 0.7, names.height)[rows]
    )[:, None]
    weights = (EMOTION_COUNTS * np.exp(0.5 * leaning * np.array([1] * 4 + [-1] * 4 + [0]))).cumsum(1)
    emotions = (weights < rng.random((count, 1)) * weights[:, -1:]).sum(1)
    table = names[rows].with_columns(
        emotion=pl.Series(current_labels().keys).gather(emotions), utterance=sentences(count, rng)
    )
    table.with_columns(repetition=pl.len().over("painting")).write_csv(path)
    import_annotations([path], synthetic=True)


def _add_answers(count: int, neighbours: np.ndarray, rng: np.random.Generator) -> None:
    """A closed study that has been screened, with ten answers a visit and 300 a person."""
    from django.db import connection
    from django.utils import timezone

    from collector.collecting import study_texts
    from collector.collecting.studies import create_study
    from collector.core.database import execute
    from collector.core.frames import insert_frame
    from collector.models import Participant, Study, TextVersion, Visit

    study = create_study(slug="past", recruiter="prolific", pay="1.50", per_anchor=8)
    anchors = np.array(study.anchors.order_by("pk").values_list("pk", "painting", "sign"))
    anchor, painting, sign = anchors[np.arange(count) % len(anchors)].T
    visit, person = np.arange(count) // 10 + 1, np.arange(count) // min(300, len(anchors) // 10 * 10) + 1
    start = timezone.now() - timedelta(days=30)
    texts = TextVersion.objects.create(study=study, digest="past", texts=study_texts.current_texts(study))
    Participant.objects.bulk_create(
        (Participant(pk=n, pseudonym=f"{n:016x}", identity=str(n)) for n in range(1, person[-1] + 1)), 5000
    )
    Visit.objects.bulk_create(
        (
            Visit(
                pk=n,
                study=study,
                participant_id=int(who),
                text_version=texts,
                entry=str(n),
                language="en",
                stage="complete",
                tasks_due=10,
                tasks_done=10,
                pay=study.pay,
                payment="paid",
                completed_at=start + timedelta(minutes=9),
                recruiter_participant_id=f"{who:024x}",
                submission_id=f"{n:024x}",
            )
            for n, who in enumerate(person[::10], 1)
        ),
        2000,
    )
    Visit.objects.update(consented_at=start)

    ranks = rng.permuted(np.tile(np.arange(24), (count, 1)), axis=1)
    grids, position = np.take_along_axis(neighbours[painting - 1], ranks, 1), rng.integers(0, 24, count)
    choice, found = grids[np.arange(count), position], rng.random(count) > 0.03
    times = [connection.ops.adapt_datetimefield_value(start + timedelta(days=29) * (n / count)) for n in range(count)]

    def if_found(values: np.ndarray) -> list[Any]:
        return np.where(found, values, None).tolist()  # type: ignore[call-overload]

    _insert(
        "assignment",
        id=list(range(1, count + 1)),
        study_id=study.pk,
        anchor_id=anchor.tolist(),
        sign=sign.tolist(),
        visit_id=visit.tolist(),
        participant_id=person.tolist(),
        status=np.where(found, "answered", "no-image").tolist(),
        holds_place=True,
        leased_at=times,
        expires_at=times,
        ended_at=times,
        choice_id=if_found(choice),
        position=if_found(position + 1),
        rank=if_found(ranks[np.arange(count), position] + 1),
        seconds=rng.lognormal(3.7, 0.5, count).round(1).tolist(),
        language="en",
        device="desktop",
        screened=True,
        relevance=0.9,
        text_hash=if_found(rng.integers(0, 2**62, count)),
        candidates=[row.tobytes() for row in grids],
        ranks=[row.tobytes() for row in (ranks + 1).astype(np.uint8)],
    )
    annotations = pl.DataFrame(
        {
            "painting_id": choice,
            "anchor_id": painting,
            "emotion": rng.integers(0, 4, count) + 4 * (sign > 0),
            "assignment_id": np.arange(1, count + 1),
            "participant_id": person,
            "utterance": sentences(count, rng),
        }
    )
    insert_frame(
        "collector_annotation", annotations.filter(found).with_columns(contrastive=True, language=pl.lit("en"))
    )
    written = np.repeat([pk for (pk,) in execute("SELECT id FROM collector_annotation WHERE source_id IS NULL")], 6)
    shingles = pl.DataFrame({"key": rng.integers(-(2**31), 0, len(written)), "annotation_id": written})
    insert_frame("collector_shingle", shingles)
    execute(
        """UPDATE collector_anchor SET free_places = free_places
        - (SELECT COUNT(*) FROM collector_assignment WHERE anchor_id = collector_anchor.id)"""
    )
    Study.objects.update(state="closed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    use_installation()
    from django.apps import apps
    from django.core.management.color import no_style
    from django.db import connection

    from collector.annotations.tallies import recount
    from collector.balance.statistics import refresh_statistics
    from collector.core.database import execute, on_postgres, writing
    from collector.models import Painting

    if Painting.objects.exists():
        parser.error("this installation is not empty")
    rng = np.random.default_rng(options.seed)
    # Generated rows need no check of their foreign keys, and no commit before the end.
    for setting in (
        ["SET session_replication_role = replica"]
        if on_postgres()
        else ["PRAGMA cache_size = -4000000", "PRAGMA temp_store = MEMORY"]
    ):
        execute(setting)
    with TemporaryDirectory() as scratch:
        names, neighbours = _add_paintings(round(PAINTINGS * options.scale), Path(scratch), rng)
        _import_first_impressions(names, round(IMPORTED * options.scale), Path(scratch, "generated.csv"), rng)
    with writing():
        _add_answers(round(COLLECTED * options.scale), neighbours, rng)
    for statement in connection.ops.sequence_reset_sql(no_style(), list(apps.get_app_config("collector").get_models())):
        execute(statement)
    if on_postgres():
        execute("VACUUM ANALYZE")
    with writing():
        recount()
    refresh_statistics()


if __name__ == "__main__":
    main()
