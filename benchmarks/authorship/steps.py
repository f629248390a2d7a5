"""A simulated writer is a series of steps: DevTools commands and pauses. This module makes and performs them."""

import asyncio
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from playwright import async_api, sync_api

from benchmarks.authorship.keys import Stroke, key_events

type Command = tuple[str, dict[str, Any]]
type Step = Command | float  # a pause, in seconds
KEY_EVENT = "Input.dispatchKeyEvent"
BOX = "document.getElementById('utterance')"
# DevTools cannot make this type of input, so a trusted insertion is given its name.
CALL_IT_REPLACEMENT = """{
    const usual = Object.getOwnPropertyDescriptor(InputEvent.prototype, "inputType");
    Object.defineProperty(InputEvent.prototype, "inputType", { get: () => "insertReplacementText" });
    addEventListener("input", () => Object.defineProperty(InputEvent.prototype, "inputType", usual), { once: true });
}"""


def script(expression: str) -> Command:
    return "Runtime.evaluate", {"expression": expression}


def insert(text: str) -> Command:
    """Text with no key. It also ends a composition, whose text it replaces."""
    return "Input.insertText", {"text": text}


def compose(text: str) -> Command:
    return "Input.imeSetComposition", {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}


def select_last(characters: int) -> Command:
    return script(f"{BOX}.setSelectionRange({BOX}.value.length - {characters}, {BOX}.value.length)")


def correct_last(characters: int, text: str) -> Iterator[Step]:
    """As autocorrect does: an input of the type insertReplacementText."""
    yield from (select_last(characters), script(CALL_IT_REPLACEMENT), insert(text))


def strike(strokes: Sequence[Stroke]) -> Iterator[Step]:
    now = 0.0
    for at, event in key_events(strokes):
        yield from ((at - now) / 1000, (KEY_EVENT, event))
        now = at


def schedule(steps: Iterable[Step]) -> Iterator[tuple[float, Command]]:
    """Each command, after the seconds to wait for it."""
    due = time.time()
    for step in steps:
        if not isinstance(step, tuple):
            # After a stall, go on at the same pace instead of catching up in a burst.
            due = max(due, time.time() - 0.1) + step
            continue
        method, parameters = step
        # A real key is stamped when it is pressed, however busy the machine is.
        stamp = {"timestamp": due} if method == KEY_EVENT else {}
        yield max(0, due - time.time()), (method, parameters | stamp)


def perform(page: sync_api.Page, steps: Iterable[Step]) -> None:
    """For tests. The box must have the focus."""
    devtools = page.context.new_cdp_session(page)
    for seconds, command in schedule(steps):
        time.sleep(seconds)
        devtools.send(*command)


async def perform_async(devtools: async_api.CDPSession, steps: Iterable[Step]) -> None:
    # Fingers do not wait for a busy page. Other commands take another way there, and could overtake a key.
    keys_under_way = []
    for seconds, (method, parameters) in schedule(steps):
        await asyncio.sleep(seconds)
        if method == KEY_EVENT:
            keys_under_way.append(asyncio.create_task(devtools.send(method, parameters)))
        else:
            await asyncio.gather(*keys_under_way)
            keys_under_way.clear()
            await devtools.send(method, parameters)
    await asyncio.gather(*keys_under_way)
