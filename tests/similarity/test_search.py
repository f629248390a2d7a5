import faiss
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.similarity import duplicates, search


def collection(size, copies, seed):
    rng = np.random.default_rng(seed)
    vectors, sketches = (
        rng.normal(size=(size, 48)).astype(np.float32),
        rng.integers(0, 256, (size, 256), np.uint8),
    )
    picture = np.arange(size)
    picture[rng.choice(size, min(copies, size), replace=False)] = rng.integers(0, min(3, size), min(copies, size))
    vectors = vectors[picture] + rng.normal(0, 0.02, vectors.shape).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), sketches[picture], picture


def nothing(size):
    return search.Lists(np.full((size, 100), -1, np.int32), np.zeros((size, 100), np.float32), np.arange(size))


def assert_exact(lists, vectors, picture):
    cosines = vectors @ vectors.T
    assert ((lists.groups[:, None] == lists.groups) == (picture[:, None] == picture)).all()
    for row in range(len(vectors)):
        nearest = {}
        for other in np.argsort(-cosines[row]):
            if picture[other] != picture[row]:
                nearest.setdefault(picture[other], cosines[row, other])
        found = lists.neighbours[row][lists.neighbours[row] >= 0]
        assert len(set(picture[found])) == len(found)
        np.testing.assert_allclose(cosines[row, found], list(nearest.values())[:100], atol=1e-5)
        np.testing.assert_allclose(lists.similarities[row, : len(found)], cosines[row, found], atol=1e-5)


@given(size=st.integers(1, 300), copies=st.sampled_from([0, 5, 150]), seed=st.integers(0, 99))
def test_lists_are_exact_and_hold_no_twin_and_no_picture_twice(size, copies, seed):
    vectors, sketches, picture = collection(size, copies, seed)
    assert_exact(search.update(vectors, sketches, np.ones(size, bool), nothing(size)), vectors, picture)


@given(old=st.integers(2, 220), added=st.integers(0, 130), copies=st.sampled_from([0, 20]), changed=st.booleans())
def test_an_update_gives_what_a_search_from_scratch_would(old, added, copies, changed):
    size = old + added
    vectors, sketches, picture = collection(size, copies, old)
    earlier = vectors[:old].copy(), sketches[:old].copy()
    fresh = np.arange(size) >= old
    if changed:
        earlier[0][0], earlier[1][0], fresh[0] = earlier[0][1], earlier[1][1], True
    first, before = search.update(*earlier, np.ones(old, bool), nothing(old)), nothing(size)
    before.neighbours[:old], before.similarities[:old], before.groups[:old] = vars(first).values()
    assert_exact(search.update(vectors, sketches, fresh, before), vectors, picture)


def test_twins_need_the_pixels_to_agree():
    rng = np.random.default_rng(0)
    sketches = rng.integers(0, 256, (3, 256), np.uint8)
    sketches[2] = sketches[0] // 2 + 30
    first, second, cosines = np.array([0, 0, 0]), np.array([1, 2, 2]), np.array([0.99, 0.92, 0.7])
    assert duplicates.are_twins(first, second, cosines, sketches).tolist() == [False, True, False]


def test_a_graph_serves_a_huge_import_but_not_a_small_addition(monkeypatch):
    monkeypatch.setattr(search, "EXACT_UP_TO", 1000)
    vectors, sketches, _ = collection(2000, 0, seed=0)
    assert isinstance(search.build_index(vectors, 100), faiss.IndexFlatIP)
    assert isinstance(search.build_index(vectors, 2000), faiss.IndexHNSWFlat)
    found = search.update(vectors, sketches, np.ones(2000, bool), nothing(2000)).neighbours[:, :24]
    exact = np.argsort(-(vectors @ vectors.T), axis=1)[:, 1:25]
    assert (found[:, :, None] == exact[:, None, :]).any(2).mean() > 0.95


@pytest.mark.parametrize(
    ("cosine", "correlation", "same"),
    [(0.981, 0.61, False), (0.972, 0.96, False), (0.982, 0.85, True), (0.92, 1, True)],
    ids=["two forests", "two vases", "a crop", "a coarse copy"],
)
def test_pictures_of_one_motif_are_told_from_copies(cosine, correlation, same):
    wave = np.arange(256) * np.pi / 8
    sketches = (128 + 100 * np.cos([wave, wave + np.arccos(correlation)])).astype(np.uint8)
    assert duplicates.are_twins(np.array([0]), np.array([1]), np.array([cosine]), sketches).tolist() == [same]
