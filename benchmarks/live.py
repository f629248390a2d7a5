"""Live rows into pandas beside `export --only combined`, and the task rate with and without a notebook downloading."""

import argparse
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from statistics import median

import httpx
import pandas as pd

from benchmarks.common import DIPTYCH, add_installation_options, generated, measure, print_table
from benchmarks.tasks import Load, Run, run_once, start_study
from tests.support.people import Person
from tests.support.site import Site

EXPORT = "`export --only combined`"
# A notebook runs on another machine, so this one fetches the bytes and does not decode them.
NOTEBOOK = """
import sys, urllib.request
request = urllib.request.Request(sys.argv[1], headers={"Authorization": sys.argv[2]})
while True:
    with urllib.request.urlopen(request) as response:
        while response.read(2**20):
            pass
    print("Downloaded", flush=True)
"""
MAKE_ADMIN = "from django.contrib.auth.models import User; User.objects.create_superuser('notebook')"


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def time_reading(site: Site, link: str, someone: Person, headers: dict[str, str], runs: int) -> dict[str, str]:
    """The export's time includes its start-up. The notebook has imported pandas already."""
    url, samples = f"{site.url}/api/v1/annotations", defaultdict(list)
    export = [*DIPTYCH, "export", site.folder / "combined", "--only", "combined"]

    def read(query: str = "") -> pd.DataFrame:
        return pd.read_parquet(f"{url}.parquet{query}", storage_options=headers)

    def page(after: int) -> None:
        httpx.get(url, params={"after": after}, headers=headers, timeout=60).raise_for_status()

    last_id, rows = read()["id"].agg(["max", "size"])
    for _ in range(runs):
        samples[EXPORT].append(measure(export, site.environment).seconds)
        shutil.rmtree(site.home / "live")
        samples["Into pandas, first after an import, review or withdrawal"].append(seconds_of(read))
        samples["Into pandas, with nothing new"].append(seconds_of(read))
        someone.open(link)
        someone.answer()
        time.sleep(3)  # for the statistics that follow an answer, which the export did not run beside either
        samples["Into pandas, after new answers"].append(seconds_of(read))
        samples["Into pandas, one emotion"].append(seconds_of(lambda: read("?emotion=fear")))
        samples["The first 1,000 rows as JSON"].append(seconds_of(lambda: page(0)))
        samples["1,000 rows near the end"].append(seconds_of(lambda: page(last_id - 2000)))
    baseline = median(samples[EXPORT])
    return {"Rows": f"{rows:,}"} | {
        name: f"{median(times):.2f} s ({median(times) / baseline:.2f}×)" for name, times in samples.items()
    }


def time_tasks(
    site: Site, link: str, people: list[Person], headers: dict[str, str], options: argparse.Namespace
) -> dict[str, str]:
    runs: dict[bool, list[Run]] = {False: [], True: []}
    command = [sys.executable, "-c", NOTEBOOK, f"{site.url}/api/v1/annotations.parquet", headers["Authorization"]]
    run_once(Load(site, link, pictures=False), people, options.seconds)  # the first run fills the caches
    for turn in range(options.runs):
        for downloading in (False, True) if turn % 2 else (True, False):
            load = Load(site, link, pictures=False)
            notebook = site.start_program(command) if downloading else None
            runs[downloading].append(run_once(load, people, options.seconds))
            if notebook:
                assert notebook.poll() is None, site.log
                site.kill(notebook)
            # Wait for the file that was being written, so that it slows no later run.
            httpx.get(command[3], headers=headers, timeout=300).raise_for_status()

    def compared(figure: str, unit: int = 1) -> str:
        alone, beside = (unit * median(getattr(run, figure) for run in each) for each in runs.values())
        return f"{alone:,.0f}, {beside:,.0f} ({beside / alone - 1:+.0%})"

    return {
        "Task cycles a second: alone, and beside a notebook": compared("per_second"),
        "p95 of a cycle, ms: alone, and beside a notebook": compared("p95_ms"),
        "Driver's CPU for a cycle, µs, which shows the machine's own speed": compared("driver_ms", 1000),
        "Downloads finished in those runs": f"{site.log.count('Downloaded')} in {options.runs * options.seconds:g} s",
        "Failed cycles": str(sum(run.errors for each in runs.values() for run in each)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_installation_options(parser)
    parser.set_defaults(scale=[1])
    parser.add_argument("--participants", type=int, default=32, help="0 times only the reading.")
    parser.add_argument("--runs", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=10, help="Of each run of the participants.")
    options = parser.parse_args()
    header, table = ["Median"], defaultdict(list)
    for scale in options.scale:
        for database in options.database:
            header.append(f"{scale:g}×, {database}")
            with generated(scale, database, options.cache) as site:
                link, people = start_study(site, "as generated", scale, options.participants or 1)
                site.python(MAKE_ADMIN)
                headers = {"Authorization": f"Bearer {site.json('create_token', 'notebook')['token']}"}
                figures = time_reading(site, link, people[0], headers, options.runs)
                if options.participants:
                    figures |= time_tasks(site, link, people, headers, options)
            for name, figure in figures.items():
                table[name].append(figure)
    print_table(header, ([name, *figures] for name, figures in table.items()))


if __name__ == "__main__":
    main()
