"""Runs the site under Gunicorn, with the embedded job runner beside it where there is no Redis."""

import gc
import os
import socket
import struct
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import connections
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from collector.core.errors import InputError
from collector.models import Installation

SILENT_SECONDS = 15
KEEP_ALIVE_SECONDS = 75  # a proxy must drop idle connections sooner, or it could send a form into a closing one
# Restarts the runner if it dies, and ends with the server: both read the pipe that the server holds.
SUPERVISOR = """
import subprocess, sys
from select import select
while not select([sys.stdin], [], [], 0)[0]:
    subprocess.call([sys.executable, "-m", "workers.runner"])
    select([sys.stdin], [], [], 1)
"""


def listen(host: str, port: int) -> list[socket.socket]:
    """Bind before anything else, so that a busy port is one clear error."""
    listeners = [_bind(host, port)]
    bound, port = listeners[0].getsockname()[:2]
    if not settings.PUBLIC_URL and bound not in ("0.0.0.0", "127.0.0.1"):
        listeners.append(_bind("127.0.0.1", port))  # for the console
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    if not settings.PUBLIC_URL and host not in settings.ALLOWED_HOSTS and name != "[::1]":
        # Participants on the network may know this machine by any name or address.
        settings.ALLOWED_HOSTS.append("*")
    Installation.objects.filter(pk=Installation.get().pk).update(served_at=f"http://{name}:{port}")
    return listeners


def _bind(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host} port {port}: {error}. Choose another with --port.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # And these: a client that goes silent in mid-request or mid-download gives its thread back.
    for option, seconds in ((socket.SO_RCVTIMEO, SILENT_SECONDS), (socket.SO_SNDTIMEO, 3 * SILENT_SECONDS)):
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", seconds, 0))
    return listener


def take_proxies_only_from_environment() -> None:
    """Stop libraries from asking the system for proxies.

    With none set there, urllib and httpx ask macOS for its settings, which can crash a forked process.
    """
    if not urllib.request.getproxies_environment():
        os.environ["no_proxy"] = "*"


class WithoutAccessLog(Logger):
    def access(self, *request: Any) -> None:
        """Log nothing, since an access log's lines would hold participants' addresses."""


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from django.urls import get_resolver

        from annotation_ui.wsgi import application
        from collector.languages.detection import load_model

        get_resolver().url_patterns  # noqa: B018 (imported once here, not in each process's first request)
        load_model()  # once, so that all processes share its memory
        connections.close_all()
        gc.freeze()  # or every full collection would walk all that was imported
        return application


@contextmanager
def _job_runner() -> Iterator[None]:
    if settings.REDIS_URL:
        yield
        return
    runner = subprocess.Popen([sys.executable, "-c", SUPERVISOR], stdin=subprocess.PIPE, process_group=0)
    server = os.getpid()
    try:
        yield
    finally:
        if os.getpid() == server:  # Gunicorn's forked workers leave through here too
            runner.communicate()


def serve(listeners: list[socket.socket], *, processes: int | None = None) -> None:
    options = {
        "bind": [f"fd://{listener.detach()}" for listener in listeners],
        # One a core: more would serve about as many, but less evenly.
        "workers": processes or min(8, max(2, os.cpu_count() or 1)),
        # Threads, so that a slow phone or a long download holds up nobody else.
        "worker_class": "gthread",
        "threads": 6,
        "keepalive": KEEP_ALIVE_SECONDS,
        "graceful_timeout": 5,
        "preload_app": True,
        "sendfile": False,  # it would wait for a silent client for ever
        "logger_class": "annotation_ui.server.WithoutAccessLog",
        "logconfig_dict": settings.LOGGING,
        "control_socket_disable": True,
        "forwarded_allow_ips": "",
    }
    with _job_runner():
        take_proxies_only_from_environment()
        Server(options).run()
