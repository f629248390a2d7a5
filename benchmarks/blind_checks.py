"""How often a blind check of the proposed size detects a true gap, in simulated checks."""

from collections.abc import Iterator

import numpy as np

from benchmarks.common import print_table
from collector.collecting.power import smallest_gaps
from tests.support.blind_checks import detection_rate, random_pairs

CHECKS = 2000


def rows() -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for collection, paintings in (("never", 10**7), ("400 paintings a side", 400)):
        pairs = random_pairs(5000, paintings, rng)
        gaps = smallest_gaps(pairs.tolist(), 2)
        for gap in (0.1, 0.15, 0.2, 0.3):
            needed = int(np.argmax(gaps <= gap)) + 1
            rates = [detection_rate(pairs[:needed], low, gap, rng, checks=CHECKS) for low in (0.5 - gap / 2, 0.25)]
            yield [collection, f"{100 * gap:.0f}", f"{needed:,}", *(f"{rate:.0%}" for rate in rates)]


if __name__ == "__main__":
    print_table(["Pairs share paintings", "Gap", "Pairs", "Detected, around 50%", "Detected, up from 25%"], rows())
