"""A whole installation, driven from outside through its command, as a user would."""

import atexit
import contextlib
import csv
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import httpx
import psycopg2

from tests.support.services import free_port, is_listening, wait_until

ROOT = Path(__file__).parents[2]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def seeded_home(code):
    site = Site(Path(tempfile.mkdtemp(prefix="diptych-seeded-")))
    atexit.register(shutil.rmtree, site.folder, ignore_errors=True)
    site.python(code)
    return site.home


class Site:
    def __init__(self, folder, **environment):
        self.folder, self.home, self.processes = folder, folder / "home", []
        self.port, self.is_unused_copy = free_port(), False
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("DIPTYCH_") and name not in ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
        }
        own = {"DIPTYCH_HOME": str(self.home), "DIPTYCH_PUBLIC_URL": self.url, "PYTHONPATH": str(ROOT)}
        own["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = inherited | own | environment
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, *arguments, check=True):
        return self.run_python(ROOT / "manage.py", *arguments, check=check)

    def run_python(self, *arguments, check=True):
        command, self.is_unused_copy = [sys.executable, *map(str, arguments)], False
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=1500
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def python(self, code):
        return self.run("shell", "--no-imports", "-c", code).stdout

    def copy_of(self, code):
        """Become a copy of the first installation in which this code ran, which saves migrating it."""
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(seeded_home(code), self.home)
        self.is_unused_copy = True
        return self

    def seed(self, **options):
        code = f"from tests.support.gallery import make_gallery; make_gallery(**{options!r})"
        is_new = self.is_unused_copy or not self.home.exists()
        if is_new and not self.environment.keys() & {"DATABASE_URL", "DIPTYCH_S3_BUCKET"}:
            return self.copy_of(code)
        self.python(code)
        return self

    def study(self, *options, slug="pilot"):
        return self.run("create_study", slug, *options).stdout.splitlines()[-1]

    def start(self, module, *arguments):
        return self.start_program([sys.executable, "-m", module, *map(str, arguments)])

    def start_program(self, command):
        self.is_unused_copy = False
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log, process_group=0
            )
        self.processes.append(process)
        return process

    def serve(self, *options, command="serve"):
        server = self.start("collector", command, "--port", self.port, *options)
        wait_until(lambda: server.poll() is not None or self.answers(), 900)
        assert server.poll() is None, self.log
        return server

    def answers(self):
        """The port opens sooner, before the server has migrated and loaded."""
        with contextlib.suppress(httpx.TransportError):
            return is_listening(self.port) and httpx.get(f"http://127.0.0.1:{self.port}/healthz", timeout=60)

    def celery_worker(self, lane):
        return self.start("celery", "-A", "workers.app", "worker", "--pool=solo", f"--queues={lane}")

    def celery(self):
        self.start("celery", "-A", "workers.app", "beat")
        return {lane: self.celery_worker(lane) for lane in ("quick", "heavy")}

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def query(self, sql):
        url = self.environment.get("DATABASE_URL")
        connection = psycopg2.connect(url) if url else sqlite3.connect(self.home / "diptych.sqlite3", timeout=30)
        with contextlib.closing(connection), connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def collected(self):
        return [text for (text,) in self.query("SELECT utterance FROM collector_annotation WHERE source_id IS NULL")]

    def give_away_leases(self, *, leave_free=True):
        """They end, and other people take their places, or all the places."""
        leased = "SELECT anchor_id FROM collector_assignment WHERE status = 'leased'"
        which = f"id IN ({leased})" if leave_free else f"study_id IN ({leased.replace('anchor_id', 'study_id')})"
        self.query(f"UPDATE collector_anchor SET free_places = 0 WHERE {which}")
        self.query("UPDATE collector_assignment SET status = 'expired', holds_place = FALSE WHERE status = 'leased'")

    def exported(self, name="Contrastive.csv"):
        self.run("export", self.folder / "export")
        return read_csv(self.folder / "export" / name)

    def kill(self, process):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def close(self):
        while self.processes:
            if (process := self.processes.pop()).poll() is None:
                self.kill(process)
