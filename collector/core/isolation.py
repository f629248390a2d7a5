"""Runs a function in a process of its own: torch and FAISS can crash when they share one."""

import json
import os
import subprocess
import sys
import threading
from typing import Any

from collector.core.progress import Progress


def run_isolated(dotted_path: str, progress: Progress) -> None:
    """Call `function(progress)` in a new interpreter, and relay its progress."""
    command = [sys.executable, "-m", __name__, dotted_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0) as child:
        try:
            for line in child.stdout or []:
                progress(*json.loads(line))
            child.wait()
        finally:
            child.kill()
    if child.returncode:
        raise ChildProcessError(f"{dotted_path} ended with status {child.returncode}.")


def exit_with_parent() -> None:
    """End this process when its parent dies.

    The parent holds our stdin open, so the end of it means that the parent died.
    """

    def wait() -> None:
        while os.read(0, 1024):
            pass
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _child() -> None:
    import django
    from django.utils.module_loading import import_string

    def report(*progress: Any) -> None:
        print(json.dumps(progress), flush=True)

    exit_with_parent()
    django.setup()
    import_string(sys.argv[1])(report)


if __name__ == "__main__":
    _child()
