"""What every Diptych command shares: a ready database, progress, `--json` and plain errors."""

import json
import re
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
from collector.languages.codes import language_code
from collector.models import Study

Result = dict[str, Any]
UNPRINTABLE = re.compile("[\x00-\x08\n-\x1f\x7f-\x9f\ud800-\udfff]")


class DiptychCommand(BaseCommand):
    requires_system_checks: Any = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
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
            separator = "\n" if "\n" in str(error) else " "
            lines = f"{error}{separator}{error.by_command}".strip().split("\n")
            raise CommandError("\n".join(map(printable, lines))) from None
        except ValidationError as error:
            problems = [f"{field}: {' '.join(found)}" for field, found in error.message_dict.items()]
            raise CommandError(" ".join(problems).replace("__all__: ", "")) from None
        lines = [json.dumps(result, default=str)] if options["json"] else self.describe(result)
        for line in lines:
            self.stdout.write(printable(line))


def printable(line: str) -> str:
    """Spell out the escape codes that file names and cells may hold, which must not reach a terminal."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def natural(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def language_tag(text: str) -> str:
    return language_code(text.strip())


def language_or_all(text: str) -> str:
    return text if text == Study.ALL_LANGUAGES else language_tag(text)


def pair(text: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in text.partition("="))
    if not (left and right):
        raise ArgumentTypeError(f"{text!r} needs a name on each side of an =")
    return left, right


def column_pair(text: str) -> tuple[str, str]:
    """Like `pair`, but nothing after the = means that no column is read as this one."""
    ours, equals, theirs = (part.strip() for part in text.partition("="))
    if not (ours and equals):
        raise ArgumentTypeError(f"{text!r} needs the form OURS=THEIRS")
    return ours, theirs


def migrate_if_needed() -> None:
    def pending() -> bool:
        """Whether a migration is due, by the files' names. Loading the migrations would slow down every command."""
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
