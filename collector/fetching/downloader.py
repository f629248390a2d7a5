"""Downloads many addresses at once. The requests run on an event loop in a thread of its own."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from importlib.metadata import version
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import aiohttp
import httpx
from anyio.from_thread import start_blocking_portal
from yarl import URL

from collector.core.errors import InputError
from collector.fetching.addresses import host_of, parsed
from collector.fetching.hosts import Host, TryLater, seconds_asked
from collector.fetching.public_addresses import NOT_PUBLIC, public_socket

MOST_AT_ONCE, MOST_WAITING = 64, 32
MOST_REDIRECTS, MOST_TRIES = 10, 4
FIRST_BACKOFF, SILENT_SECONDS = 0.5, 30
MOST_BYTES_IN_MEMORY = 2**20
REDIRECTS, BUSY, PASSING_FAULTS = (301, 302, 303, 307, 308), (429, 503), (408, 500, 502, 504)


class Limits(NamedTuple):
    bytes: int
    seconds: float
    accept: str


class PassingFault(Exception):
    """A request failed in a way that another try may not."""

    def __init__(self, cause: str, host: Host | None = None) -> None:
        super().__init__(cause)
        self.host = host  # if the fault is the host's, and not this one address's


class Downloader(AbstractContextManager["Downloader"]):
    def __init__(self, *, connections: int, wait: float, public_only: bool) -> None:
        self.connections, self.wait, self.public_only = connections, wait, public_only
        self.hosts: dict[str, Host] = {}

    def __enter__(self) -> Downloader:
        with ExitStack() as stack:
            self.portal = stack.enter_context(start_blocking_portal())
            self.session = stack.enter_context(self.portal.wrap_async_context_manager(self.portal.call(self._session)))
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *error: Any) -> None:
        self.stack.__exit__(*error)

    async def _session(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0, ssl=httpx.create_ssl_context(), socket_factory=public_socket if self.public_only else None
        )
        return aiohttp.ClientSession(
            connector=connector,
            headers={"User-Agent": f"Diptych/{version('diptych')} (imports a picture collection for research)"},
            timeout=aiohttp.ClientTimeout(sock_connect=SILENT_SECONDS, sock_read=SILENT_SECONDS),
            trust_env=not self.public_only,  # a proxy would dial addresses that were never checked
        )

    def each[Item, Result](
        self, items: Sequence[Item], address_of: Callable[[Item], str], work: Callable[[Item], Awaitable[Result]]
    ) -> Iterator[tuple[Item, Result | InputError]]:
        """Yield each item with the result of its work, or its error, as they finish."""
        by_host: dict[str, deque[Item]] = defaultdict(deque)
        for item in items:
            by_host[host_of(address_of(item))].append(item)
        # Each host has a few workers of its own, so a slow host holds up no other.
        lanes = deque(waiting for waiting in by_host.values() for _ in range(min(self.connections, len(waiting))))
        finished: asyncio.Queue[tuple[Item, Any]] = asyncio.Queue(MOST_WAITING)

        async def serve_lanes() -> None:
            while lanes:
                waiting = lanes.popleft()
                while waiting:
                    item = waiting.popleft()
                    try:
                        outcome: Any = await work(item)
                    except Exception as error:
                        outcome = error
                    await finished.put((item, outcome))

        workers = [self.portal.start_task_soon(serve_lanes) for _ in range(min(MOST_AT_ONCE, len(lanes)))]
        self.stack.callback(lambda: [worker.cancel() for worker in workers])
        for _ in items:
            item, outcome = self.portal.call(finished.get)
            if isinstance(outcome, Exception) and not isinstance(outcome, InputError):
                raise outcome
            yield item, outcome

    async def get(self, address: str, limits: Limits) -> IO[bytes]:
        """Return the body as a temporary file, which the caller closes. An InputError says why there is none."""
        url = parsed(address)
        for _ in range(MOST_REDIRECTS + 1):
            if not isinstance(answer := await self._with_retries(url, limits), URL):
                return answer
            url = answer
        raise InputError(f"it redirects more than {MOST_REDIRECTS} times")

    async def _with_retries(self, url: URL, limits: Limits, tries: int = 1) -> IO[bytes] | URL:
        name, backoff = str(url.host), FIRST_BACKOFF * 2 ** (tries - 1)
        host = self.hosts.get(name) or self.hosts.setdefault(name, Host(name, self.connections, self.wait))
        try:
            async with host.turn():
                return await self._request(url, host, limits, backoff)
        except PassingFault as fault:
            if tries == MOST_TRIES:
                if fault.host:
                    fault.host.note_failure()
                raise TryLater(str(fault)) from None
        await asyncio.sleep(backoff)
        return await self._with_retries(url, limits, tries + 1)

    async def _request(self, url: URL, host: Host, limits: Limits, backoff: float) -> IO[bytes] | URL:
        """Return the body, or the address that the host redirects to."""
        try:
            async with (
                asyncio.timeout(limits.seconds),
                self.session.get(url, headers={"Accept": limits.accept}, allow_redirects=False) as response,
            ):
                said = f"{host.name} answered {response.status} {response.reason or ''}".strip()[:200]
                asked = seconds_asked(response.headers.get("Retry-After", ""))
                if response.status in BUSY or (asked and response.status in PASSING_FAULTS):
                    host.pause(2 * backoff if asked is None else asked)
                    raise PassingFault(said, host)
                host.failures = 0
                if response.status in PASSING_FAULTS:
                    raise PassingFault(said)
                if response.status in REDIRECTS and "Location" in response.headers:
                    return parsed(response.headers["Location"], url)
                if response.status not in (200, 203):
                    raise InputError(said)
                return await _body(response, limits)
        except TimeoutError:
            host.note_failure()
            raise TryLater(f"{host.name} was too slow; a download may take {limits.seconds:g} seconds") from None
        except aiohttp.ClientConnectorDNSError:
            raise InputError(f"the host {host.name} was not found") from None
        except aiohttp.ClientSSLError:
            raise InputError(f"{host.name} has no valid certificate") from None
        except ValueError:
            raise InputError("it is not a valid address") from None
        except aiohttp.ClientError as error:
            if NOT_PUBLIC in str(getattr(error, "os_error", "")):
                raise InputError(NOT_PUBLIC) from None
            failed = "could not be reached" if isinstance(error, aiohttp.ClientConnectorError) else "broke off"
            raise PassingFault(f"{host.name} {failed}", host) from None


async def _body(response: aiohttp.ClientResponse, limits: Limits) -> IO[bytes]:
    too_large = InputError(f"larger than the limit of {limits.bytes / 2**20:,.0f} MB")
    if (response.content_length or 0) > limits.bytes:
        raise too_large
    with ExitStack() as on_failure:
        file = on_failure.enter_context(SpooledTemporaryFile(MOST_BYTES_IN_MEMORY))
        async for chunk in response.content.iter_chunked(2**18):
            if file.tell() + len(chunk) > limits.bytes:
                raise too_large
            file.write(chunk)
        on_failure.pop_all()
    file.seek(0)
    return file
