"""How often the comparison's 95% intervals hold the truth, in seeded crowds of several shapes."""

import argparse
from collections.abc import Iterator

from benchmarks.common import print_table
from tests.support.crowds import Crowd

CROWDS = {
    "The smallest allowed: 30 pairs, 10 paintings, 5 writers a side": Crowd(30, 10, 5),
    "300 pairs, 60 paintings, 30 writers": Crowd(300, 60, 30),
    "The same, where a few write most": Crowd(300, 60, 30, uneven=True),
    "The same, where nobody has habits": Crowd(300, 60, 30, habit=0),
    "300 pairs, each with its own painting and writers": Crowd(300, 300, 0),
}


def cells(coverage: dict[str, dict[str, float]]) -> list[str]:
    return [" / ".join(f"{share:.0%}" for share in sides.values()) for sides in coverage.values()]


def rows(runs: int) -> Iterator[list[str]]:
    for name, crowd in CROWDS.items():
        yield [name, *cells(crowd.coverage(runs))]
    yield ["The second, with texts taken as independent", *cells(Crowd(300, 60, 30).coverage(runs, by_row=True))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=150)
    print("Each cell: first impressions / contrastive / difference")
    print_table(["Crowd", "Length", "Vocabulary", "Specificity"], rows(parser.parse_args().runs))
