"""Takes people through the study, many at a time, each in a browser context of their own."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Browser, Playwright, async_playwright

from benchmarks.authorship.devices import HIDE_WEBDRIVER, Device
from benchmarks.authorship.installation import backdate_lease, screen_and_read
from benchmarks.authorship.potato import Potato
from benchmarks.authorship.results import EARLY_ANSWERS, Answer, Result
from benchmarks.authorship.tab import Tab
from tests.support.browser import FLAGS, chromium
from tests.support.services import free_port

TIMEOUT_SECONDS = 600
# Django refuses to query from an event loop.
database_thread = ThreadPoolExecutor(1)


@dataclass
class Person:
    result: Result
    device: Device
    # Each fills the box once. One that ran the page's clock ahead returns by how many seconds.
    writings: Sequence[Callable[[Tab], Awaitable[float | None]]]
    most_answers: int = EARLY_ANSWERS
    script: str = ""  # runs in each page before the page's own


async def query(function: Callable[..., Any], *arguments: Any) -> Any:
    return await asyncio.get_running_loop().run_in_executor(database_thread, function, *arguments)


async def answer_tasks(tab: Tab, person: Person, potato: Potato | None) -> None:
    result = person.result
    for write in person.writings:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            answer = Answer(await tab.choose_emotion())
            if seconds_ahead := await write(tab):
                await query(backdate_lease, answer.assignment, seconds_ahead)
            if potato:
                answer.potato_trace = await potato.trace(tab)
            if not await tab.submit():
                result.refused += 1
                continue
        result.answers.append(answer)
        if len(result.answers) == EARLY_ANSWERS:
            result.early_flags = await query(screen_and_read, result.answers)
        if len(result.answers) == person.most_answers:
            break
    if len(result.answers) < EARLY_ANSWERS:
        result.early_flags = await query(screen_and_read, result.answers)


async def take_part(browser: Browser, port: int, link: str, person: Person, potato: Potato | None) -> None:
    async with await browser.new_context(**person.device.context) as context:
        context.set_default_timeout(120_000)
        await context.add_init_script(person.script + (potato.script if potato else ""))
        page = await context.new_page()
        tab = Tab(page, await context.new_cdp_session(page), person.device, port)
        try:
            await tab.join(link)
            if await tab.evaluate("navigator.webdriver") == (HIDE_WEBDRIVER in person.device.switches):
                raise RuntimeError("navigator.webdriver is not as this writer should have it.")
            await answer_tasks(tab, person, potato)
        except Exception as error:  # One lost tab must not cost the whole run. The report counts it.
            person.result.failure = repr(error)
            print(f"{person.result.kind} {person.result.number} failed: {error!r}", file=sys.stderr)


async def launch(playwright: Playwright, switches: tuple[str, ...]) -> tuple[Browser, int]:
    port = free_port()
    arguments = [*FLAGS, *switches, f"--remote-debugging-port={port}"]
    return await playwright.chromium.launch(executable_path=chromium(), args=arguments), port


async def run_people(link: str, people: Sequence[Person], potato: Potato | None, tabs: int) -> None:
    places = asyncio.Semaphore(tabs)
    async with async_playwright() as playwright:
        browsers = {
            switches: await launch(playwright, switches) for switches in {person.device.switches for person in people}
        }

        async def take_turn(person: Person, place_in_line: int) -> None:
            async with places:
                # Opening every tab at once would starve the first writers of processor time.
                await asyncio.sleep(place_in_line / 2 if place_in_line < tabs else 0)
                await take_part(*browsers[person.device.switches], link, person, potato)

        await asyncio.gather(*(take_turn(person, index) for index, person in enumerate(people)))
