"""Tools that people use to put a chatbot's text in a form, imitated by somebody who had not seen the rules."""

import asyncio
import re
from random import Random

from playwright.async_api import Page

from benchmarks.authorship.agents import Agents

BOX = "#utterance"
ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
LEFT_HAND = frozenset("qwertasdfgzxcvb")
SHIFTED = frozenset('ABCDEFGHIJKLMNOPQRSTUVWXYZ~!@#$%^&*()_+{}|:"<>?')
COMMON_WORDS = frozenset({"a", "and", "are", "as", "i", "in", "is", "it", "me", "of", "that", "the", "this", "to"})
COMMON_PAIRS = frozenset({"an", "at", "ed", "en", "er", "es", "he", "in", "nd", "ng", "on", "or", "re", "th", "ti"})
PUNCTUATION_KEYS = {" ": ("Space", 32), ",": ("Comma", 188), ".": ("Period", 190), "'": ("Quote", 222)}
ANNOUNCE = """(box) => {
    for (const type of ["input", "change"]) box.dispatchEvent(new Event(type, { bubbles: true }));
}"""
CONTENT_SCRIPT = """async (box, [steps, useCommand]) => {
    const setValue = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set;
    box.focus();
    for (const [key, pause] of steps) {
        const send = (type) => box.dispatchEvent(new KeyboardEvent(type, { key, bubbles: true, cancelable: true }));
        send("keydown");
        send("keypress");
        if (!(useCommand && document.execCommand("insertText", false, key))) {
            setValue.call(box, box.value + key);
            box.dispatchEvent(new InputEvent("input", { data: key, inputType: "insertText", bubbles: true }));
        }
        send("keyup");
        await new Promise((resolve) => setTimeout(resolve, pause));
    }
    box.dispatchEvent(new Event("change", { bubbles: true }));
}"""
agents = Agents()


def physical_key(character: str) -> tuple[str, int]:
    """The key's code and virtual key number, or blanks for one that a short lookup table would lack."""
    if character.isascii() and character.isalnum():
        return f"{'Digit' if character.isdigit() else 'Key'}{character.upper()}", ord(character.upper())
    return PUNCTUATION_KEYS.get(character, ("", 0))


def neighbour(character: str, rng: Random) -> str | None:
    """A letter next to this one on a QWERTY keyboard, in the same case. None for anything else."""
    for row in ROWS:
        if (index := row.find(character.lower())) >= 0:
            letter = rng.choice([row[other] for other in (index - 1, index + 1) if 0 <= other < len(row)])
            return letter.upper() if character.isupper() else letter
    return None


async def tap_with_shift(page: Page, character: str, hold: float = 0) -> None:
    """Press a key as the operating system would send it: with Shift around it where the layout needs that."""
    if character in SHIFTED:
        await page.keyboard.down("Shift")
    await page.keyboard.type(character, delay=1000 * hold)
    if character in SHIFTED:
        await page.keyboard.up("Shift")


@agents.add("LLM browser agent")
async def browser_agent(page: Page, text: str, habits: Random, rng: Random) -> None:
    """An agent like browser-use: clears the field, sends three DevTools events a character, then alerts frameworks."""
    hold, gap = habits.choice([0.001, 0.005]), habits.choice([0.001, 0.01, 0.018])
    await page.click(BOX, force=True)
    await asyncio.sleep(habits.uniform(1, 3) * rng.uniform(0.7, 1.3))  # The model chooses its next action.
    await page.fill(BOX, "")
    devtools = await page.context.new_cdp_session(page)
    for character in text:
        code, number = physical_key(character)
        modifiers = 8 if character in SHIFTED else 0
        key = {"key": character, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers}
        typed = "\r" if character == "\n" else character
        await devtools.send("Input.dispatchKeyEvent", {"type": "keyDown", **key})
        await asyncio.sleep(hold)
        await devtools.send("Input.dispatchKeyEvent", {"type": "char", "text": typed, "key": character})
        await devtools.send("Input.dispatchKeyEvent", {"type": "keyUp", **key})
        await asyncio.sleep(gap)
    await devtools.detach()
    await page.eval_on_selector(BOX, ANNOUNCE)


