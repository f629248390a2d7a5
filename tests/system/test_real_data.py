"""Known values of the real paintings and votes, where a copy of them is at hand."""

import json
import re

import numpy as np
import pytest

from benchmarks.teach_rare import rare_styles, run
from tests.support.site import Site, read_csv

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def real(real_data, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("real"))
    site.run("import_annotations", real_data / "votes.csv")
    site.run("import_paintings", real_data / "paintings")
    return site


def test_the_votes_give_the_known_balance(real):
    figures = real.json("stats")
    assert (figures["paintings"], figures["annotations"], figures["biased_paintings"]) == (1575, 8190, 881)
    assert (figures["positive"], figures["negative"]) == (5583 / 8190, 1866 / 8190)
    assert figures["neighbourhood_bias"] == pytest.approx(0.442, abs=0.005)
    real.study()
    assert real.query("SELECT sign, COUNT(*) FROM collector_anchor GROUP BY sign") == [(-1, 107), (1, 774)]


def test_neighbours_share_the_style_as_often_as_with_plain_clip(real):
    styles = dict(real.query("SELECT id, art_style FROM collector_painting"))
    lists = real.query("SELECT painting_id, ids FROM collector_neighbourhood")
    same = [styles[pk] == styles[other] for pk, ids in lists for other in memoryview(ids).cast("i")[:24]]
    assert sum(same) / len(same) == pytest.approx(0.696, abs=0.01)


def test_exactly_the_known_duplicates_are_grouped(real, real_data):
    def groups(pairs):
        return {frozenset(key for key, other in pairs if other == group) for _, group in pairs}

    known = [(f"{row['art_style']}/{row['painting']}", row["group"]) for row in read_csv(real_data / "duplicates.csv")]
    assert groups(real.query("SELECT key, twin_group FROM collector_painting WHERE twin_group IS NOT NULL")) == groups(
        known
    )


def test_the_votes_come_back_byte_for_byte(real, real_data):
    real.exported()
    assert (real.folder / "export/artemis_dataset_release_v0.csv").read_bytes() == (
        real_data / "votes.csv"
    ).read_bytes()


def test_adaptive_order_reaches_the_papers_balance_with_far_fewer_tasks(real):
    paper = real.json("simulate", "--policy", "paper")["curve"][-1]
    assert (paper["tasks"], paper["neighbourhood_bias"]) == (4405, pytest.approx(0.145, abs=0.015))
    assert (paper["positive"], paper["negative"]) == pytest.approx((0.49, 0.45), abs=0.01)
    adaptive = real.json("simulate", "--policy", "adaptive", "--per-anchor", 100, "--tasks", 2600)["curve"][-1]
    assert adaptive["neighbourhood_bias"] < paper["neighbourhood_bias"]


def test_the_defaults_need_far_fewer_tasks_and_spread_the_answers_at_a_bounded_cost_in_fit(real):
    code = """
import json
from benchmarks import simulation
simulation.PARTICIPANTS, simulation.LIMITS = ["standard", "selective"], [5]
results = simulation.measure(range(5))
def figures(who):
    fits = [results[who, limit]["fit"].mean() for limit in (5, simulation.PAPER)]
    return [simulation.fewer(results, who, 5), results[who, 5]["most_at_end"].max(), *fits]
print(json.dumps([figures(who) for who in simulation.PARTICIPANTS], default=float))"""
    (fewer, most, fit, papers_fit), (selective_fewer, selective_most, *_) = json.loads(real.python(code))
    assert fewer >= 1.8
    assert selective_fewer >= 2.7
    assert max(most, selective_most) <= 12
    assert papers_fit - fit <= 0.15


def test_teach_learns_every_rare_style(real):
    rows = real.query(
        "SELECT art_style, vector FROM collector_painting JOIN collector_embedding ON painting_id = id ORDER BY id"
    )
    styles, vectors = np.array([style for style, _ in rows]), np.array([np.frombuffer(each, "<f4") for _, each in rows])
    runs = {name: [run(vectors, styles == name, seed) for seed in range(3)] for name in rare_styles(styles)}
    means = {key: np.mean([each[key] for own in runs.values() for each in own]) for key in runs["Cubism"][0]}
    assert means["F1"] >= max(0.65, *(value for key, value in means.items() if key.startswith("peer")))
    assert all(0.5 <= each["tagged"] / (styles == name).sum() <= 2 for name, own in runs.items() for each in own)


def test_reporting_bias_follows_cocos_object_labels_on_the_held_out_half(real_data, site):
    table = site.run_python("-m", "benchmarks.reporting_bias", real_data / "coco", "--home", site.home).stdout
    _, per_answer, by_anyone, _, overall, _ = re.search(r"\| Held-out half \| (.*) \|", table)[1].split(" | ")
    estimated, true = map(int, re.findall(r"\d+", overall))
    assert min(float(per_answer), float(by_anyone)) >= 0.7
    assert abs(estimated - true) <= 10
