"""Real servers under a crowd."""

import copy
import json
import os
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tests.support import rerun
from tests.support.people import Person
from tests.support.services import wait_until
from tests.support.site import ROOT


def crowd(site, link, size, kind=Person):
    people = [kind(site.url) for _ in range(size)]
    for someone in people:
        someone.send(someone.open(link))
    start = threading.Barrier(size)

    def take_part(someone):
        start.wait()
        someone.send()
        while "Please wait" in someone.work().text:
            time.sleep(0.2)
            someone.open(link)
        return "You have finished" in someone.page.text

    with ThreadPoolExecutor(size) as pool:
        assert all(pool.map(take_part, people))


def test_32_participants_on_20_anchors_leave_100_answers_and_pass_the_limit_only_by_open_grids(any_site):
    link = any_site.seed(size=101, positive=20, negative=0).study("--most-per-painting", 2)
    any_site.serve()
    saved, asked_for = defaultdict(list), []

    class Follower(Person):
        """Picks what everybody else would, and notes when each grid was asked for and each answer was saved."""

        def answer(self):
            choice, sent = min(self.page.candidates), time.monotonic()
            page = super().answer(choice=choice)
            saved[choice].append(time.monotonic())
            asked_for.append((sent, page.candidates))
            return page

    crowd(any_site, link, 32, Follower)
    assert list(Counter(row["anchor_painting"] for row in any_site.exported()).values()) == [5] * 20
    assert any_site.json("stats")["contrastive"]["annotations"] == 100
    full_at = {painting: sorted(times)[1] for painting, times in saved.items() if len(times) >= 2}
    later = [(grid, {pk for pk, moment in full_at.items() if moment < sent}) for sent, grid in asked_for if grid]
    assert any(full for _, full in later)
    assert all(len(grid) == 24 and full.isdisjoint(grid) for grid, full in later)
    assert "ERROR" not in any_site.log


def test_a_crowd_spends_exactly_the_budget(any_site):
    link = any_site.seed().study("--task-budget", 37)
    any_site.serve()
    crowd(any_site, link, 16)
    assert len(any_site.exported()) == 37


def test_one_form_posted_many_times_at_once_counts_once(any_site):
    link = any_site.seed().study()
    any_site.serve()
    someone = Person(any_site.url)
    consent = someone.open(link)
    with ThreadPoolExecutor(8) as pool:
        assert {page.status for page in pool.map(someone.send, [consent] * 8)} == {200}
        task = someone.join(link)
        answer = partial(someone.answer, utterance="The grey field looks so abandoned")
        assert len({page.action for page in pool.map(answer, [task] * 8)}) == 1
    assert any_site.query("SELECT tasks_done FROM collector_visit") == [(1,)]
    assert len(any_site.exported()) == 1


def test_different_answers_at_once_save_one_and_replacing_in_two_sets_at_once_works(any_site):
    link = any_site.seed().study("--tasks-per-visit", 1)
    any_site.serve()
    someone, tasks = Person(any_site.url), []
    for address in (link, f"{link}?again"):
        tasks.append(task := someone.join(address))
        with ThreadPoolExecutor(8) as pool:
            assert sorted(page.status for page in pool.map(someone.answer, [task] * 8)) == [200] + [409] * 7
    for _ in range(5):
        tabs = [copy.copy(someone) for _ in tasks]
        for tab, task in zip(tabs, tasks, strict=True):
            tab.answer(task)
        with ThreadPoolExecutor(2) as pool:
            assert {page.status for page in pool.map(lambda tab: tab.press("Replace it with this one"), tabs)} == {200}
    assert {row["utterance"] for row in any_site.exported()} == {tab.typed["utterance"] for tab in tabs}
    assert "ERROR" not in any_site.log


def test_statistics_follow_answers_through_redis_and_a_celery_worker(make_site, postgres, redis):
    site = make_site(DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
    link = site.seed().study("--tasks-per-visit", 3)
    site.serve()
    someone = Person(site.url)
    someone.join(link)
    someone.work()

    def counted():
        [(report,)] = site.query("SELECT CAST(data AS text) FROM collector_report WHERE name = 'dataset'")
        return json.loads(report)["contrastive"]["annotations"]

    assert counted() == 0
    workers = site.celery()
    wait_until(lambda: counted() == 3)
    wait_until(lambda: len(site.query("SELECT lane FROM collector_runner")) == 2)
    niceness = {lane: os.getpriority(os.PRIO_PROCESS, worker.pid) for lane, worker in workers.items()}
    assert niceness == {"quick": max(5, os.nice(0)), "heavy": 19}
    if sys.platform == "linux":
        threads = [Path(f"/proc/{each.pid}/task").iterdir() for each in workers.values()]
        idle = [{os.sched_getscheduler(int(thread.name)) == os.SCHED_IDLE for thread in each} for each in threads]
        assert idle == [{False}, {True}]


@pytest.mark.parametrize("which", ["rerun", pytest.param("not rerun", marks=pytest.mark.long)])
def test_the_database_tests_pass_on_postgresql_too(postgres, which):
    environment = os.environ | {"DIPTYCH_TEST_DATABASE_URL": postgres.new_database()}
    command = [sys.executable, "-m", "pytest", "-q", "-m", f"database and {which}", "-p", "no:cacheprovider"]
    command += rerun.FILES if which == "rerun" else []  # collecting the others would import torch
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]


def test_excluded_people_who_work_on_beside_others_cause_no_error(any_site):
    link = any_site.seed().study("--per-anchor", 20, "--tasks-per-visit", 15)
    any_site.json("create_user", "curator")
    any_site.serve()
    people = [Person(any_site.url) for _ in range(8)]
    for someone in people:
        someone.join(link)
        someone.answer()
    any_site.python(
        "from collector.crowd import review; from django.contrib.auth.models import User\n"
        "for answer in review.unreviewed().order_by('pk')[:4]:\n"
        "    review.decide(answer, 'excluded', reviewer=User.objects.get(), reason='Bot', whole_participant=True)"
    )
    with ThreadPoolExecutor(8) as pool:
        assert all("You have finished" in page.text for page in pool.map(Person.work, people))
    assert any_site.json("stats")["contrastive"]["annotations"] == len(any_site.exported()) == 60
