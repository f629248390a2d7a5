"""PostgreSQL and Redis servers of the tests' own, on loopback."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psycopg2


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(0.1)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def postgres_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).parent if found[-1] else None


def administer(server, *statements):
    with closing(psycopg2.connect(f"{server}/postgres")) as connection:
        connection.autocommit = True
        for statement in statements:
            connection.cursor().execute(statement)


def copy_database(source, target):
    """Both are addresses on one server. What the target held is lost."""
    (server, _, template), name = source.rpartition("/"), target.rpartition("/")[2]
    administer(server, f"DROP DATABASE IF EXISTS {name}", f"CREATE DATABASE {name} TEMPLATE {template}")


class Postgres:
    def __init__(self, *, fsync=True):
        self.fsync = fsync
        self.folder, self.port, self.numbers = (
            Path(tempfile.mkdtemp(prefix="diptych-pg-")),
            free_port(),
            itertools.count(),
        )
        # PostgreSQL refuses to run as root.
        self.user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        if self.user:
            os.chown(self.folder, self.user, -1)
        self._run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")
        self.start()

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c shared_buffers=512MB -c work_mem=16MB"
        options += f" -c fsync={self.fsync}"
        self._run("pg_ctl", "-l", self.folder / "log", "-w", "-o", options, "start")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "-m", mode, "stop")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self, template="template1"):
        server, name = f"postgres://postgres@127.0.0.1:{self.port}", f"diptych{next(self.numbers)}"
        administer(server, f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=tempfile.gettempdir())
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()
