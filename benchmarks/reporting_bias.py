"""Presence models trained on COCO's captions, and cross-validated on its object labels, which they never see."""

import re

import numpy as np

from benchmarks.coco import load_coco, set_up
from benchmarks.common import print_table

FOLDS, FEWEST_MENTIONS = 5, 5


def mean_average_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    hits = np.take_along_axis(truth, np.argsort(-scores, axis=0, kind="stable"), 0)[:, truth.any(0)]
    precision = hits.cumsum(0) / np.arange(1, len(hits) + 1)[:, None]
    return float(((precision * hits).sum(0) / hits.sum(0)).mean())


def main() -> None:
    coco = set_up(__doc__)
    from collector.research.extraction import load_features
    from collector.research.reporting_bias.analysis import word_embeddings
    from collector.research.reporting_bias.model import fit

    photos = load_coco(coco)
    lines = (line.partition(":") for line in (coco / "class_words.txt").read_text().splitlines())
    classes = {name.strip(): set(re.findall(r"\w+", words)) for name, _, words in lines if words.strip()}
    said = [set(re.findall(r"[a-z]+", " ".join(photo["captions"]).lower())) for photo in photos.values()]
    names = [name for name, words in classes.items() if sum(bool(words & each) for each in said) >= FEWEST_MENTIONS]
    mentioned = np.array([[bool(classes[name] & each) for name in names] for each in said])
    truth = np.array([[name in photo["objects"] for name in names] for photo in photos.values()])
    (whole, cells), start = load_features(list(photos)), word_embeddings(names)

    scores = {
        "Zero-shot CLIP, whole picture": whole @ start.T,
        "Zero-shot CLIP, best patch": (cells.astype(np.float32) @ start.T).max(1),
    }
    rng = np.random.default_rng(0)
    fold = rng.permutation(len(whole)) % FOLDS
    for origin, beginning in (("from nothing", np.zeros_like(start)), ("from zero-shot", start)):
        for held in (fold == number for number in range(FOLDS)):
            fitted = fit(whole[~held], cells[~held], mentioned[~held], beginning)
            for name, model in (("Plain classifier", fitted.plain), ("Presence × relevance", fitted.latent)):
                scores.setdefault(f"{name}, {origin}", np.zeros(truth.shape))[held] = model(whole[held], cells[held])

    samples = rng.integers(0, len(whole), (500, len(whole)))
    drawn = {
        name: np.array([mean_average_precision(each[rows], truth[rows]) for rows in samples])
        for name, each in scores.items()
    }
    found = {name: mean_average_precision(each, truth) for name, each in scores.items()}
    plain = "Plain classifier, from zero-shot"

    def interval(middle: float, values: np.ndarray, sign: str = "") -> str:
        low, high = 100 * (middle + np.percentile(values - values.mean(), [2.5, 97.5]))
        return f"{100 * middle:{sign}.1f} ({low:{sign}.1f} to {high:{sign}.1f})"

    print(
        f"{len(whole)} photographs, {len(names)} classes; captions mention {mentioned[truth].mean():.0%} of "
        "those present.\n"
    )
    print_table(
        ["Model", "Mean AP (95% interval)", "Against the plain classifier from zero-shot"],
        (
            [
                name,
                interval(found[name], drawn[name]),
                interval(found[name] - found[plain], drawn[name] - drawn[plain], "+"),
            ]
            for name in scores
        ),
    )


if __name__ == "__main__":
    main()
