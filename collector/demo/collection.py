"""Writes a generated collection as a user would have it: a folder of pictures and an ArtEmis file."""

import csv
from pathlib import Path

import numpy as np

from collector.demo.brushes import STYLES
from collector.demo.captions import caption
from collector.demo.moods import MOODS
from collector.demo.scenes import SCENES, Canvas
from collector.emotions import Emotion
from collector.progress import Progress, silent

SIZES = ((720, 540), (760, 500), (640, 600), (560, 680))


def write_collection(folder: Path, count: int, progress: Progress = silent) -> tuple[Path, Path]:
    """Painting n is the same on every run. Returns the pictures' folder and the annotation file."""
    weights = np.array([mood.weight for mood in MOODS.values()])
    rows = []
    for number in range(count):
        rng, voters = np.random.default_rng([number, 0]), np.random.default_rng([number, 1])
        style = list(STYLES)[number % len(STYLES)]
        scene, mood_name = (
            str(rng.choice(list(SCENES))),
            str(rng.choice(list(MOODS), p=weights / weights.sum())),
        )
        mood = MOODS[mood_name]
        canvas = Canvas(SIZES[rng.integers(2, 4) if scene == "flowers" else rng.integers(3)], mood, rng)
        SCENES[scene](canvas)
        path = folder / "paintings" / style / f"synthetic_{scene}-{mood_name}-{number + 1}.jpg"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_name(f".{path.name}")
            STYLES[style](canvas.image, rng).save(draft, quality=88)
            draft.rename(path)
        votes = voters.choice(len(Emotion), voters.integers(5, 8), p=np.array(mood.votes) / sum(mood.votes))
        for emotion in map(Emotion, votes):
            text = caption(emotion, canvas.things, mood.adjectives, voters)
            rows.append([style, path.stem, emotion.label, text, len(votes)])
        progress("Painting", number + 1, count)

    table = folder / "synthetic_annotations.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [["art_style", "painting", "emotion", "utterance", "repetition"], *rows]
        )
    return folder / "paintings", table
