"""What the benchmarks share."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import Any, NamedTuple

from tests.support.services import Postgres, Redis
from tests.support.site import Site

DATABASES = ["sqlite", "postgresql"]
DIPTYCH = [sys.executable, "-m", "collector"]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"


def use_installation(home: Path | None = None) -> None:
    """Load Django in this process, on the given data folder or on DIPTYCH_HOME."""
    import django

    if home:
        os.environ["DIPTYCH_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
    django.setup()
    from collector.management.base import migrate_if_needed

    migrate_if_needed()


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


@contextmanager
def generated(scale: float, database: str, cache: Path) -> Iterator[Site]:
    """A generated installation of its own. It is generated once, kept in `cache`, and copied from there."""
    kept = cache / f"{database}-{scale:g}"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        environment = {}
        if database == "postgresql":
            postgres, redis = Postgres(), Redis()
            stack.callback(postgres.close)
            stack.callback(redis.stop)
            environment = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        site = Site(folder, **environment)
        stack.callback(site.close)

        def copy(source: Path, target: Path) -> None:
            subprocess.run(["cp", "-a", f"{source}/.", target], check=True)

        if not kept.exists():
            subprocess.run(
                [sys.executable, "-m", "benchmarks.generate", "--scale", str(scale)], env=site.environment, check=True
            )
        if database == "postgresql":
            postgres.stop()
        if not kept.exists():
            kept.mkdir(parents=True)
            copy(site.home, kept / "home")
            if database == "postgresql":
                copy(postgres.folder / "data", kept / "postgres")
        else:
            copy(kept / "home", site.home)
            if database == "postgresql":
                shutil.rmtree(postgres.folder / "data")
                copy(kept / "postgres", postgres.folder / "data")
        os.sync()
        if database == "postgresql":
            postgres.start()
        yield site


def add_installation_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scale", type=float, nargs="+", default=[0.01, 1], help="1 is ArtEmis's size.")
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--cache", type=Path, default=Path(gettempdir(), "diptych-benchmarks"))


def measure(command: Sequence[Any], environment: dict[str, str] | None = None) -> Usage:
    started = time.perf_counter()
    with TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        errors.seek(0)
        if status:
            raise RuntimeError(errors.read().decode()[-2000:])
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def tabulate(description: str | None, heading: str, time_site: Callable[[Site], Mapping[str, Any]]) -> None:
    """A whole benchmark: a row for each thing timed, and a column for each installation asked for."""
    parser = argparse.ArgumentParser(description=description)
    add_installation_options(parser)
    options = parser.parse_args()
    header, table = [heading], defaultdict(list)
    for scale in options.scale:
        for database in options.database:
            header.append(f"{scale:g}×, {database}")
            with generated(scale, database, options.cache) as site:
                for name, result in time_site(site).items():
                    table[name].append(result)
    print_table(header, ([name, *results] for name, results in table.items()))
