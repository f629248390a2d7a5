"""The plan of a draft, and the forecast and progress of a study that runs."""

import json
from datetime import timedelta
from decimal import Decimal

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from collector.balance.curves import Curves, tasks_to_reach
from collector.balance.forecast import make_forecast
from collector.balance.plan import plan_of
from collector.balance.simulation import simulate_study
from collector.balance.statistics import current_figures, refresh_statistics
from collector.collecting.studies import change_settings
from collector.crowd.launch import study_warnings
from collector.crowd.prices import pay_at
from collector.crowd.study_state import set_state
from collector.models import Job, Report, Study
from tests.support.gallery import POSITIVE, copied_gallery, import_rows


def planned(study, **options):
    return plan_of(study, make_forecast(study), **options)


def simulated_tasks(bias, **options):
    curves = [simulate_study(policy="adaptive", seed=seed, **options)["curve"] for seed in range(10, 16)]
    tasks = [point["tasks"] for point in curves[0]]
    return np.mean([tasks_to_reach(tasks, [point["neighbourhood_bias"] for point in curve], bias) for curve in curves])


def test_many_people_per_anchor_do_not_blur_the_plan(districts, make_study):
    study = make_study(draft=True, per_anchor=1000)
    forecast = make_forecast(study)
    needed = simulated_tasks(0.3, per_anchor=1000, tasks=320)
    assert plan_of(study, forecast, target=0.3)["tasks"] == pytest.approx(needed, rel=0.15)
    whole = plan_of(study, forecast)
    assert whole["tasks"] == 1000 * current_figures()["biased_paintings"]
    assert (whole["bias"], "set a budget" in whole["warnings"][0]) == (None, True)


