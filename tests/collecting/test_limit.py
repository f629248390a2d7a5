"""The limit on a study's answers of one sign for one painting."""

import json
import random

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from collector.balance.campaign import load_campaign
from collector.balance.progress import load_answers, picks_of
from collector.balance.snapshot import load_snapshot
from collector.collecting.kinds import kind_of
from collector.collecting.studies import change_settings
from collector.collecting.study_file import copy_study, settings_of
from collector.collecting.tasks import Drawn, unpack
from collector.core.errors import InputError
from collector.crowd import review
from collector.models import Assignment, Neighbourhood, Painting, Study
from collector.releases.freezing import freeze
from tests.support.gallery import copied_gallery


def grid_of(study, anchor):
    """What a newcomer would be shown, nearest first."""
    neighbours = Neighbourhood.objects.get(pk=anchor.painting_id).ids
    drawn = Drawn(anchor.painting_id, anchor.sign, anchor.fixed_candidates, neighbours)
    return [pk for pk, _ in sorted(kind_of(study).draw_grid(study, drawn, 0), key=lambda each: each[1])]


def neighbours_of(anchor):
    return unpack(Neighbourhood.objects.get(pk=anchor.painting_id).ids)


@pytest.fixture
def crowded(gallery, make_study, person):
    """A limit of 2, and three people who hold the same anchor."""
    study = make_study(most_per_painting=2, tasks_per_visit=1)
    anchor = study.anchors.filter(sign=1).earliest("pk")
    study.anchors.filter(pk=anchor.pk).update(turn=0)
    people = [person() for _ in range(3)]
    for someone in people:
        someone.join(study.link)
    return study, anchor, people


def test_a_full_painting_gives_its_place_to_the_next_nearest_and_an_open_grid_stays_valid(crowded):
    study, anchor, (first, second, third) = crowded
    nearest = neighbours_of(anchor)
    first.answer(choice=nearest[0])
    assert grid_of(study, anchor) == nearest[:24]
    second.answer(choice=nearest[0])
    assert grid_of(study, anchor) == nearest[1:25]
    assert nearest[0] in third.open(study.link).candidates
    third.answer(choice=nearest[0])
    assert Assignment.objects.filter(choice=nearest[0], holds_place=True).count() == 3


def test_only_the_studys_own_answers_of_that_sign_that_are_in_the_dataset_count(crowded, make_study, admin):
    study, anchor, people = crowded
    favourite = neighbours_of(anchor)[0]
    for someone in people[:2]:
        someone.answer(choice=favourite)
    people[2].press("On a closer look, I feel none of these four", choice=favourite)
    assert favourite not in grid_of(study, anchor)
    assert favourite in grid_of(make_study(most_per_painting=1), anchor)
    anchor.sign = -1
    assert favourite in grid_of(study, anchor)
    anchor.sign = 1
    review.decide(study.assignments.filter(status="answered").first(), "excluded", reviewer=admin.user, reason="Bot")
    assert favourite in grid_of(study, anchor)


def test_duplicates_share_one_limit(crowded):
    study, anchor, (first, second, _) = crowded
    nearest = neighbours_of(anchor)
    first.answer(choice=nearest[0])
    second.answer(choice=nearest[1])
    Painting.objects.filter(pk__in=nearest[:3]).update(twin_group=min(nearest[:3]))
    assert grid_of(study, anchor) == nearest[3:27]


@pytest.mark.parametrize(("size", "candidates"), [(8, "nearest"), (28, "nearest"), (40, "paper")])
def test_grids_never_shrink_and_the_planner_sees_the_same_ones(db, make_study, person, size, candidates):
    copied_gallery(size, positive=6, negative=2)
    study = make_study(most_per_painting=1, per_anchor=9, candidates=candidates, tasks_per_visit=4)
    rng, anchors = random.Random(size), list(study.anchors.order_by("resting_turn"))
    for _ in range(7):
        someone = person()
        someone.join(study.link)
        while someone.page.is_task:
            someone.answer(choice=rng.choice(someone.page.candidates))
        campaign = load_campaign(study, load_snapshot(), picks_of(load_answers(study)))
        for anchor, planned in zip(anchors, campaign.grids.draw(campaign.picks), strict=True):
            shown = grid_of(study, anchor)
            assert (len(shown), set(shown)) == (min(24, size - 1), set(planned) - {0})
            piles = campaign.picks.reshape(2, -1)[int(anchor.sign < 0)]
            left_out = list(set(neighbours_of(anchor)) - set(shown))
            assert piles[shown].max() <= piles[left_out].min(initial=np.iinfo(int).max)


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({}, 5),
        ({"order": "paper"}, 0),
        ({"candidates": "paper"}, 0),
        ({"order": "paper", "most_per_painting": 3}, 3),
        ({"most_per_painting": 0}, 0),
    ],
)
def test_the_limit_is_on_but_for_the_papers_settings_and_is_fixed_on_opening(gallery, make_study, settings, limit):
    study = make_study(**settings)
    assert study.most_per_painting == settings_of(study, private=False)["most_per_painting"] == limit
    assert copy_study(study).painting_limit == limit
    with pytest.raises(InputError, match="cannot change"):
        change_settings(study, {"most_per_painting": 9})


def test_a_release_records_the_limit(crowded):
    study, _, people = crowded
    people[0].answer()
    release = freeze()
    assert [each["most_per_painting"] for each in release.manifest["studies"]] == [2]
    for name, line in (("README.md", "one sign on a painting | 2"), (f"studies/{study}.toml", "most_per_painting = 2")):
        with default_storage.open(f"releases/{release.pk}/{name}") as file:
            assert line in file.read().decode()


def test_the_commands_take_the_limit(gallery, capsys):
    call_command("create_study", "own", "--most-per-painting", "7")
    assert Study.objects.get().most_per_painting == 7
    for options, limit in (([], 5), (["--policy", "paper"], None), (["--most-per-painting", "2"], 2)):
        capsys.readouterr()
        call_command("simulate", "--json", *options)
        assert json.loads(capsys.readouterr().out)["most_per_painting"] == limit
