"""Imitations of the tools with which people put a chatbot's text into a form. Two rules were set on these."""

import asyncio
import re
from itertools import batched, pairwise
from random import Random
from string import ascii_uppercase

from playwright.async_api import Page

from benchmarks.authorship.agents import Agents
from benchmarks.authorship.known_agents import BOX, clipboard

SHIFTED = frozenset(ascii_uppercase + '~!@#$%^&*()_+{}|:"<>?')
ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
COMMON_PAIRS = frozenset({"th", "he", "in", "er", "an", "re", "on", "at", "en", "nd", "ti", "es", "or", "te", "ng"})
USER_SCRIPT = """async (box, [text, delays]) => {
    const setValue = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set;
    box.focus();
    for (const [index, key] of [...text].entries()) {
        box.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        box.dispatchEvent(new KeyboardEvent("keypress", { key, bubbles: true }));
        setValue.call(box, box.value + key);
        box.dispatchEvent(new InputEvent("input", { data: key, inputType: "insertText", bubbles: true }));
        box.dispatchEvent(new KeyboardEvent("keyup", { key, bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve, delays[index]));
    }
    box.dispatchEvent(new Event("change", { bubbles: true }));
}"""
agents = Agents()


async def strike(page: Page, character: str, hold: float = 0, shift_lead: float = 0) -> None:
    """Enter a character as a US keyboard does, with Shift where it needs it. Times are in seconds."""
    if not (character.isascii() and character.isprintable()):
        await page.keyboard.type(character)
        return
    if character in SHIFTED:
        await page.keyboard.down("Shift")
        await asyncio.sleep(shift_lead)
    await page.keyboard.down(character)
    await asyncio.sleep(hold)
    await page.keyboard.up(character)
    if character in SHIFTED:
        await page.keyboard.up("Shift")


def neighbour(letter: str, rng: Random) -> str:
    row = next(row for row in ROWS if letter in row)
    place = row.index(letter)
    return rng.choice([row[other] for other in (place - 1, place + 1) if 0 <= other < len(row)])


@agents.add("Selenium send_keys")
async def send_keys(page: Page, text: str, habits: Random, rng: Random) -> None:
    """Selenium with its webdriver mark hidden: a sleep, then send_keys with the whole text or in a loop."""
    wait, in_a_loop = habits.choice([1, 2, 3]), habits.random() < 0.5
    least, most = habits.choice([(0.05, 0.15), (0.05, 0.2), (0.03, 0.1)])
    await asyncio.sleep(wait)
    await page.focus(BOX)
    for character in text:
        await strike(page, character)
        if in_a_loop:
            await asyncio.sleep(rng.uniform(least, most))


