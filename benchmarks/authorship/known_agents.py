"""The ordinary ways in which a script fills a text box. These were at hand while the rules were tuned."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from random import Random

from playwright.async_api import Page

from benchmarks.authorship.agents import Agents
from benchmarks.authorship.devices import UNDISGUISED

BOX = "#utterance"
SET_VALUE = """(box, [text, announce]) => {
    box.value = text;
    if (announce) box.dispatchEvent(new Event("input", { bubbles: true }));
}"""
agents = Agents()
clipboard = asyncio.Lock()  # All tabs share one.


async def type_with_pauses(page: Page, text: str, pause: Callable[[], float]) -> None:
    await page.click(BOX, force=True)
    for character in text:
        await page.keyboard.type(character)
        await asyncio.sleep(max(0, pause()))


async def word_by_word(
    page: Page, text: str, enter: Callable[[str], Awaitable[None]], habits: Random, rng: Random
) -> None:
    pause, spread = habits.uniform(0.05, 0.6), habits.choice([0, 0.5])
    await page.click(BOX, force=True)
    for word in re.findall(r"\S+\s*", text):
        await enter(word)
        await asyncio.sleep(pause * rng.uniform(1 - spread, 1 + spread))


@agents.add("fill")
async def fill(page: Page, text: str, habits: Random, rng: Random) -> None:
    await page.fill(BOX, text)


@agents.add("set value")
async def set_value(page: Page, text: str, habits: Random, rng: Random) -> None:
    await page.eval_on_selector(BOX, SET_VALUE, [text, habits.random() < 0.5])


@agents.add("paste")
async def paste(page: Page, text: str, habits: Random, rng: Random) -> None:
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.click(BOX, force=True)
    async with clipboard:
        await page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        await page.keyboard.press("Control+V")


@agents.add("words inserted")
async def insert_words(page: Page, text: str, habits: Random, rng: Random) -> None:
    await word_by_word(page, text, page.keyboard.insert_text, habits, rng)


@agents.add("words typed")
async def type_words(page: Page, text: str, habits: Random, rng: Random) -> None:
    await word_by_word(page, text, page.keyboard.type, habits, rng)


@agents.add("no delay")
async def type_at_once(page: Page, text: str, habits: Random, rng: Random) -> None:
    await page.locator(BOX).press_sequentially(text)


@agents.add("even delays")
async def type_evenly(page: Page, text: str, habits: Random, rng: Random) -> None:
    delay = habits.uniform(0.03, 0.2)
    # Playwright's own delay holds each key down, where a loop pauses between keys.
    if habits.random() < 0.5:
        await page.locator(BOX).press_sequentially(text, delay=1000 * delay, timeout=0)
    else:
        await type_with_pauses(page, text, lambda: delay)


@agents.add("uniform delays")
@agents.add("webdriver visible", UNDISGUISED)
async def type_with_uniform_delays(page: Page, text: str, habits: Random, rng: Random) -> None:
    least = habits.uniform(0.02, 0.1)
    most = least + habits.uniform(0.05, 0.25)
    await type_with_pauses(page, text, lambda: rng.uniform(least, most))


@agents.add("Gaussian delays")
async def type_with_gaussian_delays(page: Page, text: str, habits: Random, rng: Random) -> None:
    mean = habits.uniform(0.07, 0.22)
    deviation = mean * habits.uniform(0.15, 0.5)
    await type_with_pauses(page, text, lambda: rng.gauss(mean, deviation))
