"""With no public URL, other machines reach the participants' pages and nothing else."""

import os
import urllib.request

import pytest
from django.test import Client

from annotation_ui import server
from collector.collecting.links import local_url
from collector.releases.freezing import freeze


@pytest.fixture
def on_the_network(db, settings):
    settings.SIGN_IN_FROM_ANYWHERE, settings.ALLOWED_HOSTS = False, ["*"]


@pytest.mark.parametrize(
    ("address", "host", "status"),
    [
        ("127.0.0.1", "127.0.0.1:8000", 200),
        ("::1", "localhost", 200),
        ("192.0.2.7", "192.0.2.1:8000", 403),
        ("192.0.2.7", "localhost", 403),
        ("127.0.0.1", "rebound.example.org", 403),
    ],
)
def test_only_this_machine_gets_the_sign_in(on_the_network, address, host, status):
    client = Client(REMOTE_ADDR=address, headers={"Host": host, "X-Forwarded-For": "127.0.0.1"})
    assert client.get("/console/login/").status_code == status
    assert client.post("/console/login/", {"username": "a", "password": "b"}).status_code == status


def test_a_participant_on_the_network_can_work_and_a_session_from_there_opens_nothing(
    on_the_network, gallery, make_study, person, admin
):
    someone = person("192.0.2.7")
    someone.join(make_study(tasks_per_visit=1).link)
    assert "You have finished" in someone.work().text
    freeze()
    statuses = [
        admin.get("/releases/1/files/README.md", REMOTE_ADDR=address, headers={"Host": "localhost"}).status_code
        for address in ("192.0.2.7", "127.0.0.1")
    ]
    assert statuses == [401, 200]


def test_serving_on_one_address_still_offers_the_console_here(db, settings):
    settings.ALLOWED_HOSTS = ["localhost"]
    listeners = server.listen("127.0.0.2", 0)
    addresses = [listener.getsockname() for listener in listeners]
    for listener in listeners:
        listener.close()
    port = addresses[0][1]
    assert (addresses[1], local_url()) == (("127.0.0.1", port), f"http://127.0.0.1:{port}")


def test_web_processes_never_ask_macos_for_its_proxies(monkeypatch):
    """urllib asks only when the environment names none."""
    for environment in ({}, {"https_proxy": "http://proxy.example.org"}):
        monkeypatch.setattr(os, "environ", dict(environment))
        server.take_proxies_only_from_environment()
        assert urllib.request.getproxies_environment() == (
            {"https": "http://proxy.example.org"} if environment else {"no": "*"}
        )