@agents.add("user script")
async def user_script(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A Tampermonkey script that asks a chatbot's API, then appends each character amid events of its own making."""
    least, spread = habits.choice([20, 30, 50]), habits.choice([0, 50, 100, 150])
    await asyncio.sleep(rng.uniform(1, 3))
    await page.eval_on_selector(BOX, USER_SCRIPT, [text, [least + spread * rng.random() for _ in text]])


@agents.add("streaming extension")
async def streaming_extension(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A writing assistant's extension: on a shortcut, it inserts the model's tokens at the caret as they arrive."""
    tokens_per_second, most_per_chunk = habits.uniform(15, 70), habits.choice([1, 1, 3, 6])
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.5, 2))
    await page.keyboard.press("Control+Period", delay=rng.uniform(60, 130))
    await asyncio.sleep(rng.uniform(0.6, 2.5))
    tokens = re.findall(r"\s*(?:\w{1,7}|\S)", text)
    while tokens:
        count = rng.randint(1, most_per_chunk)
        chunk, tokens = "".join(tokens[:count]), tokens[count:]
        await page.evaluate("(chunk) => document.execCommand('insertText', false, chunk)", chunk)
        await asyncio.sleep(count * rng.expovariate(tokens_per_second))


@agents.add("computer use")
async def computer_use(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A model that looks at a screenshot before each step, and types by `xdotool type` in groups of 50 characters."""
    step, selects_first = habits.uniform(2, 4), habits.random() < 0.4

    async def think() -> None:
        await asyncio.sleep(step * rng.uniform(0.7, 1.3))

    await think()
    await page.click(BOX, force=True)
    await think()
    if selects_first:
        await page.keyboard.press("Control+a", delay=12)
        await think()
    for group in batched(text, 50, strict=False):
        for character in group:
            await strike(page, character, hold=0.006)
            await asyncio.sleep(0.006)
        await asyncio.sleep(rng.uniform(0.02, 0.08))  # The next process starts.
    await think()


@agents.add("AutoHotkey")
async def autohotkey(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A hotkey that types out the clipboard under SetKeyDelay, with or without Random, on Windows' coarse timer."""
    tick = 1 / 64
    delay, hold, randomised = habits.randint(1, 6), habits.choice([0, 1, 2, 3]), habits.random() < 0.5
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.7, 2))
    for character in text:
        await strike(page, character, hold=hold * tick, shift_lead=hold * tick)
        await asyncio.sleep(tick * (rng.randint(1, 2 * delay) if randomised else delay))


@agents.add("clipboard macro")
async def clipboard_macro(page: Page, text: str, habits: Random, rng: Random) -> None:
    """PyAutoGUI with pyperclip: it clicks, then pastes one sentence or clause at a time with a sleep after each."""
    boundary, pause = habits.choice([r"(?<=[.!?] )", r"(?<=[.!?,;] )"]), habits.uniform(0.5, 2.5)
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await page.click(BOX, force=True)
    await asyncio.sleep(0.1)  # PyAutoGUI's pause after each call
    for piece in filter(None, re.split(boundary, text)):
        async with clipboard:
            await page.evaluate("(text) => navigator.clipboard.writeText(text)", piece)
            await page.keyboard.press("Control+v")
        await asyncio.sleep(0.1 + pause * rng.uniform(0.5, 1.5))


@agents.add("helper with typos")
async def helper_with_typos(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A "human typing" plug-in: random delays, longer after punctuation, and neighbouring keys that it takes back."""
    least, most = habits.uniform(0.03, 0.06), habits.uniform(0.12, 0.18)
    typo_chance = habits.uniform(0.02, 0.07)
    await page.click(BOX, force=True)
    for character in text:
        if "a" <= character <= "z" and rng.random() < typo_chance:
            await page.keyboard.type(neighbour(character, rng))
            await asyncio.sleep(rng.uniform(0.2, 0.5))
            await page.keyboard.press("Backspace")
            await asyncio.sleep(rng.uniform(least, most))
        await page.keyboard.type(character)
        await asyncio.sleep(rng.uniform(least, most))
        if character in ".,;:!?":
            await asyncio.sleep(rng.uniform(0.2, 0.6))


@agents.add("helper with held keys")
async def helper_with_held_keys(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A typing simulator set in words a minute: held keys, skewed delays, quick common pairs and pauses to think."""
    interval = 12 / habits.uniform(80, 115)  # A word is five characters.
    hold, spread = habits.uniform(0.045, 0.08), habits.uniform(0.2, 0.45)
    think_chance = habits.uniform(0.03, 0.12)
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.3, 1))
    for character, following in pairwise(text + " "):
        held = max(0.02, rng.gauss(hold, 0.015))
        await strike(page, character, hold=held, shift_lead=rng.uniform(0.03, 0.08))
        gap = interval * rng.lognormvariate(0, spread)
        if (character + following).lower() in COMMON_PAIRS:
            gap *= 0.7
        elif character in ".,;:!?":
            gap += rng.uniform(0.15, 0.45)
        elif character == " ":
            gap *= 1.3
            if rng.random() < think_chance:
                gap += rng.uniform(0.4, 1.2)
        await asyncio.sleep(max(0.01, gap - held))