@agents.add("computer-use agent")
async def computer_use_agent(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A model that drives a desktop by screenshots, and runs `xdotool type` on one piece of the text at a time."""
    delay, size = habits.choice([0.012, 0.012, 0.025, 0.075]), habits.choice([25, 50, 50])
    thinking = habits.uniform(1.5, 3.5)
    await page.click(BOX, force=True)
    await asyncio.sleep(thinking * rng.uniform(0.7, 1.3))
    for start in range(0, len(text), size):
        await asyncio.sleep(rng.uniform(0.02, 0.08))  # A new process starts for each piece.
        for character in text[start : start + size]:
            await tap_with_shift(page, character, delay / 2)
            await asyncio.sleep(delay / 2)


@agents.add("auto-typer extension")
async def extension(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A "paste as typing" extension or userscript: made-up key events on a timer, with speed and variance sliders."""
    interval = 12_000 / habits.choice([100, 120, 150, 200])  # Words a minute to milliseconds a character.
    variance, use_command = habits.choice([0.2, 0.5, 0.8]), habits.random() < 0.6
    steps = [[character, interval * rng.uniform(1 - variance, 1 + variance)] for character in text]
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.5, 1.5))  # The user reaches for the extension's button.
    await page.eval_on_selector(BOX, CONTENT_SCRIPT, [steps, use_command])


@agents.add("desktop auto-typer")
async def desktop_typer(page: Page, text: str, habits: Random, rng: Random) -> None:
    """An AutoHotkey or PyAutoGUI macro that types the clipboard, and rests after words and punctuation."""
    least = habits.uniform(0.02, 0.05)
    most = least + habits.uniform(0.03, 0.08)
    hold, word_rest = habits.choice([0, 0, 0.01, 0.03]), habits.choice([0, 0.08, 0.15])
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.5, 1.5))  # The countdown ends, or the user presses the hotkey.
    for character in text:
        await tap_with_shift(page, character, hold)
        pause = rng.uniform(least, most)
        if character in ".!?":
            pause += rng.uniform(0.3, 0.7)
        elif character in ",;:":
            pause += rng.uniform(0.1, 0.3)
        elif character == " ":
            pause += rng.uniform(0, word_rest)
        await asyncio.sleep(pause)


@agents.add("humanize plugin")
async def humanize_plugin(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A Puppeteer or Playwright "humanize" plugin: random holds and delays, hesitations, and typos erased at once."""
    least = habits.uniform(0.015, 0.04)
    most = least + habits.uniform(0.04, 0.08)
    typo_chance, hesitation_chance = habits.uniform(0.01, 0.04), habits.uniform(0, 0.03)
    await page.click(BOX, force=True)
    await asyncio.sleep(rng.uniform(0.2, 0.6))
    for character in text:
        if rng.random() < typo_chance and (wrong := neighbour(character, rng)):
            await page.keyboard.type(wrong, delay=rng.uniform(15, 50))
            await asyncio.sleep(rng.uniform(0.15, 0.4))
            await page.keyboard.press("Backspace", delay=rng.uniform(15, 50))
            await asyncio.sleep(rng.uniform(0.05, 0.15))
        await page.keyboard.type(character, delay=rng.uniform(15, 50))
        await asyncio.sleep(rng.uniform(0.3, 0.7) if rng.random() < hesitation_chance else rng.uniform(least, most))


@agents.add("typing model library")
async def typing_model(page: Page, text: str, habits: Random, rng: Random) -> None:
    """A "human typing" package: speed by word and letter pair, growing fatigue, and slips noticed a few keys late."""
    interval = 12 / habits.uniform(110, 150)  # Words a minute to seconds a character.
    spread, slip_chance = habits.uniform(0.2, 0.45), habits.uniform(0.01, 0.03)
    fatigue = habits.uniform(1, 1.001)
    previous, count = " ", 0

    async def strike(character: str, pace: float) -> None:
        nonlocal previous, count
        letter = character.lower()
        if previous + letter in COMMON_PAIRS:
            pace *= 0.6
        elif previous.isalpha() and letter.isalpha():
            pace *= 1.1 if (previous in LEFT_HAND) == (letter in LEFT_HAND) else 0.85
        if previous in ",.!?":
            pace *= 3
        elif previous == " " or character in SHIFTED:
            pace *= 1.6
        await asyncio.sleep(interval * pace * fatigue**count * rng.lognormvariate(0, spread))
        await page.keyboard.type(character)
        previous, count = letter, count + 1

    await page.click(BOX, force=True)
    for word in re.findall(r"\S+\s*|\s+", text):
        pace = 0.7 if word.strip().lower() in COMMON_WORDS else 1.2 if len(word) > 8 else 1.0
        for index, character in enumerate(word):
            if rng.random() < slip_chance and (wrong := neighbour(character, rng)):
                slip = wrong + word[index + 1 : index + 1 + rng.randrange(3)]
                for mistaken in slip:
                    await strike(mistaken, pace)
                await asyncio.sleep(max(0.1, rng.gauss(0.3, 0.08)))
                for _ in slip:
                    await page.keyboard.press("Backspace")
                    await asyncio.sleep(max(0.03, rng.gauss(0.1, 0.02)))
            await strike(character, pace)
