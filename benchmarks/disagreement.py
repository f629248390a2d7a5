"""The disagreement models on real individual labels (MD-Agreement, Leonardelli et al. 2021)."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from collector.research.disagreement import heads
from collector.research.disagreement.agreement import alpha, correlation, macro_f1


def measure(path: Path, seed: int) -> dict[str, float]:
    data = np.load(path)
    features, split = heads.standardised(data["features"]), data["split"]
    labels = heads.Labels(data["item"], data["rater"], data["label"].astype(int))
    counts = labels.counts(labels.item, len(split), 2)
    train, test = labels[split[labels.item] == "train"], labels[split[labels.item] == "test"]
    model = heads.MajorityModel(features, counts * (split == "train")[:, None], seed)
    disco = heads.DisCo(features, train, labels.rater.max() + 1, 2, seed)
    items = np.flatnonzero(split == "test")
    by_majority, by_disco = model.predict(test.item), disco.predict(test)
    minority, rows = test.label != counts.argmax(1)[test.item], np.arange(len(test.label))
    return {
        "Krippendorff's alpha": alpha(counts) or 0,
        "r of confidence with agreement": correlation(
            model.map.confidence, (counts.max(1) / counts.sum(1))[model.items]
        )
        or 0,
        "Majority labels, majority model: macro F1": macro_f1(counts[items].argmax(1), model.predict(items).argmax(1)),
        "Individual labels, majority model: macro F1": macro_f1(test.label, by_majority.argmax(1)),
        "Individual labels, DisCo: macro F1": macro_f1(test.label, by_disco.argmax(1)),
        "Minority labels, majority model: mean probability": by_majority[rows, test.label][minority].mean(),
        "Minority labels, DisCo: mean probability": by_disco[rows, test.label][minority].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="An .npz of item, rater, label, split and features.")
    runs = [measure(parser.parse_args().labels, seed) for seed in range(3)]
    figures = {name: [run[name] for run in runs] for name in runs[0]}
    print_table(
        ["Figure", "Mean of 3 seeds", "Range"],
        ([name, f"{np.mean(each):.3f}", f"{min(each):.3f}–{max(each):.3f}"] for name, each in figures.items()),
    )


if __name__ == "__main__":
    main()
