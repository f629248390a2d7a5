"""Politeness, limits and the guard against private addresses. Every host here is the test's own, on loopback."""

import gzip
import time
from email.utils import formatdate
from ipaddress import IPv6Address, ip_network
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.fetching import public_addresses
from collector.fetching.downloader import Downloader, Limits
from collector.fetching.hosts import FAILURES_IN_A_ROW, seconds_asked
from collector.fetching.public_addresses import NOT_PUBLIC, is_public


def download(*addresses, connections=4, wait=0, public_only=False, seconds=20):
    """Return each address's body, or the cause of its failure, in the order in which they finished."""

    async def body(address):
        with await downloader.get(address, Limits(2**20, seconds, "*/*")) as file:
            return file.read()

    with Downloader(connections=connections, wait=wait, public_only=public_only) as downloader:
        outcomes = downloader.each(addresses, str, body)
        return {address: result if isinstance(result, bytes) else str(result) for address, result in outcomes}


def only(address, **options):
    return download(address, **options)[address]


def pages(host, count):
    return [host.add(f"/{number}", b"fine") for number in range(count)]


def test_a_host_gets_only_so_many_requests_at_once_even_by_redirects(make_host):
    host, other = make_host(delay=0.03), make_host("127.0.0.2")
    direct = pages(host, 12)
    moved = [other.add(f"/{n}", lambda request, to=to: request.answer(302, Location=to)) for n, to in enumerate(direct)]
    assert set(download(*direct, *moved, connections=3).values()) == {b"fine"}
    assert host.most_at_once == 3
    assert host.connections <= 3


def test_a_wait_keeps_requests_apart(host):
    started = time.monotonic()
    download(*pages(host, 4), wait=0.1)
    assert all(moment - started >= 0.1 * number for number, moment in enumerate(host.times))


def test_retry_after_holds_back_its_whole_host_and_no_other(make_host):
    host, other = make_host(), make_host("127.0.0.2")
    addresses = pages(host, 4)

    def busy_once(request):
        host.pages["/0"] = b"fine"
        request.answer(429, Retry_After=1)

    host.pages["/0"] = busy_once
    outcomes = download(*addresses, *(elsewhere := pages(other, 3)), connections=1)
    assert (list(outcomes)[:3], set(outcomes.values())) == (elsewhere, {b"fine"})
    assert host.times[1] - host.times[0] >= 1


def test_retry_after_is_seconds_or_a_date():
    assert seconds_asked(formatdate(time.time() + 90, usegmt=True)) == pytest.approx(90, abs=5)
    assert [seconds_asked(text) for text in (" 7", "soon", "", "-1", formatdate(0))] == [7, None, None, None, 0]


def test_a_host_that_asks_for_a_long_pause_or_keeps_failing_is_left_alone(host):
    addresses = [host.add(f"/{n}", lambda request: request.answer(503, Retry_After=7200)) for n in range(50)]
    outcomes = download(*addresses, connections=1)
    assert (len(host.asked), all("pause of 120 minutes" in cause for cause in outcomes.values())) == (1, True)

    host.asked.clear()
    addresses = [host.add(f"/{n}", lambda request: request.connection.shutdown(2)) for n in range(50)]
    outcomes = download(*addresses, connections=1)
    assert len(set(host.asked)) == FAILURES_IN_A_ROW
    assert "not tried" in outcomes[addresses[-1]]


def test_broken_pictures_in_a_row_do_not_condemn_their_host(host):
    broken = [host.add(f"/broken{n}", lambda request: request.answer(500)) for n in range(FAILURES_IN_A_ROW + 1)]
    assert download(*broken, *pages(host, 1), connections=1)[f"{host.url}/0"] == b"fine"


def test_a_passing_fault_is_tried_again_with_growing_pauses_and_a_missing_page_is_not(host, monkeypatch):
    monkeypatch.setattr("collector.fetching.downloader.FIRST_BACKOFF", 0.05)
    answers = iter([(502, b""), (500, b""), (200, b"fine")])
    assert only(host.add("/a", lambda request: request.answer(*next(answers)))) == b"fine"
    assert all(later - sooner >= 0.05 * 2**n for n, (sooner, later) in enumerate(pairwise(host.times)))
    assert (only(f"{host.url}/b"), host.asked.count("/b")) == ("127.0.0.1 answered 404 Not Found", 1)


def endless(request, start=b"HTTP/1.1 200 OK\r\n\r\n", piece=bytes(2**16), pause=0):
    request.wfile.write(start)
    while True:
        request.wfile.write(piece)
        time.sleep(pause)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (lambda request: request.answer(200, Content_Length=2**40), "larger than the limit of 1 MB"),
        (endless, "larger than the limit"),
        (lambda request: request.answer(200, gzip.compress(bytes(10**7)), Content_Encoding="gzip"), "larger than"),
        (lambda request: endless(request, piece=b"x", pause=0.05), "too slow"),
        (lambda request: endless(request, b"HTTP/1.1 200 OK\r\nX: ", b"x", 0.05), "too slow"),
        (lambda request: request.answer(200, b"cut", Content_Length=9, Connection="close"), "broke off"),
        (lambda request: request.answer(302, Location="/a"), "redirects more than 10 times"),
        (lambda request: request.answer(302, Location="file:///etc/hostname"), "not an http or https address"),
    ],
)
def test_size_and_time_are_capped(host, page, cause):
    assert cause in only(host.add("/a", page), seconds=0.5 if cause == "too slow" else 20)


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"])
def test_the_guard_never_connects_to_this_machine_by_any_spelling(host, name):
    host.add("/a", b"private")
    assert only(f"http://{name}:{host.server_port}/a", public_only=True) != b"private"
    assert host.connections == 0
    assert only(f"{host.url}/a", public_only=True) == NOT_PUBLIC


def test_the_guard_holds_after_a_redirect_and_takes_no_proxy(make_host, monkeypatch):
    public, private = make_host("127.0.0.2"), make_host()
    monkeypatch.setattr(public_addresses, "is_public", lambda address: address == "127.0.0.2" or is_public(address))
    monkeypatch.delenv("no_proxy")
    monkeypatch.setenv("http_proxy", public.url)
    secret = private.add("/secret", b"private")
    assert only(public.add("/fine", b"fine"), public_only=True) == b"fine"
    assert only(public.add("/a", lambda request: request.answer(307, Location=secret)), public_only=True) == NOT_PUBLIC
    assert (public.asked, private.connections) == (["/fine", "/a"], 0)


PRIVATE = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 224.0.0.0/3"


@given(st.one_of(st.ip_addresses(network=ip_network(network)) for network in PRIVATE.split()))
def test_a_private_address_is_private_however_it_is_wrapped(address):
    """This only classifies. Nothing is dialled."""
    wrapped = [
        f"::ffff:{address}",
        f"64:ff9b::{address}",
        f"::{address}",
        IPv6Address(0x2002 << 112 | int(address) << 80),
    ]
    assert not any(is_public(str(each)) for each in [address, *wrapped, "::1", "fe80::1", "fd00::1", "ff02::1"])
    assert all(map(is_public, ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::93.184.215.14"]))
