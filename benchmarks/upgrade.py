"""An earlier commit beside this checkout: migrating the data that it made, and both task rates, in turns."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import DATABASES, DIPTYCH, measure, print_table
from benchmarks.tasks import Run, run_diptych, summary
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
        if database == "postgresql":
            postgres, redis = Postgres(), Redis()
            stack.callback(postgres.close)
            stack.callback(redis.stop)
            self.services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
        self.original = Checkout(self.folder / "original", PYTHONPATH=str(earlier), **self.services)
        self.original.run_python("-m", "benchmarks.generate", "--scale", scale)

    def fresh(self, code: Path) -> Checkout:
        """It takes the place of the last copy."""
        shutil.rmtree(self.folder / "copy", ignore_errors=True)
        services = dict(self.services)
        if url := services.get("DATABASE_URL"):
            name = url.rpartition("/")[2]
            for statement in ("DROP DATABASE IF EXISTS copy WITH (FORCE)", f"CREATE DATABASE copy TEMPLATE {name}"):
                subprocess.run(["psql", "-q", url.replace(f"/{name}", "/postgres"), "-c", statement], check=True)
            services["DATABASE_URL"] = url.replace(f"/{name}", "/copy")
        site = Checkout(self.folder / "copy", PYTHONPATH=str(code), **services)
        self.stack.callback(site.close)
        shutil.copytree(self.original.home, site.home)
        subprocess.run(["sync"], check=True)
        return site


def artemis_files(site: Site) -> dict[str, bytes]:
    site.run("export", site.folder / "export", "--only", "artemis")
    return {path.name: path.read_bytes() for path in (site.folder / "export").glob("*.csv")}


def compare(earlier: Path, database: str, options: argparse.Namespace) -> Iterator[list[Any]]:
    with ExitStack() as stack:
        copies, seconds = Copies(stack, earlier, database, options.scale), []
        expected, runs = artemis_files(copies.original), {earlier: list[Run](), ROOT: list[Run]()}
        for _ in range(options.turns):
            for code, own in runs.items():
                site = copies.fresh(code)
                if code == ROOT:
                    seconds.append(measure([*DIPTYCH, "undo_import"], site.environment).seconds)
                    if artemis_files(site) != expected:
                        sys.exit("The migrated installation exports other files.")
                own += run_diptych(site, "as generated", options.scale, options)
                site.close()
    yield [database, options.against, "", *summary(runs[earlier])]
    yield [database, "This checkout", f"{median(seconds):.1f}", *summary(runs[ROOT])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("against", metavar="COMMIT")
    parser.add_argument("--scale", type=float, default=1, help="1 is ArtEmis's size.")
    parser.add_argument("--database", nargs="+", choices=DATABASES, default=DATABASES)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--runs", type=int, default=2, help="In each turn.")
    parser.add_argument("--participants", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    with TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.against], cwd=ROOT)
        subprocess.run(["tar", "x", "-C", earlier], input=archive, check=True)
        header = ["Database", "Code", "Migration, s", "Cycles a second", "Median, ms", "p95, ms", "Driver's CPU, ms"]
        rows = (row for database in options.database for row in compare(Path(earlier), database, options))
        print_table([*header, "Errors"], rows)


if __name__ == "__main__":
    main()
