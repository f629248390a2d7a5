from datetime import timedelta

from django.utils import timezone
from django.utils.module_loading import import_string

from collector.core import jobs
from collector.core.jobs import Kind
from collector.crowd import syncing
from collector.models import Job
from workers import schedule


def test_every_kind_of_job_has_a_handler():
    assert all(callable(import_string(kind.handler)) for kind in Kind)


def test_requests_merge_until_the_job_starts_and_a_job_runs_once(db):
    runs = []
    for _ in range(3):
        jobs.request(Kind.STATISTICS)
    job = Job.objects.get()
    for _ in range(2):
        jobs.run(job.pk, lambda progress: runs.append(jobs.request(Kind.STATISTICS)))
    assert (len(runs), list(Job.objects.order_by("pk").values_list("state", flat=True))) == (1, ["done", "queued"])


def test_a_job_whose_process_died_is_taken_up_again_but_not_for_ever(db):
    jobs.request(Kind.TIDY)
    long_ago = timezone.now() - timedelta(minutes=5)
    for attempts, heartbeat, state in (
        (1, timezone.now(), "running"),
        (1, long_ago, "queued"),
        (4, long_ago, "failed"),
    ):
        Job.objects.update(state="running", attempts=attempts, heartbeat_at=heartbeat)
        jobs.revive_dead()
        assert Job.objects.get().state == state


def test_a_run_presumed_dead_does_not_overwrite_its_successor(db):
    jobs.request(Kind.TIDY)
    pk = Job.objects.get().pk

    def overtaken(progress):
        Job.objects.update(state="queued")
        jobs.run(pk, lambda progress: "second")
        return "first"

    jobs.run(pk, overtaken)
    assert Job.objects.get().result == "second"


def test_the_schedule_asks_only_for_work_that_exists(gallery, make_study, person, run_jobs, monkeypatch, tmp_path):
    def due():
        Job.objects.all().delete()
        monkeypatch.setattr(schedule, "_last_looked", {})
        schedule.request_due_jobs()
        return set(Job.objects.values_list("kind", flat=True))

    study, someone = make_study(kind="first-impression"), person()
    run_jobs()
    marker = tmp_path / "marker"  # other tests have left theirs in the data folder
    monkeypatch.setattr("collector.core.write_ahead_log._marker", lambda: marker)
    assert due() == {"tidy"}
    someone.join(study.link)
    someone.answer()
    assert due() == {"tidy", "follow_answers", "screen", "screen_relevance", "compare_captions"}


def test_a_worker_goes_on_where_the_idle_class_is_refused(site):
    code = """import os, unittest.mock as mock; from collector.core.priority import give_way
with mock.patch("os.sched_setscheduler", side_effect=PermissionError, create=True): give_way("heavy")
print(os.nice(0))"""
    assert site.run_python("-c", code).stdout == "19\n"


def test_one_studys_sync_postpones_no_other_and_a_failed_one_says_so(paid_study, make_study, prolific, run_jobs, tab):
    other = make_study(recruiter="prolific")
    prolific.failures = [503]
    tab("pay", paid_study.pk).press("Sync now")
    run_jobs()
    page = tab("pay", paid_study.pk)
    assert ("Sync failed" in page.text, "Synced" in page.text) == (True, False)
    assert (syncing.due_for_sync(), schedule._has_rested(Kind.SYNC_PROLIFIC, timedelta(minutes=5))) == ([other], True)


def test_jobs_that_finish_show_that_their_runner_lives(db, settings):
    settings.REDIS_URL = "redis://127.0.0.1:1"
    jobs.request(Kind.FORECAST)
    jobs.run(Job.objects.get().pk, lambda progress: None)
    assert jobs.silent_lanes() == ["quick"]


def test_the_embedded_runner_vouches_for_its_heavy_process_during_a_long_quick_job(db):
    jobs.mark_alive("quick")
    assert jobs.silent_lanes() == []
