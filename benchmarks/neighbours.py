"""Neighbour lists for generated embeddings, beside a plain FAISS flat search."""

import argparse
import time

import faiss
import numpy as np

from benchmarks.common import print_table
from benchmarks.generate import PAINTINGS, embeddings
from collector.similarity import search


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=PAINTINGS)
    size, rng = parser.parse_args().size, np.random.default_rng(1)
    vectors, sketches = rng.permutation(embeddings(size + 100, rng)), rng.integers(0, 256, (size + 100, 256), np.uint8)
    lists = search.Lists(
        np.full((size + 100, search.KEPT), -1, np.int32),
        np.zeros((size + 100, search.KEPT), np.float32),
        np.arange(size + 100),
    )

    # Above the size at which Diptych is exact, the baseline searches for a sample and is scaled up.
    queries = size if size <= search.EXACT_UP_TO else 8192
    started = time.perf_counter()
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors[:size])
    exact = flat.search(vectors[:queries], search.KEPT + 1)[1][:, 1:]
    baseline = (time.perf_counter() - started) * size / queries

    started = time.perf_counter()
    first = search.update(
        vectors[:size],
        sketches[:size],
        np.ones(size, bool),
        search.Lists(*(part[:size] for part in vars(lists).values())),
    )
    whole = time.perf_counter() - started
    recall = (first.neighbours[:queries, :24, None] == exact[:, None, :24]).any(2).mean()

    lists.neighbours[:size], lists.similarities[:size], lists.groups[:size] = vars(first).values()
    started = time.perf_counter()
    search.update(vectors, sketches, np.arange(size + 100) >= size, lists)
    adding = time.perf_counter() - started
    row = [
        f"{size:,}",
        f"{baseline:.1f} s" + " (scaled)" * (queries < size),
        f"{whole:.1f} s",
        f"{recall:.4f}",
        f"{adding:.1f} s",
    ]
    print_table(["Paintings", "FAISS flat search", "Diptych", "Recall of the 24", "Adding 100"], [row])


if __name__ == "__main__":
    main()
