"""Teach on each rare style against the rest, beside scikit-learn, on the paintings in DIPTYCH_HOME.

A run labels ten paintings of the style and ten others, trains, and twice labels the first page of "Most uncertain".
The classifier's constants were chosen on painters and subjects. Its design was checked on these styles too.
"""

import argparse
from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.common import print_table, use_installation
from collector.research.teaching.classifier import teach

PAGE = 24
# At its default strength, scikit-learn's model learns little from unit vectors, so it gets the best of these.
PEERS = [
    {"alpha": penalty, "class_weight": weight} for penalty in (1, 0.1, 0.01, 0.001) for weight in (None, "balanced")
]


def f1(found: np.ndarray, truth: np.ndarray) -> float:
    return 2 * (found & truth).sum() / max(found.sum() + truth.sum(), 1)


def run(vectors: np.ndarray, truth: np.ndarray, seed: int, pages: int = 2) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    labelled = np.concatenate([rng.choice(np.flatnonzero(side), 10, replace=False) for side in (truth, ~truth)])
    taught = teach(vectors, labelled, truth[labelled].astype(int))
    for _ in range(pages):
        least_sure = np.argsort(taught.confidences, kind="stable")
        labelled = np.concatenate([labelled, least_sure[~np.isin(least_sure, labelled)][:PAGE]])
        taught = teach(vectors, labelled, truth[labelled].astype(int))
    found, rest = taught.categories == 1, ~np.isin(np.arange(len(truth)), labelled)
    figures = {"F1": f1(found, truth), "unlabelled": f1(found[rest], truth[rest]), "tagged": found.sum()}
    figures |= {"may miss": taught.missed[1], "missed": (truth & ~found).sum()}
    figures |= {"may be wrong": taught.wrong[1], "wrong": (found & ~truth).sum()}
    for number, options in enumerate(PEERS):
        theirs = LogisticRegression(max_iter=1000, **options).fit(vectors[labelled], truth[labelled]).predict(vectors)
        figures[f"peer {number}"] = f1(np.where(rest, theirs, truth), truth)
    return figures


def rare_styles(styles: np.ndarray) -> list[str]:
    return [name for name, count in Counter(styles.tolist()).most_common() if 0.02 <= count / len(styles) <= 0.15]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--pages", type=int, default=2)
    options = parser.parse_args()
    use_installation()
    from collector.models import Painting
    from collector.similarity.stored import load_vectors

    (ids, vectors), style_of = load_vectors(), dict(Painting.objects.values_list("pk", "art_style"))
    styles, means, far_off = np.array([style_of[pk] for pk in ids.tolist()]), {}, 0
    for name in rare_styles(styles):
        runs = [run(vectors, styles == name, seed, options.pages) for seed in range(options.seeds)]
        means[name] = {key: np.mean([each[key] for each in runs]) for key in runs[0]} | {"true": (styles == name).sum()}
        means[name] |= {"fewest": min(each["tagged"] for each in runs), "most": max(each["tagged"] for each in runs)}
        far_off += sum(not 0.5 <= each["tagged"] / means[name]["true"] <= 2 for each in runs)
    print(f"{far_off} of {len(means) * options.seeds} runs tag under half or over twice the true number.")
    overall = means["Mean"] = {key: np.mean([each[key] for each in means.values()]) for key in means[name]}
    best = max(range(len(PEERS)), key=lambda number: overall[f"peer {number}"])
    print(f"scikit-learn at its best, {PEERS[best]}; with its defaults, its mean F1 is {overall['peer 0']:.2f}.\n")
    header = ["Style", "Paintings", "Tagged (range)", "F1", "scikit-learn", "F1 on the unlabelled"]
    print_table(
        [*header, "Missed, said / true", "Wrong, said / true"],
        (
            [
                name,
                f"{each['true']:.0f}",
                "{tagged:.0f} ({fewest:.0f} to {most:.0f})".format(**each),
                *(f"{each[key]:.2f}" for key in ("F1", f"peer {best}", "unlabelled")),
                f"{each['may miss']:.0f} / {each['missed']:.0f}",
                f"{each['may be wrong']:.0f} / {each['wrong']:.0f}",
            ]
            for name, each in means.items()
        ),
    )


if __name__ == "__main__":
    main()
