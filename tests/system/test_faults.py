"""Each test breaks something under load, and then audits the export against what the server acknowledged."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import redis as redis_client

from collector.demo.collection import write_collection
from tests.conftest import require
from tests.support.gallery import write_csv
from tests.support.people import Page, Person, half_a_form, spanish_sentence
from tests.support.services import is_listening, wait_until

LIMIT = 5
PLACES_TO_FILL = """SELECT 1 FROM collector_anchor WHERE free_places > 0
    UNION SELECT 1 FROM collector_assignment WHERE status = 'leased'"""
COLLECTED = "languages/es/Contrastive.csv"


class Crowd:
    """People who send an answer again until it is acknowledged, as the task page lets them."""

    def __init__(self, site, link, size=8, pause=0.2):
        self.site, self.link, self.pause = site, link, pause
        self.acknowledged, self.failures, self.slowest = [], 0, 0
        self.people, self.stop = [Person(site.url) for _ in range(size)], threading.Event()

    def __enter__(self):
        for someone in self.people:
            someone.join(self.link)
        self.pool = ThreadPoolExecutor(len(self.people))
        self.working = [self.pool.submit(self._work, someone) for someone in self.people]
        self.carries_on()
        return self

    def __exit__(self, kind, *details):
        try:
            if kind is None:
                self.carries_on()
        finally:
            self.stop.set()
            self.pool.shutdown()
        for each in self.working:
            each.result()

    def carries_on(self):
        wanted = len(self.acknowledged) + 20
        wait_until(lambda: len(self.acknowledged) >= wanted or not self.site.query(PLACES_TO_FILL))

    def _until_served(self, request):
        for _ in range(600):
            started = time.monotonic()
            with contextlib.suppress(httpx.TransportError):
                if (response := request()).status_code < 500:
                    self.slowest = max(self.slowest, time.monotonic() - started)
                    return response
            self.failures += 1
            time.sleep(0.1)
        raise AssertionError("The server did not come back")

    def _work(self, someone):
        while not self.stop.wait(self.pause):
            page = Page(self._until_served(lambda: someone.client.get(self.link)))
            if not page.is_task:
                continue
            answer = page.hidden | {
                "choice": page.candidates[0],
                "emotion": page.values("emotion")[0],
                "utterance": spanish_sentence(),
            }
            sent = self._until_served(lambda: someone.client.post(page.action, data=answer, follow_redirects=False))  # noqa: B023
            assert sent.status_code == 303
            self.acknowledged.append(answer["utterance"])

    def audit(self):
        site, rows = self.site, self.site.exported(COLLECTED)
        assert Counter(row["utterance"] for row in rows) == Counter(self.acknowledged)
        assert max(Counter(row["anchor_painting"] for row in rows).values()) <= LIMIT
        places = (
            "SELECT free_places + (SELECT COUNT(*) FROM collector_assignment WHERE anchor_id = n.id AND holds_place)"
        )
        assert set(site.query(f"{places} FROM collector_anchor n")) == {(LIMIT,)}
        counted = (
            "SELECT CAST(data -> 'contrastive' ->> 'annotations' AS integer) FROM collector_report WHERE name = "
            "'dataset'"
        )
        wait_until(lambda: site.query(counted) == [(len(rows),)], 90)
        wait_until(
            lambda: not site.query("SELECT 1 FROM collector_assignment WHERE NOT screened AND ended_at IS NOT NULL"),
            120,
        )
        assert site.query("SELECT kind, error FROM collector_job WHERE state = 'failed' AND kind <> 'release'") == []


def collecting(site, size=500, anchors=500):
    """Spanish, so that the tests do not wait for CLIP to read every explanation."""
    link = site.seed(size=size, positive=anchors - 10, negative=10).study("--tasks-per-visit", 5000, "--language", "es")
    site.server = site.serve()
    return Crowd(site, link)


@pytest.fixture
def deployed(make_site, postgres, redis):
    site = make_site(DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
    site.crowd = collecting(site)
    site.workers = site.celery()
    return site


def children(process):
    listed = subprocess.run(["pgrep", "-P", str(process.pid), "-f", "collector serve"], capture_output=True, text=True)
    return [int(pid) for pid in listed.stdout.split()]


def ask_for_release(site):
    site.python("from collector.core import jobs; jobs.request(jobs.Kind.RELEASE, request='wish')")


def big_file(site, rows):
    return write_csv(
        site.folder / "big.csv", (["Extra", f"p{n // 6}", "awe", f"remark number {n}", 6] for n in range(rows))
    )


@pytest.mark.parametrize("any_site", ["sqlite", pytest.param("postgresql", marks=pytest.mark.long)], indirect=True)
def test_killing_web_processes_and_then_the_whole_server(any_site):
    with collecting(any_site) as crowd:
        for _ in range(3):
            os.kill(children(any_site.server)[0], signal.SIGKILL)
            crowd.carries_on()
        any_site.kill(any_site.server)
        any_site.serve()
    assert crowd.failures
    crowd.audit()


@pytest.mark.long
def test_a_study_that_fills_while_web_processes_are_killed_gives_each_anchor_exactly_its_number(any_site):
    crowd = collecting(any_site, size=60, anchors=20)
    crowd.pause = 0.4
    with crowd:
        while len(crowd.acknowledged) < 20 * LIMIT and any_site.query(PLACES_TO_FILL):
            doomed = children(any_site.server)
            # Frozen first, so that they die with everybody's request in hand and not between two.
            for step, seconds in ((signal.SIGSTOP, 0.6), (signal.SIGKILL, 1)):
                for child in doomed:
                    os.kill(child, step)
                time.sleep(seconds)
    assert (len(crowd.acknowledged), crowd.failures > 0) == (20 * LIMIT, True)
    crowd.audit()


def test_clients_that_go_silent_give_their_threads_back_and_the_log_stays_json(site):
    impatient = "import django; django.setup(); from annotation_ui import server; server.SILENT_SECONDS = 1"
    site.environment["DJANGO_SETTINGS_MODULE"] = "collector.settings"
    code = f"{impatient}; from collector.management.entry import main; main()"
    site.start_program([sys.executable, "-c", code, "serve", "--json", "--processes", "1", "--port", str(site.port)])
    wait_until(lambda: is_listening(site.port) and httpx.get(f"{site.url}/healthz", timeout=60))
    with contextlib.ExitStack() as stalled:
        for beginning in [half_a_form("localhost"), b"GET / HTTP/1.1\r\nHo"] * 8:
            stalled.enter_context(socket.create_connection(("127.0.0.1", site.port))).sendall(beginning)
        time.sleep(0.5)
        assert httpx.get(f"{site.url}/healthz", timeout=30).status_code == 200
    assert "gunicorn.error" in [json.loads(line).get("logger") for line in site.log.splitlines()]


@pytest.mark.long
def test_killing_a_celery_worker_in_mid_job(deployed):
    deployed.crowd.pause = 1  # or the work would run out before the job is taken up again
    deployed.run("import_annotations", big_file(deployed, 100_000))
    with deployed.crowd as crowd:
        ask_for_release(deployed)
        wait_until(lambda: list((deployed.home / "building").glob("*/*.csv")))
        deployed.kill(deployed.workers["heavy"])
        assert deployed.query("SELECT 1 FROM collector_release") == []
        deployed.celery_worker("heavy")
        wait_until(
            lambda: (
                deployed.query("SELECT attempts FROM collector_job WHERE kind = 'release' AND state = 'done'") == [(2,)]
            ),
            120,
        )
    assert crowd.failures == 0
    assert (
        subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=deployed.home / "files/releases/1").returncode
        == 0
    )
    crowd.audit()


@pytest.mark.long
def test_killing_an_import_in_mid_run_and_running_it_again_beside_a_crowd(any_site):
    crowd, path = collecting(any_site), big_file(any_site, 200_000)
    with crowd:
        importing = any_site.start("collector", "import_annotations", path)
        wait_until(lambda: "Saving big.csv" in any_site.log)
        any_site.kill(importing)
        assert any_site.json("stats")["first_impressions"]["annotations"] == 2500
        any_site.run("import_annotations", path)
    assert (crowd.failures, crowd.slowest < 5) == (0, True)
    assert any_site.json("stats")["first_impressions"]["annotations"] == 202_500
    assert any_site.query("SELECT COUNT(*) FROM collector_annotation WHERE NOT contrastive") == [(202_500,)]
    crowd.audit()


@pytest.mark.long
@pytest.mark.parametrize("seconds", [5, 60])
def test_stopping_redis_and_flushing_it(deployed, redis, seconds):
    deployed.crowd.pause = 0.4
    with deployed.crowd as crowd:
        redis.stop()
        ask_for_release(deployed)
        time.sleep(seconds)
        crowd.carries_on()
        redis.start()
        for _ in range(3):
            crowd.carries_on()
            redis_client.Redis(port=redis.port).flushall()
    assert (crowd.failures, crowd.slowest < 5) == (0, True)
    wait_until(lambda: deployed.query("SELECT 1 FROM collector_release"), 120)
    crowd.audit()


def test_crashing_and_restarting_postgresql(deployed, postgres):
    with deployed.crowd as crowd:
        postgres.stop("immediate")
        try:
            assert [httpx.get(f"{deployed.url}/{path}").status_code for path in ("healthz", "readyz")] == [200, 503]
            time.sleep(2)
        finally:
            postgres.start()
    assert crowd.failures
    crowd.audit()


def test_a_restart_of_postgresql_between_requests_fails_none(make_site, postgres):
    site = make_site(DATABASE_URL=postgres.new_database()).seed()
    link = site.study()
    site.serve("--processes", 1)
    someone = Person(site.url)
    someone.join(link)
    for _ in range(3):
        assert someone.answer().is_task
    postgres.stop()
    postgres.start()
    assert [someone.answer().status for _ in range(3)] == [200] * 3


@contextlib.contextmanager
def small_disk(folder, size):
    folder.mkdir(parents=True)
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder], capture_output=True)
    require(mounted.returncode == 0, "The right to mount a small disk")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fail_a_release(site):
    ask_for_release(site)
    failed = "SELECT error FROM collector_job WHERE state = 'failed' AND kind = 'release'"
    [(error,)] = wait_until(lambda: site.query(failed), 120)
    assert ("No space left" in error, "nothing of it is kept" in error) == (True, True)
    assert site.query("SELECT 1 FROM collector_release") == []
    assert [*site.home.glob("building/**/*.*"), *site.home.glob("files/releases/**/*.*")] == []


@pytest.mark.long
def test_a_release_that_fills_the_disk_of_the_database_too(make_site):
    site = make_site()
    with small_disk(site.home, "300m"):
        site.run("import_annotations", big_file(site, 60_000))
        with collecting(site) as crowd:
            ballast = site.home / "ballast"
            ballast.write_bytes(bytes(shutil.disk_usage(site.home).free - 12 * 2**20))
            fail_a_release(site)
            crowd.carries_on()
            ballast.unlink()
        assert site.json("release")["number"] == 1
        crowd.audit()


@pytest.mark.long
def test_a_release_that_fills_the_disk_of_stored_files(make_site):
    site = make_site()
    with small_disk(site.home / "files/releases", "300k"), collecting(site) as crowd:
        fail_a_release(site)
    assert (site.json("release")["number"], crowd.failures) == (1, 0)
    crowd.audit()


@pytest.mark.long
def test_a_backup_made_under_load_carries_a_pilot_to_postgresql(site, make_site, postgres):
    with collecting(site) as crowd:
        site.run("release")
        before = set(crowd.acknowledged)
        site.run("backup", site.folder / "backup")
    moved = make_site(DATABASE_URL=postgres.new_database(), DIPTYCH_PUBLIC_URL=site.url).copy_of("pass")
    moved.run("restore", site.folder / "backup")
    assert before <= {row["utterance"] for row in moved.exported(COLLECTED)} <= set(crowd.acknowledged)

    site.run("backup", site.folder / "backup")
    assert "already holds data" in moved.run("restore", site.folder / "backup", check=False).stderr
    site.kill(site.server)
    moved.environment["DATABASE_URL"], moved.port = postgres.new_database(), site.port
    moved.run("restore", site.folder / "backup")
    assert moved.json("stats") == site.json("stats")
    assert (moved.home / "files/releases/1/SHA256SUMS").read_text() == (
        site.home / "files/releases/1/SHA256SUMS"
    ).read_text()
    moved.serve()
    someone = crowd.people[0]
    assert someone.open(crowd.link).is_task
    someone.answer(utterance="Escrito después de la mudanza a la base de datos más grande")
    crowd.site = moved
    crowd.acknowledged.append("Escrito después de la mudanza a la base de datos más grande")
    crowd.audit()


@pytest.mark.long
def test_killing_a_worker_that_shares_an_embedding(make_site, postgres, redis, tmp_path):
    site = make_site(DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, DIPTYCH_LOG_LEVEL="info")
    site.run("stats")
    workers = site.celery()
    importing = site.start("collector", "import_paintings", write_collection(tmp_path, 400)[0])
    wait_until(
        lambda: site.query("SELECT COUNT(*) FROM collector_job WHERE kind = 'embed' AND state = 'running'") == [(2,)],
        300,
    )
    site.kill(workers["heavy"])
    assert importing.wait(600) == 0
    assert site.query("SELECT COUNT(*) FROM collector_neighbourhood") == [(400,)]
    assert site.query("SELECT MAX(attempts), COUNT(*) FROM collector_job WHERE kind = 'embed' AND state = 'done'") == [
        (2, 4)
    ]
