"""Whole commands and console pages, beside pandas reading, joining and writing the two ArtEmis CSVs."""

import sys
import time
from statistics import median
from typing import Any

from benchmarks.common import DIPTYCH, Usage, measure, tabulate
from tests.support.site import Site
from tests.support.tabs import Admin

PANDAS = """
import sys, pandas as pd
old = pd.read_csv(f"{sys.argv[1]}/artemis_dataset_release_v0.csv").assign(version="old")
new = pd.read_csv(f"{sys.argv[1]}/Contrastive.csv").assign(version="new")
pd.concat([new, old]).to_csv(f"{sys.argv[1]}/../pandas.csv", index=False)
"""
STATISTICS_JOB = "from collector.balance.statistics import refresh_statistics; refresh_statistics()"
# A worker keeps running, so its jobs pay for no start-up.
WARM_STATISTICS = """
import time
from collector.balance.statistics import follow_answers, refresh_statistics
for job in (refresh_statistics, refresh_statistics, follow_answers):
    started = time.perf_counter()
    job()
    print(f"{time.perf_counter() - started:.2f} s")
"""
PAGES = [
    "",
    "studies/",
    "studies/1/",
    "studies/1/pay/",
    "review/",
    "review/1/",
    "review/1/decisions/",
    "paintings/",
    "paintings/?q=work-7",
    "paintings/?show=negative",
    "paintings/?page=9999",
    "paintings/500/",
    "pairs/",
    "data/",
    "data/names/",
    "jobs/",
    "releases/",
    "../releases/1/",
    "collector/study/1/change/",
    "auth/user/",
    "live/",
    "teach/",
    "speakers/",
    "analyses/disagreement/",
]


def middle(command: list[Any], site: Site, runs: int = 3) -> Usage:
    return sorted(measure(command, site.environment) for _ in range(runs))[runs // 2]


def time_commands(site: Site) -> dict[str, Any]:
    files = site.folder / "files"
    site.run("export", files, "--only", "artemis")
    site.study(slug="live")
    times: dict[str, Any] = {
        "pandas baseline": middle([sys.executable, "-c", PANDAS, files], site),
        "`export --only combined`": middle([*DIPTYCH, "export", site.folder / "combined", "--only", "combined"], site),
        "Statistics and priorities, from a cold start": middle(
            [*DIPTYCH, "shell", "--no-imports", "-c", STATISTICS_JOB], site
        ),
        "`stats`": middle([*DIPTYCH, "stats"], site),
        "Start-up (`neighbours`)": middle([*DIPTYCH, "neighbours", "Style_0/some-painter-0_a-title-of-a-work-0"], site),
        "`release`": middle([*DIPTYCH, "release"], site, 1),
    }
    times["The same job in a running worker"], times["The same, after new answers only"] = site.python(
        WARM_STATISTICS
    ).splitlines()[-2:]
    return times


def time_pages(site: Site) -> dict[str, Any]:
    site.environment["REDIS_URL"] = site.environment.get("REDIS_URL", "redis://unused")  # so that no runner starts
    site.serve()
    client = Admin(site, "timer").client
    times = {}
    for page in PAGES:
        samples = []
        for _ in range(5):
            started = time.perf_counter()
            client.get(f"/console/{page}", follow_redirects=False).raise_for_status()
            samples.append(time.perf_counter() - started)
        times[f"`/console/{page}`".replace("console/../", "")] = f"{1000 * median(samples):.0f} ms"
    return times


if __name__ == "__main__":
    tabulate(__doc__, "Work", lambda site: time_commands(site) | time_pages(site))
