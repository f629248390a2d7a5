import numpy as np
import polars as pl
import pytest
from django.core.files.storage import default_storage
from scipy.special import expit

from collector.core import results
from collector.core.errors import InputError
from collector.research.reporting_bias import analysis, model, rates
from collector.research.things import mentions, things, words_for
from tests.support.gallery import import_rows, make_gallery


def named(text):
    return set(mentions(pl.Series([text]))["word"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The trees, the TREE and the skies are nice; I'm trying not to lack calm", {"tree", "sky"}),
        ("A lady's hands", {"woman", "person", "hand"}),
        ("a hot-dog, and two teddy\nbears", {"hot dog", "food", "teddy bear", "toy"}),
        ("handsome orange season", set()),
        ("", set()),
    ],
)
def test_only_visible_things_are_found(text, expected):
    assert named(text) == expected


def test_every_word_of_the_list_names_its_thing():
    pairs = [(word, thing) for thing in things() for word in words_for(thing)]
    found = set(mentions(pl.Series([word for word, _ in pairs])).rows())
    assert found >= {(row, thing) for row, (_, thing) in enumerate(pairs)}


def simulated(size, seed, levels=(-3, -2, -1, 0, 1, 2)):
    """The things are about equally common, and differ in how much people care to name them."""
    rng = np.random.default_rng(seed)
    present = rng.random((size, len(levels))) < 0.25
    evidence = rng.normal(-3.5, 1.2, present.shape) + 3 * present
    said = rng.binomial(5, present * expit(np.array(levels) + rng.normal(0, 1, present.shape)))
    return evidence, said, present


@pytest.mark.parametrize("seed", range(3))
def test_presence_is_told_from_mention(seed):
    evidence, said, present = simulated(1500, seed)
    fitted = model.fit(evidence, said, np.full(1500, 5))
    shares = rates.by_answer(fitted, said, np.full(1500, 5))
    found = [rates.of_thing(fitted, said, column, share) for column, share in enumerate(shares)]
    assert (said[:, 0] > 0).sum() < 0.4 * present[:, 0].sum()
    assert [each["present"] for each in found] == pytest.approx(present.sum(0), rel=0.3)
    assert [each["by_anyone"] for each in found] == pytest.approx((said > 0).sum(0) / present.sum(0), abs=0.12)
    assert shares == pytest.approx(said.sum(0) / 5 / present.sum(0), abs=0.08)
    assert all(each[f"{key}_low"] <= each[key] <= each[f"{key}_high"] for each in found for key in ("present", "all"))


def test_only_real_differences_between_groups_are_called_more_than_chance():
    """A painting's answers lean to one group and agree with each other, and some things are hardly ever named."""

    def differences(seed, less_for_last):
        rng = np.random.default_rng(seed)
        present = rng.random((600, 40)) < 0.2
        chance = present * expit(np.linspace(-4, 1, 40) + rng.normal(0, 1.5, present.shape))
        few = rng.binomial(5, rng.beta(0.1, 0.6, 600))
        said = [
            rng.binomial(5 - few[:, None], chance),
            rng.binomial(few[:, None], chance * ([1] * 39 + [less_for_last])),
        ]
        return rates.difference(model.Fitted(present * 1.0, None, None), said, [5 - few, few])

    assert sum((differences(seed, 1) > 1).any() for seed in range(100)) <= 5
    assert sum(np.flatnonzero(differences(seed, 0.1) > 1).tolist() == [39] for seed in range(100)) >= 70


@pytest.fixture
def explained(db, monkeypatch):
    """Half of 120 paintings show a tree, which most who feel awe name, and nobody who feels fear."""
    paintings, rng = make_gallery(120, annotated=False), np.random.default_rng(0)
    shows = {painting.pk: number < 60 for number, painting in enumerate(paintings)}

    def text(painting, emotion):
        tree = " tree" if shows[painting.pk] and emotion == "awe" and rng.random() < 0.7 else ""
        return f"a nice{tree} {rng.integers(10**9)}" + (" with a cold heart of stone" if rng.random() < 0.1 else "")

    import_rows(
        [each.art_style, each.name, emotion, text(each, emotion), 5]
        for each in paintings
        for emotion in ["awe"] * 3 + ["fear"] * 2
    )

    def evidence_for(ids, wanted, progress):
        return np.array([[1.0 if shows[pk] and thing == "tree" else -5.0 for thing in wanted] for pk in ids])

    monkeypatch.setattr(analysis, "evidence_for", evidence_for)
    return paintings


def test_the_page_answers_its_question_and_charts_only_groups_that_exist(explained, tab):
    found = analysis.analyse()
    [tree] = found["words"]
    assert (tree["word"], found["not_seen"]) == ("tree", ["rock"])
    assert (tree["present"], tree["positive"], tree["negative"]) == (
        pytest.approx(60, abs=2),
        pytest.approx(0.7, abs=0.08),
        0,
    )
    page = tab("analysis", "reporting-bias").text
    assert "When this thing is in a painting, at least one explanation mentions it about" in page
    assert ("by sign" in page, "ontrastive" in page.partition("<main")[2]) == (True, False)
    assert "More than chance: tree." in page
    table = pl.read_csv(default_storage.open(results.latest("reporting-bias").data["files"]["table"]).read())
    assert (table["presence"].sum(), table["painting"].null_count()) == (pytest.approx(tree["present"], abs=0.051), 1)

    rows = [[each.art_style, each.name, "sadness", "a dead tree", "new"] for each in explained[:30]]
    import_rows(rows, ["art_style", "painting", "emotion", "utterance", "version"])
    assert "had 600 annotations when this was computed, and has 630 now" in tab("analysis", "reporting-bias").text
    assert analysis.analyse()["words"][0]["contrastive"] == 1
    assert "What contrastive collection brought out" in tab("analysis", "reporting-bias").text


def test_a_result_of_the_method_that_failed_is_not_shown_and_its_table_is_kept(db, tab):
    earlier = {"paintings": 792, "words": [{"word": "nice", "present": 97.0}], "examples": [[1, "nice"]]}
    results.publish("reporting-bias", earlier, pl.DataFrame({"word": ["nice"]}), model=b"")
    page = tab("analysis", "reporting-bias").text
    assert ("run the analysis again" in page, "nice" in page) == (True, False)
    assert default_storage.exists(results.latest("reporting-bias").data["files"]["table"])


def test_too_little_data_says_how_much_is_needed(gallery):
    with pytest.raises(InputError, match=r"needs 100 paintings .* it has 40"):
        analysis.analyse()