def test_a_draft_gets_the_simulations_tasks_priced_with_proposed_pay_and_the_fee(districts, make_study):
    study = make_study(draft=True, recruiter="prolific", balance_target=0.3)
    forecast = make_forecast(study)
    plan = plan_of(study, forecast)
    needed = simulated_tasks(0.3)
    assert plan["tasks"] == pytest.approx(needed, rel=0.15)
    assert plan["low"]["tasks"] <= needed <= plan["high"]["tasks"] != plan["low"]["tasks"]
    people = -(-plan["tasks"] // 10)
    assert (plan["people"], plan["minutes_per_visit"], plan["pay"]) == (people, 13, Decimal("1.95"))
    assert plan["hours"] == pytest.approx(people * 13 / 60, abs=0.01)
    assert plan["money"] == round(people * Decimal("1.95") * Decimal("1.333"), 2)
    assert [plan["curve"][0][name] for name in ("tasks", "money")] == [0, 0]
    assert plan["curve"][0]["bias"] == pytest.approx(current_figures()["neighbourhood_bias"], abs=1e-6)
    assert plan["curve"][-1]["tasks"] == 5 * current_figures()["biased_paintings"]

    assert [plan_of(study, forecast, target=target)["reach"] for target in (0.0, 0.99)] == ["no", "met"]
    change_settings(study, {"pay": Decimal(1), "seconds_per_task": 30, "fee_percent": 10, "task_budget": 20})
    plan = plan_of(study, forecast)
    assert (plan["minutes_per_visit"], plan["money"], plan["places"]) == (8, Decimal("1.1") * people, 2)
    assert ["7.50 an hour" in plan["warnings"][0], "task budget" in plan["warnings"][-1]] == [True, True]


def test_a_budget_is_picked_on_the_drafts_page_and_an_old_tab_changes_nothing(districts, make_study, tab, run_jobs):
    study = make_study(draft=True, recruiter="prolific")
    assert ["being made" in tab("study", study.pk).text for _ in range(2)] == [True, True]
    assert (Job.objects.filter(kind="forecast").count(), run_jobs()) == (1, [])
    page, old = tab("study", study.pk), tab("study", study.pk)
    page = page.press("Use")
    study.refresh_from_db()
    assert (study.task_budget, study.pay) == (page.response.context["plan"]["curve"][1]["tasks"], Decimal("1.95"))
    assert "up to its budget" in page.text
    assert "have changed" in old.press("Use", task_budget=70).said("error")[0]
    assert "out of reach" in page.press("Show its cost", target=0).text
    assert "from 0 to 1" in page.press("Show its cost", target="nan").text
    page.press("Show its cost", target=0.4).press("Use this target")
    assert Study.objects.values_list("balance_target", "task_budget").get() == (0.4, study.task_budget)
    change_settings(study, {"per_anchor": 2})
    assert "being made" in tab("study", study.pk).text


def test_the_command_and_the_api_agree(districts, make_study, api, run_jobs, capsys):
    study, reader = make_study(draft=True, pay="2.00"), api("read")
    assert reader.get(f"studies/{study}/plan").json() == {"up_to_date": False, "plan": None}
    run_jobs()
    served = reader.get(f"studies/{study}/plan?target=0.3").json()
    call_command("plan", study.slug, "--target", "0.3", "--json")
    printed = json.loads(capsys.readouterr().out)
    assert served["up_to_date"]
    assert {name: value for name, value in served["plan"].items() if value != printed[name]}.keys() == {"as_of"}
    call_command("plan", study.slug, "--target", "0.3")
    assert (
        f"{printed['people']} people, {printed['hours']:.1f} hours, {printed['money']} GBP" in capsys.readouterr().out
    )
    assert reader.get(f"studies/{study}/plan?target=2").status_code == 422
    for state in ("open", "closed"):
        set_state(study, Study.State(state))
    with pytest.raises(CommandError, match="closed"):
        call_command("plan", study.slug)


@pytest.mark.parametrize("kind", ["contrastive", "first-impression"])
def test_pictures_with_no_annotations_get_the_cost_of_both_rounds(db, make_study, tab, run_jobs, kind):
    paintings = copied_gallery(annotated=False)
    study = make_study(draft=True, recruiter="prolific", kind=kind)
    plan = planned(study)
    assert [(each["tasks"], each["high"]["tasks"]) for each in plan["rounds"]] == [(200, 200), (130, 200)]
    assert (plan["tasks"], plan["people"], plan["places"]) == (330, 33, 13 if kind == "contrastive" else 20)
    assert plan["money"] == sum(each["money"] for each in plan["rounds"])
    assert float(plan["money"] - plan["fee"]) == pytest.approx(9 * plan["hours"], rel=0.05)

    def page_after_jobs():
        tab("study", study.pk)
        run_jobs()
        return tab("study", study.pk).text

    assert "Both rounds" in page_after_jobs()
    import_rows([paintings[0].art_style, paintings[0].name, emotion, "", 5] for emotion in POSITIVE)
    page = page_after_jobs()
    assert ("The whole study" in page, "to be anchors: 39" in page) == (True, kind == "contrastive")


def test_the_first_round_asks_for_the_votes_that_are_missing_and_says_if_it_is_too_small(db, make_study):
    paintings = copied_gallery(annotated=False)
    import_rows([each.art_style, each.name, emotion, "", 3] for each in paintings for emotion in POSITIVE[1:4])
    assert planned(make_study(draft=True))["rounds"][0]["tasks"] == 80
    small, enough = (planned(make_study(draft=True, kind="first-impression", per_anchor=n)) for n in (1, 2))
    assert ("leaves pictures short" in small["warnings"][0], enough["warnings"]) == (True, [])


def test_a_draft_that_cannot_open_says_why(db, make_study, tab, run_jobs, api):
    study, reader = make_study(draft=True), api("read")
    tab("study", study.pk)
    assert (run_jobs(), "no paintings yet" in tab("study", study.pk).text) == ([], True)
    assert "no paintings yet" in reader.get(f"studies/{study}/plan").json()["detail"]


def test_the_forecast_takes_the_real_rate_of_no_image_and_the_real_time(districts, make_study, person):
    study, someone = make_study(tasks_per_visit=20, balance_target=0.4), person()
    before = planned(study)
    someone.join(study.link)
    someone.answer(choice="none")
    early = planned(study)
    assert (early["tasks"], early["seconds_per_task"]) == pytest.approx((before["tasks"], 60), rel=0.25)
    for number in range(19):
        someone.answer(**{"choice": "none"} if number % 2 else {})
    study.assignments.update(seconds=90)
    plan = planned(study)
    assert (plan["no_image_rate"], plan["times_from"], plan["minutes_per_visit"]) == (0.5, "answers", 32)
    assert plan["tasks"] == pytest.approx(2 * (before["tasks"] - 10), rel=0.2)
    assert plan["low"]["tasks"] < 0.8 * plan["tasks"] < 0.7 * plan["high"]["tasks"]


def test_the_pay_is_checked_against_the_real_median_from_the_fifth_person_on(paid_study, finished):
    def check(minutes):
        paid_study.visits.update(consented_at=F("completed_at") - timedelta(minutes=minutes))
        return " ".join(warning for warning in study_warnings(paid_study) if "median" in warning)

    for _ in range(4):
        finished()
    assert check(20) == ""
    finished()
    assert "3.30 an hour, below Prolific's minimum of 6. A pay of 3.00 would reach" in check(20)
    assert "6.60 an hour, below Prolific's recommended 9. A pay of 1.50 would reach" in check(10)
    assert check(7) == ""
    assert [planned(paid_study)[name] for name in ("times_from", "proposed_pay")] == ["visits", Decimal("1.05")]


def test_progress_is_toward_the_target_from_where_the_study_found_the_bias(districts, make_study, person, tab):
    def work(study):
        someone = person()
        someone.join(study.link)
        someone.work()
        refresh_statistics()
        return Report.objects.get(name=f"study:{study.pk}").data

    start = work(make_study())["bias"]
    study = make_study(balance_target=0.3)
    figures = work(study)
    assert figures["starting_bias"] == pytest.approx(start)
    assert figures["progress"] == pytest.approx((start - figures["bias"]) / (start - 0.3))
    change_settings(study, {"balance_target": figures["bias"] - 0.001})
    assert work(study)["progress"] == 1
    assert ("100% to its target" in tab("studies").text, "100%<small>" in tab("study", study.pk).text) == (True, True)


@given(st.decimals("0.01", 99, places=2), st.integers(1, 600))
def test_proposed_pay_is_the_least_that_reaches_the_rate(rate, minutes):
    pay = pay_at(rate, minutes)
    assert (pay - Decimal("0.01")) * 60 < rate * minutes <= pay * 60


@given(st.lists(st.tuples(*[st.floats(0, 1)] * 3), min_size=1, max_size=6), st.integers(0, 70), st.floats(0, 1))
def test_a_moved_forecast_starts_at_todays_bias_and_keeps_its_range(points, done, bias):
    low, expected, high = map(list, zip(*map(sorted, points), strict=True))
    moved = Curves([10 * step for step in range(len(points))], expected, low, high).from_here(done, bias)
    assert set(moved.at(0).values()) == {bias}
    assert moved.tasks[-1] == max(0, 10 * len(points) - 10 - done)
    assert all(0 <= a <= b <= c for a, b, c in zip(moved.low, moved.expected, moved.high, strict=True))
