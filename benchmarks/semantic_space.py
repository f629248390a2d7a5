"""Trains a small GoEmotions classifier, and checks the semantic-space code with it on GoEmotions' test rows."""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from collector.core.progress import silent
from collector.research.semantics.classifier import Classifier
from collector.research.semantics.space import summarise
from tests.support.classifier import train_classifier


def read(path: Path, labels: int) -> tuple[list[str], np.ndarray]:
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    truth = np.zeros((len(rows), labels), np.float32)
    for number, (_, given, _) in enumerate(rows):
        truth[number, [int(label) for label in given.split(",")]] = 1
    return [text for text, *_ in rows], truth


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goemotions", type=Path)
    parser.add_argument("model", type=Path, help="The folder to save it in. One that exists is used as it is.")
    parser.add_argument("--rows", type=int, default=12_000)
    options = parser.parse_args()
    labels = (options.goemotions / "emotions.txt").read_text().split()
    if not options.model.exists():
        texts, truth = read(options.goemotions / "train.tsv", len(labels))
        train_classifier(options.model, texts[: options.rows], truth[: options.rows], labels)

    texts, truth = read(options.goemotions / "test.tsv", len(labels))
    classifier, started = Classifier(str(options.model)), time.perf_counter()
    scores = classifier.score(texts, silent)
    took = time.perf_counter() - started
    ranks, positives = scores.argsort(0).argsort(0) + 1, truth.sum(0)
    areas = ((ranks * truth).sum(0) - positives * (positives + 1) / 2) / (positives * (len(truth) - positives))
    summary = summarise(scores, np.ones(len(scores)))
    rows = {
        "Mean area under the ROC curve": areas.mean(),
        "Top label is right": truth[np.arange(len(truth)), scores.argmax(1)].mean(),
        "r of mean scores with the labels' true frequencies": np.corrcoef(summary["means"], truth.mean(0))[0, 1],
        "Mean absolute correlation": summary["mean_absolute_correlation"],
        "Seconds for 1,000 texts": 1000 * took / len(texts),
    }
    print_table(["Figure", "Value"], ([name, f"{value:.2f}"] for name, value in rows.items()))


if __name__ == "__main__":
    main()
