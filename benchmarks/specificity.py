"""Specificity on COCO, whose captions describe their photographs. Shuffled among them, they must fall to chance."""

import numpy as np

from benchmarks.coco import load_coco, set_up
from benchmarks.common import print_table

SHUFFLES = 20


def main() -> None:
    photos = load_coco(set_up(__doc__))
    from collector.reporting.specificity import embed_texts, neighbours_of, specificity
    from collector.similarity.stored import GRID

    ids, rng = np.array(list(photos)), np.random.default_rng(0)
    neighbours = neighbours_of(ids)

    def embedded(most_words: int | None) -> np.ndarray:
        captions = (photo["captions"][turn] for turn in range(5) for photo in photos.values())
        return embed_texts([" ".join(text.split()[:most_words]) for text in captions]).reshape(5, len(ids), -1)

    whole = embedded(None)
    cases = {
        "As written": whole,
        "Their first four words": embedded(4),
        f"Shuffled among the photographs, {SHUFFLES} times": np.concatenate(
            [rng.permutation(whole, axis=1) for _ in range(SHUFFLES)]
        ),
    }
    rows = []
    for name, texts in cases.items():
        scores = specificity(texts, ids, neighbours)
        by_photo = scores.mean(0)
        margin = 1.96 * by_photo.std(ddof=1) / np.sqrt(len(ids))
        rank, first = 1 + GRID * (1 - scores.mean()), (scores == 1).mean()
        rows.append([name, f"{scores.mean():.1%} ± {100 * margin:.1f}", f"{rank:.1f}", f"{first:.1%}"])
    print_table(
        ["Captions", "Specificity", "Mean rank", "Ranked first"], [*rows, ["A random ranking", "50%", "13", "4%"]]
    )


if __name__ == "__main__":
    main()
