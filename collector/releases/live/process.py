"""Writes a live file in a process of low priority, which leaves the cores to participants and frees its memory."""

import json
import os
import subprocess
import sys
from typing import Any, BinaryIO

from collector.core.isolation import exit_with_parent
from collector.core.priority import give_way


def write_apart(name: str, target: BinaryIO, options: dict[str, Any]) -> None:
    command = [sys.executable, "-m", __name__, name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=target) as child:
        assert child.stdin
        os.write(child.stdin.fileno(), json.dumps(options).encode() + b"\n")
        child.wait()
    if child.returncode:
        raise ChildProcessError(f"Writing the live {name} ended with status {child.returncode}.")


def _child() -> None:
    give_way("heavy")
    options = json.loads(sys.stdin.readline())
    exit_with_parent()
    import django

    django.setup()
    import polars as pl

    from collector.releases.live.writing import ROWS_PER_GROUP, WRITERS

    pl.Config.set_streaming_chunk_size(ROWS_PER_GROUP)  # so that few grids are unpacked at a time
    with open(sys.stdout.fileno(), "r+b", closefd=False) as target:
        WRITERS[sys.argv[1]](target, **options)
    os._exit(0)  # somebody is waiting, and the system frees the frames faster than Python does


if __name__ == "__main__":
    _child()
