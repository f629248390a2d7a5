"""Next task and submit over HTTP: a closed loop with no think time, jobs running, and the driver on the same cores."""

import argparse
import asyncio
import json
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import aiohttp
import numpy as np

from benchmarks.common import add_installation_options, generated, print_table
from tests.support.people import MOODS, NOUNS, VERBS, Person
from tests.support.site import Site
from tests.support.typing import posted

SMALL_WORDS = "the and of with that this makes me feel looks like because very their which in"
TYPING = posted()
MOST_CYCLES = 3000  # for each participant


def english_texts(count: int) -> list[str]:
    """About 16 words each, as in ArtEmis. Real words, since the server checks which language they are in."""
    words = [*NOUNS, *VERBS, *MOODS, *SMALL_WORDS.split() * 2]
    return list({" ".join(random.sample(words, random.randrange(8, 25))) for _ in range(count)})


class Load:
    def __init__(self, site: Site, link: str, pictures: bool) -> None:
        self.site, self.link, self.pictures = site, link, pictures
        self.times: list[float] = []
        self.errors: Counter[str] = Counter()
        self.texts = english_texts(60_000)

    async def cycle(self, session: aiohttp.ClientSession) -> None:
        async with session.get(self.link, allow_redirects=False) as response:
            page = await response.text()
        action, token = (
            re.search(r'action="([^"]+/task/\d+/)"', page),
            re.search(r'csrfmiddlewaretoken" value="(\w+)"', page),
        )
        if not action or not token:
            raise RuntimeError(f"no task, status {response.status}")
        for address in dict.fromkeys(re.findall(r'src="(/pictures/[^"]+)"', page)) if self.pictures else ():
            async with session.get(self.site.url + address, raise_for_status=True) as picture:
                await picture.read()
        answer = {
            "csrfmiddlewaretoken": token[1],
            "choice": random.choice(re.findall(r'name="choice" id="c(\d+)"', page)),
            "emotion": "fear" if 'value="fear"' in page else "awe",
            "utterance": self.texts.pop(),
            "typing": TYPING,
        }
        async with session.post(self.site.url + action[1], data=answer, allow_redirects=False) as response:
            if response.status != 303:
                raise RuntimeError(f"status {response.status}")

    async def take_part(self, cookies: dict[str, str], until: float) -> None:
        async with aiohttp.ClientSession(cookies=cookies, cookie_jar=aiohttp.CookieJar(unsafe=True)) as session:
            for _ in range(MOST_CYCLES):
                if (started := time.perf_counter()) > until or self.errors.total() > 100:
                    return
                try:
                    await self.cycle(session)
                    self.times.append(time.perf_counter() - started)
                except (aiohttp.ClientError, RuntimeError) as error:
                    self.errors[str(error)] += 1

    async def run(self, people: list[dict[str, str]], seconds: float) -> float:
        started = time.perf_counter()
        await asyncio.gather(*(self.take_part(cookies, started + seconds) for cookies in people))
        return time.perf_counter() - started


class Run(NamedTuple):
    per_second: float
    median_ms: float
    p95_ms: float
    driver_ms: float  # the driver's work is always the same, so this shows how fast the machine was
    errors: int


def reopen_study(site: Site, variant: str, scale: float) -> str:
    """The generated study, with all its answers, goes on by plain link. Returns the link."""
    site.run("stats")  # migrates a copy that an earlier version generated
    more_places = 0 if scale >= 1 else 32
    [(token,)] = site.query(
        f"""UPDATE collector_study SET state = 'open', recruiter = 'link', tasks_per_visit = 10000,
        per_anchor = per_anchor + {more_places} RETURNING token"""
    )
    if site.query("SELECT 1 FROM django_migrations WHERE name = '0020_typing_evidence'"):  # not in an earlier commit
        site.query("UPDATE collector_study SET typing_evidence = TRUE")
    if site.query("SELECT 1 FROM django_migrations WHERE name = '0022_limits_plans_and_recruiting'"):
        site.query("UPDATE collector_study SET most_per_painting = 5")
        own_sign = "SELECT sign FROM collector_anchor WHERE id = anchor_id"
        site.query(f"UPDATE collector_assignment SET sign = ({own_sign}) WHERE sign IS NULL")
    if more_places:
        site.query(f"UPDATE collector_anchor SET free_places = free_places + {more_places}")
    if variant == "90% full":
        site.query("UPDATE collector_anchor SET free_places = 0 WHERE id % 10 > 0")
    return f"{site.url}/s/{token}/"


