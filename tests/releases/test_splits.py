import polars as pl
import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from collector.models import Painting
from collector.releases.dataset import Dataset
from collector.releases.freezing import freeze
from collector.releases.sets import TEST_SETS, TRAINING_SETS
from tests.support.gallery import import_rows

HEADER = ["art_style", "painting", "emotion", "utterance", "version", "split"]


def rows_of(name, old=1, new=0, split="", text="why"):
    return [["S", name, "awe", text, version, split] for version in ["old"] * old + ["new"] * new]


def make_twins(*names):
    twins = Painting.objects.filter(name__in=names)
    twins.update(twin_group=min(twins.values_list("pk", flat=True), default=None))


def splits():
    return dict(Dataset().rows.select("painting", "split").rows())


paintings = st.tuples(
    st.sampled_from([0, 1, 5, 41]),
    st.integers(0, 3),
    st.sampled_from(["", "", "train", "val", "test"]),
    st.integers(0, 12),
)


@given(drawn=st.lists(paintings, min_size=1, max_size=25))
def test_no_painting_or_duplicate_is_in_both_a_training_and_a_test_set(db, drawn):
    with transaction.atomic():
        import_rows(
            [row for n, (old, new, split, _) in enumerate(drawn) for row in rows_of(f"p{n}", old, new, split)], HEADER
        )
        for group in range(13):
            make_twins(*(f"p{n}" for n, each in enumerate(drawn) if each[3] == group))
        rows = Dataset().rows
        transaction.set_rollback(True)

    def groups(sets):
        return {drawn[int(name[1:])][3] for name in rows.filter(pl.any_horizontal(sets))["painting"]}

    assert groups(TRAINING_SETS).isdisjoint(groups([*TEST_SETS, "val"]))
    assert groups(["val"]).isdisjoint(groups(TEST_SETS))


def test_the_sets_have_their_sizes_and_hold_only_text(db):
    table = [row for n in range(2000) for row in rows_of(f"p{n}", 5, 1) + rows_of(f"p{n}", text="")]
    import_rows(table + rows_of("famous", 41, 7), HEADER)
    rows = Dataset().rows
    size = {name: int(rows[name].sum()) for name in (*TRAINING_SETS, *TEST_SETS, "val")}
    assert [size["new"] / 2000, size["val"] / 12000, size["test_new"] / 2000] == pytest.approx(
        [0.85, 0.05, 0.1], abs=0.02
    )
    assert [size[name] / size["new"] for name in TRAINING_SETS] == [1, 5, 6, 1, 2, 2]
    assert (size["test_ref"], size["test_old"]) == (5 * size["test_new"], 5 * -(-size["test_new"] // 2))
    assert (size["test_all"], size["test_40"]) == (size["test_new"] + size["test_old"], 41)
    assert rows.filter("old_small")["old_large"].all()
    assert 0.6 < rows.filter("old_small")["painting"].n_unique() / size["new"] < 0.75  # rows are sampled, not paintings
    assert not rows.filter(pl.any_horizontal(list(size)))["utterance"].eq("").any()
    assert not rows.filter(painting="famous").select(pl.any_horizontal(TRAINING_SETS).any()).item()


def test_an_imported_split_is_honoured_and_a_release_fixes_the_rest(db):
    import_rows(
        [row for n in range(60) for row in rows_of(f"p{n}")]
        + rows_of("given", 50, split="train")
        + rows_of("kept", split="rest"),
        HEADER,
    )
    before = splits()
    assert (before["given"], before["kept"], before["p0"], before["p1"]) == ("train", "test_40", "train", "train")
    freeze()
    newcomers = [row for n in range(60) for row in rows_of(f"a{n}")]
    import_rows(newcomers + rows_of("p0", 45, text="more") + rows_of("p1", split="test", text="late"), HEADER)
    for n in range(60):
        make_twins(f"a{n}", f"p{n}")
    assert splits() == before | {f"a{n}": before[f"p{n}"] for n in range(60)}
    assert freeze().manifest["imported_splits_overruled"] == 1


def test_the_manifest_counts_pairs_that_cross_splits(db):
    header = [*HEADER, "anchor_art_style", "anchor_painting"]
    pairs = [("a", "train", "b"), ("b", "test", "a"), ("c", "train", "a")]
    import_rows([["S", name, "awe", "why", "new", split, "S", anchor] for name, split, anchor in pairs], header)
    assert freeze().manifest["pairs_across_splits"] == 2
