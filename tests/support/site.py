"""A whole installation, driven from outside through its command, as a user would."""

import atexit
import contextlib
import csv
import itertools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

import httpx
import psycopg2

from tests.support.forking import Forker
from tests.support.services import copy_database, free_port, is_listening, wait_until

ROOT = Path(__file__).parents[2]
SHORTCUTS = "PYTEST_VERSION" in os.environ  # benchmarks time the product as it is
PYTHONPATH = f"{ROOT}{os.pathsep}{ROOT / 'tests/support/startup'}" if SHORTCUTS else str(ROOT)
COMMAND_SECONDS = 1500
# The short commands that set tests up and read their results. Each starts afresh once, and is forked from then on.
FORKED = {"create_study", "create_token", "create_user", "export", "shell", "show_study", "stats"}
READ_BY_DIPTYCH = ("DIPTYCH_", "DATABASE_URL", "REDIS_URL")
_started_afresh, _databases = set(), itertools.count()


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def seeded_site(code, server):
    """An installation in which this code ran, on SQLite or else on the PostgreSQL server with this address."""
    database = {"DATABASE_URL": f"{server}/seeded{next(_databases)}"} if server else {}
    site = Site(Path(tempfile.mkdtemp(prefix="diptych-seeded-")), **database)
    atexit.register(shutil.rmtree, site.folder, ignore_errors=True)
    if code != "pass":
        site.copy_of("pass")
    elif server:
        copy_database(f"{server}/template1", database["DATABASE_URL"])
    site.python(code)
    return site


@cache
def forker():
    return Forker(inherited_environment() | {"PYTHONPATH": PYTHONPATH})


def inherited_environment():
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DIPTYCH_") and name not in ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    }


class Site:
    def __init__(self, folder, **environment):
        self.folder, self.home, self.processes = folder, folder / "home", []
        self.port, self.is_unused_copy = free_port(), False
        self.url = f"http://127.0.0.1:{self.port}"
        own = {"DIPTYCH_HOME": str(self.home), "DIPTYCH_PUBLIC_URL": self.url, "PYTHONPATH": PYTHONPATH}
        own["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.usual_environment = inherited_environment() | own
        self.environment = self.usual_environment | environment
        folder.mkdir(parents=True, exist_ok=True)

    def run(self, *arguments, check=True):
        if not self._may_fork(arguments):
            _started_afresh.update(arguments[:1])
            return self.run_python(ROOT / "manage.py", *arguments, check=check)
        command, self.is_unused_copy = [str(ROOT / "manage.py"), *map(str, arguments)], False
        done = forker().run(command, self.environment, self.folder, COMMAND_SECONDS)
        assert not check or done.returncode == 0, done.stderr
        return done

    def _may_fork(self, arguments):
        """Not with a variable that Python or a library might read as it starts, and not beside another command."""
        changed = {name for name, _ in self.environment.items() - self.usual_environment.items()}
        return (
            SHORTCUTS
            and FORKED.intersection(arguments[:1], _started_afresh)
            and all(name.startswith(READ_BY_DIPTYCH) for name in changed)
            and threading.current_thread() is threading.main_thread()
        )

    def run_python(self, *arguments, check=True):
        command, self.is_unused_copy = [sys.executable, *map(str, arguments)], False
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=COMMAND_SECONDS
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def python(self, code):
        return self.run("shell", "--no-imports", "-c", code).stdout

    def copy_of(self, code):
        """Become a copy of the first installation in which this code ran, which saves migrating it."""
        url = self.environment.get("DATABASE_URL", "")
        original = seeded_site(code, url.rpartition("/")[0])
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(original.home, self.home)
        if url:
            copy_database(original.environment["DATABASE_URL"], url)
        self.is_unused_copy = True
        return self

    def seed(self, **options):
        code = f"from tests.support import gallery; gallery.make_gallery(**{options!r})"
        code += "; gallery.put_off_heavy_jobs()" if SHORTCUTS else ""
        if self._is_new() and "DIPTYCH_S3_BUCKET" not in self.environment:
            return self.copy_of(code)
        self.python(code)
        return self

    def _is_new(self):
        if self.is_unused_copy or self.home.exists():
            return self.is_unused_copy
        tables = "SELECT 1 FROM pg_tables WHERE schemaname = 'public'"
        return not self.environment.get("DATABASE_URL") or (SHORTCUTS and not self.query(tables))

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


@contextlib.contextmanager
def served_demo(folder, *, paintings):
    with contextlib.closing(Site(folder)) as site:
        site.serve("--folder", site.home, "--paintings", paintings, command="demo")
        wait_until(lambda: "Stop it with" in site.log, 900)
        site.run("release")
        yield site
