"""Each speaker on COCO's held-out photographs, against itself given the photographs shuffled."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.coco import load_coco, set_up
from benchmarks.common import print_table


def rows() -> Iterator[list[str]]:
    from collector.models import Release, Speaker
    from collector.releases.freezing import freeze
    from collector.research.speakers import roster, scoring
    from collector.research.speakers.captioning import caption
    from collector.research.speakers.evaluation import references
    from collector.research.speakers.training import train

    release = Release.objects.first() or freeze()
    for architecture, name in reversed(Speaker.Architecture.choices):
        started = time.perf_counter()
        speaker = train(roster.define_speaker(release=release, architecture=architecture).pk)
        took, (test, _) = time.perf_counter() - started, references(speaker, "test_ref")
        said, texts = caption(speaker, test.select("painting", "emotion").rows()), test["text"].to_list()
        # Every caption moves to another photograph.
        order = np.random.default_rng(0).permutation(len(said))
        moved = [said[source] for _, source in sorted(zip(order, np.roll(order, 1), strict=True))]
        right, shuffled = scoring.resampled_scores(said, texts), scoring.resampled_scores(moved, texts)
        [gain] = [
            each for each in scoring.with_intervals(scoring.difference(right, shuffled)) if each["metric"] == "CIDEr"
        ]
        pairs = [
            f"{right[metric][0]:.2f} / {shuffled[metric][0]:.2f}" if metric in right else "no Java"
            for metric in METRICS
        ]
        yield [name, *pairs, "{value:.2f} ({low:.2f} to {high:.2f})".format(**gain), f"{took:.0f} s"]


METRICS = ("BLEU-1", "BLEU-4", "ROUGE-L", "METEOR", "CIDEr")


def main() -> None:
    coco = set_up(__doc__)
    load_coco(coco)
    print_table(["Speaker (real / shuffled)", *METRICS, "CIDEr gain (95% interval)", "Training"], rows())


if __name__ == "__main__":
    main()
