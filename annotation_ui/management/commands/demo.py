import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from annotation_ui.management.commands import serve
from collector.core import roles
from collector.core.progress import Progress
from collector.management.base import Result, positive


def start_afresh(folder: Path) -> None:
    command = [sys.executable, "-m", "collector", *sys.argv[1:]]
    os.execve(sys.executable, command, os.environ | {"DIPTYCH_HOME": str(folder)})


class Command(serve.Command):
    help = "Serve a demonstration, with generated paintings, from a data folder of its own."

    def arguments(self, parser: ArgumentParser) -> None:
        super().arguments(parser)
        parser.add_argument("--folder", type=Path, default=Path("~/.diptych-demo"), help="Default: ~/.diptych-demo.")
        parser.add_argument("--paintings", type=positive, default=300, metavar="N", help="Default: 300.")

    def handle(self, *args: Any, **options: Any) -> None:
        # Settings are read once, so leaving a real installation's behind takes a fresh start.
        folder = options["folder"].expanduser().resolve()
        outside = [
            name
            for name in ("DATABASE_URL", "REDIS_URL", "DIPTYCH_S3_BUCKET", "DIPTYCH_PROLIFIC_TOKEN")
            if os.environ.pop(name, None)
        ]
        if outside or folder != settings.HOME:
            start_afresh(folder)
        super().handle(*args, **options)

    def run(self, progress: Progress, **options: Any) -> Result:
        from annotation_ui.server import listen
        from collector.demo.install import install_demo

        self.listeners = listen(options["host"], options["port"])
        if install_demo(options["paintings"], progress):
            # Web processes are forked, and polars hangs in the child of a process that has used it.
            start_afresh(settings.HOME)
        password = roles.issue_password("admin", roles.ADMIN)
        return self.addresses() | {"password": password}

    def may_print_links(self) -> bool:
        return True

    def describe(self, result: Result) -> list[str]:
        return [
            "The demo is ready. Its paintings and annotations are synthetic.",
            *super().describe(result),
            f"  Sign in as admin, with the password {result['password']}",
            "Stop it with Ctrl+C.",
        ]
