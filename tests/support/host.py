"""A web host on loopback, which serves what a test gives it and notes each request."""

import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image


def jpeg(seed, size=(96, 64)):
    patches = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    data = io.BytesIO()
    Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC).save(data, "JPEG")
    return data.getvalue()


class Host(ThreadingHTTPServer):
    """`pages` maps a path to bytes, to JSON, or to a function of the request that answers it."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self, address="127.0.0.1", delay=0):
        super().__init__((address, 0), Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.pages, self.delay = {}, delay
        self.asked, self.times, self.connections = [], [], 0
        self.busy = self.most_at_once = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def add(self, path, page):
        self.pages[path] = page
        return self.url + path

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_GET(self):
        host = self.server
        with host.lock:
            host.asked.append(self.path)
            host.times.append(time.monotonic())
            host.busy += 1
            host.most_at_once = max(host.most_at_once, host.busy)
        time.sleep(host.delay)
        with host.lock:
            host.busy -= 1
        page = host.pages.get(self.path)
        if callable(page):
            page(self)
        elif page is None:
            self.answer(404)
        else:
            self.answer(200, page if isinstance(page, bytes) else json.dumps(page).encode())

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
