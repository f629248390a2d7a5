"""What every Diptych command shares: a ready database, progress, `--json` and plain errors."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from collector.core.database import exclusive
from collector.core.errors import InputError
from collector.core.progress import Progress

Result = dict[str, Any]


class DiptychCommand(BaseCommand):
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip
    needs_database = True

    def arguments(self, parser: ArgumentParser) -> None:
        pass

    def run(self, progress: Progress, **options: Any) -> Result:
        raise NotImplementedError

    def describe(self, result: Result) -> list[str]:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.arguments(parser)
        parser.add_argument("--json", action="store_true", help="Print one JSON object and nothing else.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if self.needs_database:
                migrate_if_needed()
            with terminal_progress() as progress:
                result = self.run(progress, **options)
        except InputError as error:
            raise CommandError("\n".join(map(printable, str(error).split("\n")))) from None
        except ValidationError as error:
            problems = [f"{field}: {' '.join(found)}" for field, found in error.message_dict.items()]
            raise CommandError(" ".join(problems).replace("__all__: ", "")) from None
        lines = [json.dumps(result, default=str)] if options["json"] else self.describe(result)
        for line in lines:
            self.stdout.write(printable(line))


def printable(line: str) -> str:
    """File names and cells may hold escape codes, which must not reach a terminal."""
    return "".join(
        ascii(char)[1:-1] if (char < " " and char != "\t") or "\x7f" <= char <= "\x9f" or "\ud800" <= char <= "\udfff"
        else char
        for char in line
    )  # fmt: skip


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def natural(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def migrate_if_needed() -> None:
    def pending() -> bool:
        """By the files' names: loading the migrations would slow down every command."""
        shipped = {
            (app.label, path.stem) for app in apps.get_app_configs() for path in Path(app.path).glob("migrations/0*.py")
        }
        return not shipped <= MigrationRecorder(connection).applied_migrations().keys()

    # Even the first look waits: two processes cannot both switch a new SQLite file to WAL.
    with exclusive("migrate"):
        if pending():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Bars on a terminal, and a line for every tenth of a step in a log."""
    shown: dict[str, Any] = {}
    if not sys.stderr.isatty():

        def log_line(step: str, done: int, total: int) -> None:
            tenth = 10 * done // max(total, 1)
            if shown.get(step) != tenth:
                shown[step] = tenth
                print(f"{printable(step)}: {done:,} of {total:,}", file=sys.stderr, flush=True)

        yield log_line
        return

    from rich import console, markup, progress

    columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), redirect_stdout=False) as bars:

        def move_bar(step: str, done: int, total: int) -> None:
            if step not in shown:
                shown[step] = bars.add_task(markup.escape(printable(step)))
            bars.update(shown[step], completed=done, total=total)

        yield move_bar
