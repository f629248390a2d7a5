from datetime import timedelta

import polars as pl
import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from collector.collecting.leases import expire_leases
from collector.collecting.studies import change_settings
from collector.crowd import review
from collector.crowd.flags.screening import screen
from collector.crowd.pay import hourly_rate
from collector.models import Annotation, Assignment, Decision, Flag, Visit
from collector.releases.freezing import freeze
from tests.support.audit import assert_consistent
from tests.support.gallery import make_gallery


def let_leases_run_out():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


@pytest.fixture
def one_place(db, make_study):
    make_gallery(30, positive=1, negative=0)
    return make_study(per_anchor=1)


def test_each_anchor_goes_to_its_number_of_different_people(gallery, make_study, person):
    study = make_study(per_anchor=2, tasks_per_visit=50)
    for _ in range(2):
        someone = person()
        someone.join(study.link)
        assert "no more paintings for you, so your visit counts as complete" in someone.work().text
    pairs = list(Assignment.objects.values_list("anchor", "participant"))
    assert len(pairs) == len(set(pairs)) == 40
    assert "no more paintings for you" in person().open(study.link).text
    assert Visit.objects.count() == 2


def test_somebody_who_finds_every_anchor_leased_waits_and_then_gets_it(one_place, person):
    first, second = person(), person()
    first.join(one_place.link)
    page = second.join(one_place.link)
    assert ("Please wait" in page.text, page.response.headers["Refresh"]) == (True, "10")
    let_leases_run_out()
    assert second.open(one_place.link).is_task


def test_waiting_ends_when_the_last_place_is_answered_or_patience_runs_out(one_place, person):
    first, second, third = person(), person(), person()
    for someone in (first, second, third):
        someone.join(one_place.link)
    assert "Please wait" in third.send().text
    Visit.objects.update(waiting_since=timezone.now() - timedelta(minutes=3))
    assert "You have finished" in third.send().text
    first.answer()
    assert "You have finished" in second.open(one_place.link).text


@pytest.mark.parametrize("place_taken", [False, True])
def test_a_late_answer_is_saved_and_is_surplus_only_if_its_place_went(one_place, person, place_taken):
    late, other = person(), person()
    late.join(one_place.link)
    let_leases_run_out()
    assert expire_leases() == 1
    if place_taken:
        other.join(one_place.link)
        other.answer()
    task = late.page
    late.answer()
    assert Assignment.objects.get(pk=task.assignment_id).surplus == place_taken
    assert Annotation.objects.filter(source=None).count() == 1 + place_taken
    assert Visit.objects.order_by("pk")[0].tasks_done == 1
    assert_consistent()


def test_activity_keeps_a_lease_and_coming_back_retakes_it(one_place, person):
    someone = person()
    task = someone.join(one_place.link)
    let_leases_run_out()
    assert someone.client.post(f"{one_place.link}still-here/", data=task.hidden).status_code == 204
    assert expire_leases() == 0
    let_leases_run_out()
    assert expire_leases() == 1
    assert someone.open(one_place.link).action == task.action
    assert_consistent()


def test_the_budget_caps_the_tasks_and_an_expired_lease_returns_to_it(gallery, make_study, person):
    study, idle, busy = make_study(task_budget=3), person(), person()
    idle.join(study.link)
    busy.join(study.link)
    assert "Please wait" in busy.work().text
    let_leases_run_out()
    busy.open(study.link)
    assert "You have finished" in busy.work().text
    assert Assignment.objects.filter(status="answered").count() == 3
    assert_consistent()


ACTS = ["answer", "answer", "none", "skip", "reload", "expire", "again", "exclude", "undo", "withdraw"]


