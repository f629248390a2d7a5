"""Review, jobs and releases through the API."""

import pytest
from django.test import Client

from collector.core import jobs
from collector.crowd import review
from collector.models import Annotation, Assignment, Decision, Flag, Job, Release, Source

EXCLUDE = {"verdict": "excluded", "reason": "Template"}


@pytest.fixture
def script(api):
    return api("write")


@pytest.fixture
def author(gallery, make_study, person):
    someone = person()
    someone.join(make_study(slug="pilot").link)
    someone.answer(utterance="The first of the things that I wrote")
    someone.answer(utterance="The second of the things that I wrote")
    return someone


def queue(script):
    return script.get("studies/pilot/queue").json()["items"]


def decide(script, answer, **asked):
    return script.post(f"answers/{answer['id']}/decisions", asked)


def test_the_queue_has_flagged_answers_first_and_a_decision_can_be_undone(author, script):
    flagged = Assignment.objects.filter(status="answered").latest("pk")
    Flag.objects.create(assignment=flagged, kind="speed", evidence="Too quick.")
    Assignment.objects.filter(pk=flagged.pk).update(suspicion=1)
    first, second = queue(script)
    assert (first["utterance"][:10], first["flags"]) == ("The second", [{"kind": "speed", "evidence": "Too quick."}])
    assert decide(script, first, verdict="excluded").json() == {"detail": "Give a reason for excluding."}
    assert "whole_participnt: Extra" in decide(script, first, **EXCLUDE, whole_participnt=True).json()["detail"]

    made = [decide(script, each, **EXCLUDE, seen=each["seen"]).json() for each in (first, second, first, second)]
    assert made[:2] == made[2:] == script.get("studies/pilot/decisions").json()["items"][::-1]
    assert (queue(script), script.get("studies/pilot/statistics").json()["annotations"]) == ([], 0)
    assert script.get("studies/pilot/answers?review=excluded").json()["count"] == 2
    assert script.get("studies/pilot/answers?participant=other").json()["count"] == 0

    undone = [script.post(f"decisions/{made[0]['id']}/undo").json() for _ in range(2)]
    assert undone[0] == undone[1] != made[0]
    assert (queue(script), Annotation.objects.filter(source=None, dropped=False).count()) == ([first], 1)


def test_a_decision_overrules_only_one_that_it_saw(author, script, signed_in):
    stale = queue(script)[0]
    review.decide(Assignment.objects.get(pk=stale["id"]), **EXCLUDE, reviewer=signed_in("reviewer").user)
    assert [decide(script, stale, verdict="accepted", seen=seen).status_code for seen in (None, stale["seen"])] == [
        409
    ] * 2
    fresh = script.get("studies/pilot/answers").json()["items"][0]
    author.answer()
    assert decide(script, fresh, verdict="accepted", seen=fresh["seen"], whole_participant=True).status_code == 409
    assert decide(script, fresh, verdict="accepted", seen=fresh["seen"]).json()["reviewer"] == "admin"
    assert Decision.objects.count() == 2


def test_a_failed_job_is_listed_with_its_error_and_runs_again(script, run_jobs):
    asked = script.post("releases", {}).json()
    run_jobs()
    [failed] = script.get("jobs?state=failed&kind=release").json()["items"]
    assert (failed["id"], failed["error"]) == (asked["id"], "There are no annotations to release yet.")
    assert [script.post(f"jobs/{asked['id']}/retry").json()["state"] for _ in range(2)] == ["queued"] * 2
    assert script.post("jobs/999999/retry").status_code == 404


def test_asking_for_a_job_returns_the_one_that_absorbed_it_even_if_that_is_claimed_meanwhile(db, monkeypatch):
    first = jobs.request_job(jobs.Kind.TIDY)
    assert jobs.request_job(jobs.Kind.TIDY) == first
    request = jobs.request

    def then_claimed(kind):
        request(kind)
        jobs.run(first.pk, lambda progress: None)

    monkeypatch.setattr(jobs, "request", then_claimed)
    assert jobs.request_job(jobs.Kind.TIDY) == Job.objects.get(state="queued") != first


def test_a_release_is_made_once_published_and_retracted(gallery, script, run_jobs):
    asked = script.post("releases", {"title": "First", "key": "one"})
    assert (asked.status_code, script.post("releases", {"title": "First"}).json()["id"]) == (202, asked.json()["id"])
    assert run_jobs() == []
    again = script.post("releases", {"title": "First", "key": "one"}).json()
    assert (again["id"], again["state"], again["result"]) == (asked.json()["id"], "done", 1)
    assert script.post("releases", {"title": "Other", "key": "one"}).status_code == 409
    assert (run_jobs(), Release.objects.get().manifest["title"]) == ([], "First")

    mark = f"imports/{Source.objects.get().pk}/shareable"
    assert "not marked as shareable" in script.put("releases/1/public", {"public": True}).json()["detail"]
    script.put(mark, {"shareable": True})
    assert [script.put("releases/1/public", {"public": True}).json()["public"] for _ in range(2)] == [True] * 2
    assert Client().head("/releases/1/all.zip").status_code == 200
    assert script.put(mark, {"shareable": False}).json()["made_private"] == [1]

    reasons = ["", "A mistake", "A mistake", "Another"]
    assert [script.post("releases/1/retract", {"reason": each}).status_code for each in reasons] == [422, 200, 200, 409]
    assert script.get("releases/1/files").status_code == 410
    assert script.put("releases/1/public", {"public": True}).status_code == 409
