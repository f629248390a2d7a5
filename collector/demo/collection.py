"""Writes a generated collection as a user would have it: a folder of pictures and an ArtEmis file."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from collector.core.progress import Progress, silent
from collector.demo.brushes import STYLES
from collector.demo.captions import PHRASES, caption
from collector.demo.moods import MOODS, Mood
from collector.demo.scenes import SCENES, Canvas

SIZES = ((720, 540), (760, 500), (640, 600), (560, 680))


class Subject(NamedTuple):
    style: str
    name: str
    mood: Mood
    things: list[str]


def sketch(number: int) -> tuple[Subject, Canvas]:
    """Draw one painting's scene. Painting n is the same on every run."""
    rng, weights = np.random.default_rng([number, 0]), np.array([mood.weight for mood in MOODS.values()])
    scene, mood = str(rng.choice(list(SCENES))), str(rng.choice(list(MOODS), p=weights / weights.sum()))
    canvas = Canvas(SIZES[rng.integers(2, 4) if scene == "flowers" else rng.integers(3)], MOODS[mood], rng)
    SCENES[scene](canvas)
    style = list(STYLES)[number % len(STYLES)]
    return Subject(style, f"synthetic_{scene}-{mood}-{number + 1}", MOODS[mood], canvas.things), canvas


def write_collection(folder: Path, count: int, progress: Progress = silent) -> tuple[Path, Path]:
    """Paint the collection, and write its votes. Returns the pictures' folder and the annotation file."""
    rows = []
    for number in range(count):
        (style, name, mood, things), canvas = sketch(number)
        path = folder / "paintings" / style / f"{name}.jpg"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}")
            STYLES[style](canvas.image, canvas.rng).save(draft, quality=88)
            draft.rename(path)
        voters = np.random.default_rng([number, 1])
        votes = voters.choice(list(PHRASES), voters.integers(5, 8), p=np.array(mood.votes) / sum(mood.votes))
        for emotion in votes.tolist():
            rows.append([style, name, emotion, caption(emotion, things, mood.adjectives, voters), len(votes)])
        progress("Painting", number + 1, count)

    table = folder / "synthetic_annotations.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [["art_style", "painting", "emotion", "utterance", "repetition"], *rows]
        )
    return folder / "paintings", table
