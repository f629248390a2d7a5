"""Next task and submit over HTTP: a closed loop with no think time, jobs running, and the driver on the same cores."""

import argparse
import asyncio
import json
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

import aiohttp
import numpy as np

from benchmarks.common import add_installation_options, generated, print_table
from benchmarks.generate import sentences
from tests.support.people import Person
from tests.support.services import wait_until
from tests.support.site import Site

MOST_CYCLES = 3000  # for each participant


class Load:
    def __init__(self, site: Site, link: str, pictures: bool) -> None:
        self.site, self.link, self.pictures = site, link, pictures
        self.times: list[float] = []
        self.errors: Counter[str] = Counter()
        self.texts = sentences(60_000, np.random.default_rng(random.getrandbits(32))).unique().to_list()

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


def run_variant(site: Site, variant: str, scale: float, options: argparse.Namespace) -> list[Any]:
    slug = variant.replace(" ", "-").replace("%", "")
    link = site.study("--tasks-per-visit", 10_000, "--per-anchor", 5 if scale >= 1 else 32, slug=slug)
    own = f"(SELECT id FROM collector_study WHERE slug = '{slug}')"
    if variant == "90% full":
        site.query(f"UPDATE collector_anchor SET free_places = 0 WHERE study_id = {own} AND id % 10 > 0")
    people = [Person(site.url) for _ in range(options.participants)]
    for someone in people:
        someone.join(link)
    # Steady state: the runners have started, and have read the data once.
    people[0].answer(choice="none")
    wait_until(
        lambda: site.query(
            "SELECT 1 FROM collector_job WHERE kind = 'statistics' AND state = 'done' AND arguments <> '{}'"
        ),
        600,
    )
    load = Load(site, link, pictures=variant == "with pictures")
    took = asyncio.run(load.run([dict(someone.client.cookies) for someone in people], options.seconds))
    [(saved,)] = site.query(f"SELECT COUNT(*) FROM collector_assignment WHERE study_id = {own} AND status = 'answered'")
    site.query(f"UPDATE collector_study SET state = 'closed' WHERE id = {own}")
    median, slow = np.percentile(load.times, [50, 95]) * 1000
    errors = dict(load.errors) or abs(saved - len(load.times))
    return [f"{len(load.times) / took:.0f}", f"{median:.0f} ms", f"{slow:.0f} ms", errors]


def rows(options: argparse.Namespace) -> Iterator[list[Any]]:
    for name, command in options.peer:
        result = json.loads(subprocess.check_output(command, shell=True, text=True).splitlines()[-1])
        yield [
            name,
            "",
            result["per_s"],
            f"{result['p50_ms']} ms",
            f"{result['p95_ms']} ms",
            sum(result["errors"].values()),
        ]
    for database in options.database:
        for scale in options.scale:
            for variant in options.variant if scale == 1 else options.variant[:1]:
                with generated(scale, database, options.cache) as site:
                    site.serve()
                    if database == "postgresql":
                        site.celery()
                    wait_until(lambda: len(site.query("SELECT 1 FROM collector_runner")) == 2)
                    yield [
                        f"Diptych, {database}",
                        f"{scale:g}×, {variant}",
                        *run_variant(site, variant, scale, options),
                    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_installation_options(parser)
    variants = ["fresh", "90% full", "with pictures"]
    parser.add_argument("--variant", nargs="+", choices=variants, default=variants)
    parser.add_argument("--participants", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument(
        "--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
        help="A driver of another tool, which prints JSON with per_s, p50_ms, p95_ms and errors.",
    )  # fmt: skip
    print_table(["Tool", "Data", "Cycles a second", "Median", "p95", "Errors"], rows(parser.parse_args()))


if __name__ == "__main__":
    main()
