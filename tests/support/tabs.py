"""A console page in a browser tab. It can grow old, and its forms send what a browser's would."""

import html
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urlsplit

import httpx


@dataclass
class Form:
    attributes: dict
    values: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)

    def sent_by(self, button):
        return self.values | ({button["name"]: button.get("value", "")} if "name" in button else {})


class Forms(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found, self.open = [], {}
        self.feed(text)

    def with_button(self, label):
        pairs = [(form, button) for form in self.found for button in form.buttons]
        return next(pair for pair in pairs if pair[1]["text"].replace("arrow_forward", "").split() == label.split())

    def handle_starttag(self, tag, pairs):
        attributes = self.open[tag] = dict(pairs) | {"text": ""}
        if tag == "form":
            self.found.append(Form(attributes))
        if "form" not in self.open:
            return
        values = self.found[-1].values
        is_box = attributes.get("type") in ("checkbox", "radio")
        if tag == "input" and "name" in attributes and (not is_box or "checked" in attributes):
            values.setdefault(attributes["name"], []).append(attributes.get("value", "on" if is_box else ""))
        elif tag == "option" and "select" in self.open:
            name = self.open["select"]["name"]
            if "selected" in attributes or name not in values:
                values[name] = [attributes["value"]]

    def handle_data(self, data):
        for tag in self.open.keys() & {"button", "textarea"}:
            self.open[tag]["text"] += data

    def handle_endtag(self, tag):
        attributes = self.open.pop(tag, None)
        if tag == "textarea":
            self.found[-1].values[attributes["name"]] = [attributes["text"].removeprefix("\n").replace("\n", "\r\n")]
        elif tag == "button" and ("form" in self.open or "form" in attributes):
            owners = [form for form in self.found if form.attributes.get("id") == attributes.get("form", 0)]
            (owners or self.found)[-1].buttons.append(attributes)


class Tab:
    def __init__(self, browser, response):
        self.browser, self.response, self.text = browser, response, html.unescape(response.text)
        self.path = response.request["PATH_INFO"]
        self.address = f"http://testserver{response.wsgi_request.get_full_path()}"
        self.forms = Forms(response.text)

    @classmethod
    def at(cls, browser, address):
        return cls(browser, browser.get(address, follow=True))

    def press(self, label, /, **typed):
        """The page that follows. This tab stays as it was, to be sent again."""
        form, button = self.forms.with_button(label)
        data = form.sent_by(button) | typed
        action = button.get("formaction") or form.attributes.get("action") or self.address
        send = self.browser.post if form.attributes.get("method") == "post" else self.browser.get
        address = urlsplit(action)._replace(scheme="", netloc="").geturl()
        return Tab(self.browser, send(address, data, headers={"Referer": self.address}, follow=True))

    def value(self, name):
        return next((form.values[name][-1] for form in self.forms.found if name in form.values), None)

    def said(self, level):
        return [str(message) for message in self.response.context["messages"] if message.level_tag == level]


class Admin:
    """Signed in to a real server."""

    def __init__(self, site, name):
        self.client = httpx.Client(base_url=site.url, follow_redirects=True, timeout=60)
        password = site.json("create_user", name)["password"]
        self.form("/console/login/", "Log in", username=name, password=password)()

    def form(self, address, label, **typed):
        """Opens the page now, and returns a function that sends its form."""
        page = self.client.get(address)
        form, button = Forms(page.text).with_button(label)
        data = form.sent_by(button) | typed
        action = form.attributes.get("action") or page.url
        return lambda: self.client.post(action, data=data, headers={"Referer": str(page.url)})
