"""The comparison's mathematics, against hand-worked cases, a simulation, and real captions."""

import json
from itertools import combinations

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from collector.reporting import measures
from collector.reporting.intervals import Clusters
from collector.reporting.specificity import embed_texts
from tests.support.crowds import Crowd


def test_vocabulary_is_the_mean_over_every_possible_draw():
    every = np.mean([len(set(draw)) for draw in combinations("aaaabbc", 4)])
    assert measures.different_words(np.array([[4, 2, 1, 0]]), 4) == pytest.approx([every])


def test_with_nothing_shared_the_interval_is_that_of_a_paired_t_test():
    first, contrastive = np.random.default_rng(0).normal(10, 2, (2, 40))
    found = measures.compare_means(first, contrastive, Clusters(*[np.arange(40)] * 3))["difference"]
    expected = stats.ttest_rel(contrastive, first).confidence_interval()
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=1e-4)


def test_intervals_cover_the_truth_where_those_by_row_do_not():
    crowd = Crowd(120, 30, 12)
    coverage = crowd.coverage(150, names=["length"])["length"]
    assert all(0.9 <= share <= 0.99 for share in coverage.values()), coverage
    assert crowd.coverage(50, names=["length"], by_row=True)["length"]["difference"] < 0.85


def test_a_tie_with_a_neighbour_counts_half():
    neighbours = np.array([[0.0, 1], [1, 0], [-1, 0], [2, 0]])
    assert measures.outranked(np.array([[1.0, 0]]), np.array([1.0, 0]), neighbours) == [2.5 / 4]


@pytest.mark.long
def test_real_captions_are_specific_and_shuffled_ones_fall_to_chance(real_data):
    from collector.similarity.embedding import configured_encoder

    photos = list(map(json.loads, (real_data / "coco/images.jsonl").read_text().splitlines()[:25]))
    encoder = configured_encoder()
    files = (next((real_data / "coco/images").glob(f"{photo['image_id']:012}.*")) for photo in photos)
    pictures = encoder.images([encoder.pixels(Image.open(file).convert("RGB")) for file in files])
    texts = embed_texts([text for photo in photos for text in photo["captions"][:3]]).reshape(25, 3, -1)

    def score(order):
        return np.mean([measures.outranked(texts[order[n]], pictures[n], np.delete(pictures, n, 0)) for n in range(25)])

    rng = np.random.default_rng(0)
    assert score(range(25)) > 0.9
    assert np.mean([score(rng.permutation(25)) for _ in range(20)]) == pytest.approx(0.5, abs=0.05)
