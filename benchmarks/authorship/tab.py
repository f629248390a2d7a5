"""One person's tab on the participant's pages. Everybody presses buttons alike, so that only their writing differs."""

import asyncio
import json
from dataclasses import dataclass
from typing import Any

import aiohttp
from playwright.async_api import CDPSession, Page

from benchmarks.authorship.devices import Device
from benchmarks.authorship.keys import Stroke, key_events

# Sooner, a press on the next page could count as the second half of a double click.
SECONDS_BETWEEN_PAGES = 0.65
CENTRE = """(element) => {
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
}"""
SKIP = """document.getElementById("utterance").value = ""; document.querySelector("[value=not-loaded]").click()"""


@dataclass
class Tab:
    page: Page
    devtools: CDPSession
    device: Device
    debugging_port: int

    async def evaluate(self, expression: str) -> Any:
        """Playwright's own calls load large scripts into every page, which costs more than the page itself."""
        reply = await self.devtools.send("Runtime.evaluate", {"expression": expression, "returnByValue": True})
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    async def send_keys(self, events: list[dict[str, Any]]) -> None:
        """All at once, and straight to Chromium, which keeps their order. Playwright would add a third to the cost."""
        target = (await self.devtools.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        address = f"ws://127.0.0.1:{self.debugging_port}/devtools/page/{target}"
        async with aiohttp.ClientSession() as client, client.ws_connect(address) as socket:
            for number, event in enumerate(events):
                await socket.send_json({"id": number, "method": "Input.dispatchKeyEvent", "params": event})
            for _ in events:
                if error := (await socket.receive_json()).get("error"):
                    raise RuntimeError(error)

    async def press(self, selector: str) -> None:
        element, send = f"document.querySelector({json.dumps(selector)})", self.devtools.send
        if self.device.presses_by == "keyboard":
            if await self.evaluate(f"(({element}.control ?? {element}).focus(), {element}.type != 'textarea')"):
                for _, event in key_events([Stroke(" ", 0, 1)]):
                    await send("Input.dispatchKeyEvent", event)
            return
        centre = await self.evaluate(f"({CENTRE})({element})")
        if self.device.presses_by == "touch":
            await self.page.touchscreen.tap(**centre)
        else:
            await self.page.mouse.click(**centre)

    async def join(self, link: str) -> None:
        await self.page.goto(link)
        for _ in ("consent", "tutorial"):
            async with self.page.expect_event("domcontentloaded"):
                await self.press("button.primary")
            await asyncio.sleep(SECONDS_BETWEEN_PAGES)

    async def choose_emotion(self) -> int:
        """Returns the task's assignment."""
        await self.press(".emotions label")
        action = await self.evaluate("document.querySelector('form.task').getAttribute('action')")
        return int(action.split("/")[-2])

    async def submit(self) -> bool:
        """Go on to the next task. Returns False if the text was refused, and the task therefore skipped."""
        async with self.page.expect_event("domcontentloaded"):
            async with self.page.expect_response(lambda response: "/task/" in response.url) as reply:
                await self.press("#send")
            if not (accepted := (await reply.value).status == 204):
                await self.page.wait_for_selector("form[aria-busy=false]")
                await self.evaluate(SKIP)
        return accepted