def start_study(site: Site, variant: str, scale: float, participants: int) -> tuple[str, list[Person]]:
    """Serve the site, and return the study's link and the people who have joined."""
    link = reopen_study(site, variant, scale)
    site.serve()
    if "DATABASE_URL" in site.environment:
        site.celery()
    people = [Person(site.url) for _ in range(participants)]
    for someone in people:
        someone.join(link)
    # Steady state: the runners have started, and have read the data and then followed it.
    deadline = time.monotonic() + 300
    counted = "SELECT 1 FROM collector_job WHERE kind IN ('statistics', 'follow_answers') AND state = 'done'"
    while len(site.query(counted)) < 2:
        assert time.monotonic() < deadline, site.log
        people[0].answer(choice="none")
        time.sleep(1)
    return link, people


def run_once(load: Load, people: list[Person], seconds: float) -> Run:
    [(before,)] = load.site.query("SELECT MAX(id) FROM collector_annotation")
    cpu_before = time.process_time()
    took = asyncio.run(load.run([dict(someone.client.cookies) for someone in people], seconds))
    driver_ms = 1000 * (time.process_time() - cpu_before) / len(load.times)
    [(added,)] = load.site.query(f"SELECT COUNT(*) FROM collector_annotation WHERE id > {before}")
    errors = load.errors.total() or abs(added - len(load.times))
    return Run(len(load.times) / took, *np.percentile(load.times, [50, 95]) * 1000, driver_ms, errors)


def run_diptych(site: Site, variant: str, scale: float, options: argparse.Namespace) -> Iterator[Run]:
    link, people = start_study(site, variant, scale, options.participants)
    for _ in range(options.runs):
        yield run_once(Load(site, link, pictures=variant == "with pictures"), people, options.seconds)


def run_peer(command: str) -> Run:
    result = json.loads(subprocess.check_output(command, shell=True, text=True).splitlines()[-1])
    return Run(result["per_s"], result["p50_ms"], result["p95_ms"], np.nan, sum(result["errors"].values()))


def summary(runs: Iterable[Run]) -> list[Any]:
    """Medians, with the range of the runs."""
    rates, medians, slow, driver, errors = np.array(list(runs)).T
    ranges = [
        f"{np.median(each):,.{digits}f} ({each.min():,.{digits}f}–{each.max():,.{digits}f})"
        for each, digits in ((rates, int(rates.max() < 20)), (medians, 0), (slow, 0))
    ]
    return [*ranges, "" if np.isnan(driver).all() else f"{np.median(driver):.1f}", int(errors.sum())]


def rows(options: argparse.Namespace) -> Iterator[list[Any]]:
    for name, command in options.peer:
        yield [name, "", *summary(run_peer(command) for _ in range(options.runs))]
    for database in options.database:
        for scale in options.scale:
            for variant in options.variant if scale == 1 else options.variant[:1]:
                with generated(scale, database, options.cache) as site:
                    runs = run_diptych(site, variant, scale, options)
                    yield [f"Diptych, {database}", f"{scale:g}×, {variant}", *summary(runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_installation_options(parser)
    variants = ["as generated", "90% full", "with pictures"]
    parser.add_argument("--variant", nargs="+", choices=variants, default=variants)
    parser.add_argument("--participants", type=int, default=32)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument(
        "--peer",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "COMMAND"),
        help="A driver of another tool, which prints JSON with per_s, p50_ms, p95_ms and errors.",
    )
    header = ["Tool", "Data", "Cycles a second", "Median, ms", "p95, ms", "Driver's CPU, ms", "Errors"]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
