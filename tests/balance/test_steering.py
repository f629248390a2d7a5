from collections import Counter

import pytest
from django.apps import apps

from collector.balance.campaign import load_campaign
from collector.balance.progress import load_answers, picks_of
from collector.balance.simulation import lease, simulate_study
from collector.balance.snapshot import load_snapshot
from collector.balance.statistics import current_figures, refresh_statistics
from collector.crowd.study_state import set_state
from collector.models import Assignment, Study


def leased(districts):
    return [districts[pk] for pk in Assignment.objects.order_by("pk").values_list("anchor__painting", flat=True)]


def plan_of(study):
    campaign = load_campaign(study, load_snapshot(), picks_of(load_answers(study)))
    lean, votes = campaign.lean_and_votes()
    state = {name: getattr(campaign, name) for name in ("answered", "picks", "leased", "free")}
    return campaign, campaign.planner().plan(lean=lean, votes=votes, **state)


def test_a_crowd_goes_to_the_one_sided_districts_in_the_order_that_the_simulation_takes(districts, make_study, person):
    study = make_study()
    campaign, plan = plan_of(study)
    refresh_statistics()
    for _ in range(24):
        person().join(study.link)
    assert Counter(leased(districts)).keys() == {0, 1}
    assert 8 <= leased(districts).count(0) <= 16
    assert Counter(Assignment.objects.values_list("anchor", flat=True)) == Counter(
        campaign.ids[lease(plan, campaign.free, 24)].tolist()
    )


def test_open_leases_count_against_their_neighbourhood(districts, make_study, person):
    study = make_study()
    study.anchors.filter(painting__in=[pk for pk, district in districts.items() if district == 0]).update(turn=0)
    for _ in range(20):
        person().join(study.link)
    refresh_statistics()
    for _ in range(8):
        person().join(study.link)
    assert leased(districts) == [0] * 20 + [1] * 8


def test_the_papers_order_is_left_alone(districts, make_study):
    study = make_study(order="paper")
    before = list(study.anchors.order_by("pk").values_list("turn", "stride"))
    refresh_statistics()
    assert list(study.anchors.order_by("pk").values_list("turn", "stride")) == before


def test_run_to_the_end_adaptive_order_asks_every_question(gallery, make_study, person):
    study = make_study(per_anchor=2)
    for _ in range(5):
        refresh_statistics()
        someone = person()
        if someone.join(study.link).is_task:
            someone.work()
    assert Counter(Assignment.objects.values_list("anchor", flat=True)) == dict.fromkeys(
        study.anchors.values_list("pk", flat=True), 2
    )


def test_a_study_closes_at_its_target_and_can_be_reopened(districts, make_study, person):
    study, someone = make_study(balance_target=current_figures()["neighbourhood_bias"] - 0.005), person()
    refresh_statistics()
    someone.join(study.link)
    someone.work()
    refresh_statistics()
    study.refresh_from_db()
    assert (study.state, "closed by itself" in study.closed_because) == ("closed", True)
    set_state(study, Study.State.OPEN)
    refresh_statistics()
    assert Study.objects.get().state == "open"


def test_the_simulation_is_seeded_starts_from_the_data_and_changes_nothing(districts):
    def everything():
        return [list(model.objects.values()) for model in apps.get_app_config("collector").get_models()]

    before, figures = everything(), current_figures()
    paper, adaptive = (simulate_study(policy=policy, seed=3)["curve"] for policy in ("paper", "adaptive"))
    assert everything() == before
    assert simulate_study(policy="adaptive", seed=3)["curve"] == adaptive != simulate_study(policy="adaptive")["curve"]
    for name in ("neighbourhood_bias", "positive", "negative"):
        assert paper[0][name] == pytest.approx(figures[name], abs=1e-6)
    assert [point["tasks"] for point in adaptive][:3] == [0, 32, 64]
    assert paper[-1]["tasks"] == adaptive[-1]["tasks"] == 5 * figures["biased_paintings"]
    assert adaptive[5]["neighbourhood_bias"] < 0.9 * paper[5]["neighbourhood_bias"]
