"""Runs a script in a fork of a process that has imported the libraries, which are most of a short command's time.

The fork has the command's own environment and folder, and imports all of Diptych itself.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

# Not Polars, whose threads would be missing from a fork.
LIBRARIES = """
    django.contrib.admin django.contrib.auth.hashers django.core.management django.db.backends.postgresql.base
    django.db.backends.sqlite3.base django.db.migrations.executor django.template.defaulttags django.test django.urls
    environ httpx jinja2 langcodes markdown_it numpy.random PIL.Image pydantic.fields
    pydantic.main pydantic.type_adapter regex scipy.sparse tomlkit
""".split()


class Forker:
    """Runs one script at a time."""

    def __init__(self, environment):
        command = [sys.executable, "-P", __file__]
        self.process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        atexit.register(self.process.communicate)

    def run(self, arguments, environment, folder, timeout):
        with tempfile.TemporaryDirectory() as outputs:
            out, err = Path(outputs, "out"), Path(outputs, "err")
            request = [arguments, environment, folder, timeout, out, err]
            print(json.dumps(request, default=os.fspath), file=self.process.stdin, flush=True)
            status = int(self.process.stdout.readline())
            return subprocess.CompletedProcess(arguments, status, out.read_text(), err.read_text())


def next_fork():
    """Returns only in a fork, with its request."""
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def become(arguments, environment, folder, timeout, out, err):
    for descriptor, path in enumerate((os.devnull, out, err)):
        opened = os.open(path, os.O_RDWR | os.O_CREAT)
        os.dup2(opened, descriptor)
        os.close(opened)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    signal.alarm(timeout)
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    for name in LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    become(*next_fork())
