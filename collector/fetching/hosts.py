"""Paces the requests to one host."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from collector.core.errors import InputError

LONGEST_PAUSE = 600  # seconds
SLOW_FOR = 60  # seconds after a pause, in which requests go one at a time
FAILURES_IN_A_ROW = 20


class TryLater(InputError):
    """A download failed for a reason that may pass."""


class Host:
    def __init__(self, name: str, connections: int, wait: float) -> None:
        self.name, self.wait = name, wait
        self.connections, self.alone = asyncio.Semaphore(connections), asyncio.Lock()
        self.not_before = self.slow_until = 0.0
        self.failures = 0
        self.given_up = ""

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until a request may start."""
        async with self.connections, self.alone if time.monotonic() < self.slow_until else nullcontext():
            while not self.given_up and (delay := self.not_before - time.monotonic()) > 0:
                await asyncio.sleep(delay)
            if self.given_up:
                raise TryLater(f"not tried, since {self.given_up}")
            self.not_before = time.monotonic() + self.wait
            yield

    def pause(self, seconds: float) -> None:
        """Hold back every request to this host."""
        if seconds > LONGEST_PAUSE:
            self.given_up = f"{self.name} asked for a pause of {seconds / 60:,.0f} minutes; import again after that"
            raise TryLater(self.given_up)
        self.not_before = max(self.not_before, time.monotonic() + seconds)
        self.slow_until = self.not_before + SLOW_FOR

    def note_failure(self) -> None:
        self.failures += 1
        if self.failures >= FAILURES_IN_A_ROW:
            self.given_up = f"{self.name} failed {FAILURES_IN_A_ROW} downloads in a row; import again later"


def seconds_asked(retry_after: str) -> float | None:
    """Read a Retry-After header, which holds seconds or a date."""
    if (text := retry_after.strip()).isascii() and text.isdecimal():
        return float(text[:12])
    try:
        moment = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
