"""An earlier commit beside this checkout: migrating the data that it made, and both task rates, in turns."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import DATABASES, DIPTYCH, measure, print_table
from benchmarks.tasks import run_diptych, summary
from tests.support.services import Postgres, Redis
from tests.support.site import ROOT, Site


class Checkout(Site):
    """An installation that runs the code in its PYTHONPATH."""

    def run(self, *arguments: Any, check: bool = True) -> Any:
        return self.run_python("-m", "collector", *arguments, check=check)


class Copies:
    """Copies of one installation, which the earlier commit generated."""

    def __init__(self, stack: ExitStack, earlier: Path, database: str, scale: float) -> None:
        self.stack, self.folder = stack, Path(stack.enter_context(TemporaryDirectory()))
        self.services: dict[str, str] = {}
        self.numbers, self.postgres = count(1), Postgres() if database == "postgresql" else None
        if postgres := self.postgres:
            redis = Redis()
            stack.callback(postgres.close)
            stack.callback(redis.stop)
            self.services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        self.original = Checkout(self.folder / "original", PYTHONPATH=str(earlier), **self.services)
        self.original.run_python("-m", "benchmarks.generate", "--scale", scale)

    def fresh(self, code: Path) -> Checkout:
        number, services = next(self.numbers), {}
        if self.postgres:
            services = {
                "DATABASE_URL": self.postgres.new_database(self.services["DATABASE_URL"].rpartition("/")[2]),
                "REDIS_URL": f"{self.services['REDIS_URL'].rpartition('/')[0]}/{number}",
            }
        site = Checkout(self.folder / f"copy{number}", PYTHONPATH=str(code), **services)
        self.stack.callback(site.close)
        shutil.copytree(self.original.home, site.home)
        os.sync()
        return site


def artemis_files(site: Site) -> dict[str, bytes]:
    site.run("export", site.folder / "export", "--only", "artemis")
    return {path.name: path.read_bytes() for path in (site.folder / "export").glob("*.csv")}


def compare(earlier: Path, database: str, options: argparse.Namespace) -> Iterator[list[Any]]:
    with ExitStack() as stack:
        copies, seconds = Copies(stack, earlier, database, options.scale), []
        for _ in range(options.migrations):
            site = copies.fresh(ROOT)
            seconds.append(measure([*DIPTYCH, "undo_import"], site.environment).seconds)
        if artemis_files(site) != artemis_files(copies.original):
            sys.exit("The migrated installation exports other files.")
        # Both servers stay up and take short turns, so that the machine's drift hits them alike.
        turns = (run_diptych(each, "as generated", options.scale, options) for each in (copies.fresh(earlier), site))
        pairs = list(zip(*turns, strict=True))
    ratio = median(now.per_second / then.per_second for then, now in pairs)
    yield [database, options.against, "", "", *summary(then for then, _ in pairs)]
    yield [database, "This checkout", f"{median(seconds):.1f}", f"{ratio:.2f}", *summary(now for _, now in pairs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("against", metavar="COMMIT")
    parser.add_argument("--scale", type=float, default=1, help="1 is ArtEmis's size.")
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--migrations", type=int, default=3)
    parser.add_argument("--runs", type=int, default=21, help="Of each server.")
    parser.add_argument("--participants", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=2)
    options = parser.parse_args()
    with TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.against], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", earlier], input=archive, check=True)
        header = ["Database", "Code", "Migration, s", "Median ratio", "Cycles a second", "Median, ms", "p95, ms"]
        rows = (row for database in options.database for row in compare(Path(earlier), database, options))
        print_table([*header, "Driver's CPU, ms", "Errors"], rows)


if __name__ == "__main__":
    main()
