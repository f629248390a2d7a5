import random

import numpy as np
import pytest
from django.urls import reverse

from collector.balance.blind_check import open_blind_check
from collector.balance.statistics import refresh_statistics
from collector.collecting.contrast import contrast
from collector.collecting.power import smallest_gaps
from collector.core.errors import InputError
from collector.models import Report
from tests.support.blind_checks import detection_rate, random_pairs
from tests.support.gallery import make_gallery


@pytest.mark.slow
@pytest.mark.parametrize("sincere", [True, False])
def test_sincere_participants_show_a_gap_and_random_clickers_none(db, make_study, person, admin, sincere, monkeypatch):
    monkeypatch.setattr(np.random, "default_rng", lambda seed=1: np.random.Generator(np.random.PCG64(seed)))
    rng = random.Random(1)
    random.seed(1)
    gloom = {painting.pk: rng.betavariate(0.5, 1) for painting in make_gallery(150, positive=100, negative=0)}
    study = make_study(tasks_per_visit=20, order="paper")
    for _ in range(4):
        someone = person()
        someone.join(study.link)
        while someone.page.is_task:
            grid = someone.page.candidates
            someone.answer(choice=rng.choices(grid, [gloom[pk] ** 2 if sincere else 1 for pk in grid])[0])

    check = open_blind_check(study, rng=rng)
    link = f"/s/{check.token}/"
    assert "not taken part before" in someone.open(link).text
    while (rater := person()).join(link).is_task:
        while (page := rater.page).is_task:
            assert (len(page.values("emotion")), "Other people felt" in page.text) == (9, False)
            rater.answer(emotion="fear" if rng.random() < gloom[int(page.hidden["choice"])] else "awe")
    refresh_statistics()
    result = Report.objects.get(name=f"study:{check.pk}").data["contrast"]
    assert result["pairs"] == 80
    assert result["low"] > 0.1 if sincere else result["low"] < 0 < result["high"]
    verdict = "carry a real contrast" if sincere else "does not show"
    assert verdict in admin.get(reverse("admin:study", args=[study.pk])).text


def test_the_interval_keeps_its_promise_when_picks_pile_up():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        gloom, popularity = rng.beta(0.5, 1, 300), rng.dirichlet(np.full(300, 0.3))
        pairs = np.column_stack(
            [rng.choice(300, 150, p=popularity), rng.integers(0, 300, 150), rng.choice([-1, -1, 1], 150)]
        )
        ratings = np.zeros((300, 9), int)
        ratings[:, 6] = rng.binomial(2, gloom)
        ratings[:, 1] = 2 - ratings[:, 6]
        result = contrast(pairs, ratings, np.array([1] * 4 + [-1] * 4 + [0]))
        covered += result["low"] <= 0 <= result["high"]
    assert 0.92 <= covered / 400 <= 0.98


@pytest.mark.parametrize(("gap", "paintings"), [(0.2, 100_000), (0.15, 400)])
def test_the_pairs_for_a_gap_detect_it_in_four_checks_of_five_also_when_they_share_paintings(gap, paintings):
    rng = np.random.default_rng(0)
    pairs = random_pairs(2000, paintings, rng)
    needed = int(np.argmax(smallest_gaps(pairs.tolist(), 2) <= gap)) + 1
    assert 0.75 <= detection_rate(pairs[:needed], 0.5 - gap / 2, gap, rng, checks=300) <= 0.87
    assert detection_rate(pairs[: needed // 2], 0.5 - gap / 2, gap, rng, checks=300) < 0.7


def test_the_page_and_the_api_give_the_pairs_for_a_gap_and_their_cost(db, make_study, person, tab, api):
    make_gallery(120, positive=60, negative=0)
    study, someone = make_study(tasks_per_visit=40, pay="3.00", fee_percent=50), person()
    someone.join(study.link)
    someone.work()
    refresh_statistics()

    def ask(gap):
        return api("read").get(f"studies/{study}/blind-checks/plan?gap={gap}")

    wide, narrow = ask(0.4).json(), ask(0.05).json()
    assert (wide["enough"], narrow["enough"], narrow["pairs"]) == (True, False, 40)
    assert 10 < wide["pairs"] < 40
    assert wide["smallest_gap"] <= 0.4
    assert wide["cost"] == f"{4.5 * -(-wide['ratings'] // 40):.2f}"
    assert [ask(gap).status_code for gap in (0, 15, "nan")] == [422] * 3

    page = tab("study", study.pk)
    assert "too few to detect a gap of 5 points" in page.press("Open a blind check…", points=5).text
    page.press("Open a blind check…", points=40).press("Open a blind check")
    assert len(study.blind_checks.get().checked_pairs) == wide["pairs"]


def test_a_check_needs_answers(gallery, make_study):
    with pytest.raises(InputError, match="at least 10"):
        open_blind_check(make_study())
