"""A participant who uses the forms over HTTP, as a browser with no JavaScript would."""

import copy
import html
import itertools
import random
import re
from functools import cache

import httpx
from django.core import signals
from django.db import close_old_connections

NOUNS = "river tower garden window harbour meadow candle mirror bridge valley curtain orchard lantern statue".split()
VERBS = "hides frames swallows guards mocks warms dwarfs follows crowds softens divides haunts".split()
MOODS = "pale heavy golden broken silent crooked distant frozen tender restless hollow bright".split()
_sentences = itertools.count()
_trust = cache(httpx.create_ssl_context)  # or each client reads all the certificates anew


def sentence():
    rng = random.Random(next(_sentences))
    nouns, moods, verbs = rng.sample(NOUNS, 3), rng.sample(MOODS, 3), rng.sample(VERBS, 2)
    return f"The {moods[0]} {nouns[0]} {verbs[0]} a {moods[1]} {nouns[1]} and {verbs[1]} every {moods[2]} {nouns[2]}"


def spanish_sentence():
    things = "río,jardín,espejo,puente,valle,cielo,camino,barco,árbol,pueblo,caballo,niño,reloj,humo,muro,sol".split(
        ","
    )
    form = "El {} junto al {} me recuerda el {} y el {} de mi abuelo, y también su {} y su {}"
    return form.format(*random.Random(next(_sentences)).sample(things, 6))


class Page:
    def __init__(self, response):
        self.response, self.status, self.text = response, response.status_code, html.unescape(response.text)
        form = re.search(r'<form method="post"(?: action="([^"]*)")?', response.text)
        self.action = (form[1] or response.url.path) if form else ""
        hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', response.text)
        self.hidden = {name: html.unescape(value) for name, value in hidden}

    def values(self, name):
        return re.findall(rf'<input type="radio" name="{name}"[^>]*? value="([^"]+)"', self.response.text)

    def link(self, label):
        return html.unescape(re.search(rf'<a [^>]*?href="([^"]+)"[^>]*>{label}</a>', self.response.text)[1])

    @property
    def candidates(self):
        return [int(value) for value in self.values("choice") if value != "none"]

    @property
    def is_task(self):
        return "/task/" in self.action and "utterance" in self.text

    @property
    def assignment_id(self):
        return int(self.action.split("/")[-2])


class Person:
    def __init__(self, base_url="http://localhost", transport=None, **headers):
        self.client = httpx.Client(
            base_url=base_url, transport=transport, headers=headers, follow_redirects=True, timeout=60, verify=_trust()
        )
        self.page, self.typed = None, {}

    def open(self, link):
        self.page = Page(self.client.get(link))
        return self.page

    def send(self, page=None, **fields):
        page = page or self.page
        reply = Page(self.client.post(page.action, data=page.hidden | fields))
        self.page, self.typed = reply, fields
        return reply

    def press(self, label, **fields):
        """Sends the form by one of its buttons, with what was typed last time unless fields are given."""
        button = re.search(rf"<button([^>]*)>{label}</button>", self.page.response.text)[1]
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', html.unescape(button)))
        fields = {name: value for name, value in (fields or self.typed).items() if name != "exit"}
        if "name" in attributes:
            fields[attributes["name"]] = attributes["value"]
        page = copy.copy(self.page)
        page.action = attributes.get("formaction", page.action)
        return self.send(page, **fields)

    def join(self, link):
        """Through consent and the tutorial, to whatever follows."""
        if self.open(link).action.endswith("/consent/"):
            self.send()
        if "/tutorial/" in self.page.action:
            self.send(task="opposite" if "opposite" in self.page.values("task") else "mine", explanation="detail")
        return self.page

    def answer(self, page=None, **fields):
        page = page or self.page
        usual = {"emotion": page.values("emotion")[0], "utterance": sentence()}
        if page.candidates:
            usual["choice"] = page.candidates[0]
        return self.send(page, **usual | fields)

    def work(self):
        """Every task and attention check, until some other page comes."""
        while self.page.is_task or "/attention/" in self.page.action:
            if self.page.is_task:
                assert self.answer().status == 200
            else:
                self.send(reply="green" if "green" in self.page.values("reply") else "disagree")
        return self.page

    def finish(self):
        self.work()
        while self.page.action.endswith(("/questions/", "/finish/")):
            self.send()
        return self.page


def half_a_form(host):
    """What the server has from a phone that lost its signal in mid-request."""
    headers = {
        "Host": host,
        "Cookie": f"csrftoken={'a' * 32}",
        "Referer": f"https://{host}/",
        "Content-Type": "application/x-www-form-urlencoded",
        "Content-Length": 9000,
    }
    lines = ["POST /console/login/ HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", "a=b"]
    return "\r\n".join(lines).encode()


def keeping_the_connection(environ, start_response):
    """The whole stack in this process. As with Django's own test client, the test's transaction stays open."""
    from annotation_ui.wsgi import application

    signals.request_started.disconnect(close_old_connections)
    signals.request_finished.disconnect(close_old_connections)
    return application(environ, start_response)