@settings(max_examples=25)
@given(
    steps=st.lists(st.tuples(st.integers(0, 3), st.sampled_from(ACTS)), min_size=10, max_size=30),
    budget=st.sampled_from([None, 4]),
)
def test_places_and_tallies_add_up_whatever_people_do(db, make_study, person, admin, steps, budget):
    with transaction.atomic():
        make_gallery(8, positive=3, negative=0)
        study = make_study(per_anchor=2, task_budget=budget)
        people = [person() for _ in range(4)]
        tasks = [someone.join(study.link) for someone in people]
        for who, act in steps:
            someone = people[who]
            if someone.page.is_task and someone.page.status == 200 and act != "again":
                tasks[who] = someone.page
            answers = Assignment.objects.filter(status__in=Assignment.ANSWERS).order_by("pk")
            if act in ("answer", "again", "none", "skip") and tasks[who].is_task:
                skip = {"exit": "upsetting", "upsetting": tasks[who].candidates[0]}
                fields = {"none": {"choice": "none"}, "skip": skip}.get(act, {})
                fields |= {"utterance": ""} if fields else {}
                had_ended = Assignment.objects.get(pk=tasks[who].assignment_id).ended_at
                page = someone.answer(tasks[who], **fields)
                withdrawn = Visit.objects.get(pk=tasks[who].hidden["visit"]).withdrawn_at
                assert page.status in ({410} if withdrawn else {200, 409} if had_ended else {200})
                if page.status == 409 and who % 2:
                    if act == "skip":  # which it had not been asked about
                        someone.press("Replace it with this one")
                        someone.press("Skip this task")
                    assert someone.press("Replace it with this one").status == 200
            elif act == "expire":
                let_leases_run_out()
                expire_leases(limit=who + 1)
            elif act == "exclude" and answers:
                review.decide(answers.last(), "excluded", reviewer=admin.user, reason="test", whole_participant=who % 2)
            elif act == "undo" and Decision.objects.exists():
                review.undo(Decision.objects.last(), reviewer=admin.user)
            elif act == "withdraw":
                someone.send(someone.open(f"{study.link}withdraw/"))
            else:
                assert someone.open(study.link).status == 200
            assert_consistent()
        transaction.set_rollback(True)


@pytest.fixture
def let_seconds_pass(monkeypatch):
    """Otherwise the clock stands still, so that a slow machine adds no silence."""
    times = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: times[-1])
    return lambda seconds: times.append(times[-1] + timedelta(seconds=seconds))


@pytest.mark.parametrize("lease_minutes", [15, 600])
def test_when_somebody_waits_the_longest_silent_lease_gives_way(make_study, person, let_seconds_pass, lease_minutes):
    make_gallery(30, positive=7, negative=0)
    study, idlers, waiting = make_study(), [person() for _ in range(35)], person()
    tasks = []
    for each in idlers:
        let_seconds_pass(0.001)
        tasks.append(each.join(study.link))
    change_settings(study, {"lease_minutes": lease_minutes})
    let_seconds_pass(299)
    assert "Please wait" in waiting.join(study.link).text
    idlers[0].client.post(f"{study.link}still-here/", data=tasks[0].hidden)
    let_seconds_pass(2)
    assert (expire_leases(), waiting.open(study.link).is_task) == (0, True)
    assert Assignment.objects.get(status="expired").pk == tasks[1].assignment_id
    idlers[1].answer(utterance="Late, but worth saving all the same")
    assert Annotation.objects.get(source=None).assignment.surplus
    assert_consistent()


def test_a_clock_set_back_gives_no_duration_and_no_flag(gallery, make_study, person, settings):
    someone, study = person(), make_study(tasks_per_visit=1, pay=1)
    someone.join(study.link)
    later = timezone.now() + timedelta(hours=1)
    Assignment.objects.update(leased_at=later)
    Visit.objects.update(consented_at=later)
    someone.answer()
    screen()
    rows = pl.read_parquet(settings.HOME / "files" / freeze().folder / "annotations.parquet").drop_nulls("study")
    assert (rows["seconds"].to_list(), Flag.objects.count(), hourly_rate(study)["rate"]) == ([None], 0, None)
