"""A restless participant in a real browser. Whatever they do, no text is lost, doubled or misfiled."""

import contextlib
import random

import pytest
from playwright.sync_api import Error

from tests.support.browser import LAPTOP, close, join, lose_next_reply, new_tab, press, storage
from tests.support.people import sentence
from tests.support.site import Site

STATE = """() => {
    const one = (selector) => document.querySelector(selector);
    return {
        busy: document.readyState !== "complete" || Boolean(one("[aria-busy=true]")),
        page: performance.timeOrigin,
        step: one(".task")?.dataset.step,
        choice: one("[name=choice]:checked")?.value,
        text: one("#utterance")?.value ?? "",
        saved: one(".saved") ? (one(".saved q")?.textContent ?? "") : null,
        listed: one(".unsent:not([hidden])")?.textContent ?? "",
    };
}"""
SAVED = "SELECT utterance, painting_id FROM collector_annotation WHERE source_id IS NULL"


def at_rest(tab):
    """What a tab shows once it has stopped loading and redirecting."""
    states = []
    while len(states) < 3 or states[-1]["busy"] or not states[-1] == states[-2] == states[-3]:
        assert len(states) < 500, "The page never came to rest"
        tab.wait_for_timeout(40)
        with contextlib.suppress(Error):  # it was navigating
            states.append(tab.evaluate(STATE))
    return states[-1]


class Session:
    def __init__(self, site, link, page, seed):
        self.site, self.link, self.tabs, self.rng = site, link, [page], random.Random(seed)
        self.written, self.given_up, self.erased = set(), set(), set()
        self.sent_about = set()  # pairs of text and painting that Submit was pressed on
        self.withdrawn = False

    def play(self):
        tab = self.rng.choice(self.tabs)
        state = at_rest(tab)
        acts = [self.reload, self.back, self.expire, self.open_tab, self.close_tab]
        if state["step"] == "1":
            acts += [self.choose] * 10
        if state["step"] == "2":
            acts += [self.write] * (2 if state["text"] else 10)
        if state["step"] == "2" and state["text"]:
            acts += [self.submit] * 3 + [self.lose_reply] * 2 + [self.choose_again, self.feel_none]
        if state["step"] == "2" and state["saved"] is not None:
            acts += [self.replace] * 8 + [self.keep] * 3
        if state["listed"]:
            acts += [self.return_to_unsent] * 3
        act = self.rng.choice(acts)
        print(self.tabs.index(tab), act.__name__, state)  # shown if the test fails
        act(tab, state)
        if not tab.is_closed():
            at_rest(tab)

    def click(self, target):
        target.dblclick() if self.rng.random() < 0.5 else target.click()

    def reload(self, tab, state):
        tab.reload()

    def back(self, tab, state):
        tab.evaluate("void setTimeout(() => history.back(), 20)")
        at_rest(tab)
        if not tab.url.startswith(self.link):
            tab.goto(self.link)

    def expire(self, tab, state):
        self.site.give_away_leases()

    def open_tab(self, tab, state):
        if len(self.tabs) < 3:
            self.tabs.append(new_tab(tab, self.link))

    def close_tab(self, tab, state):
        if len(self.tabs) > 1:
            self.tabs.remove(tab)
            close(tab)

    def choose(self, tab, state):
        tiles = tab.locator(".tile label")
        self.click(tiles.nth(self.rng.randrange(tiles.count())))

    def choose_again(self, tab, state):
        tab.press(".back", "Enter")
        self.choose(tab, state)

    def give_up(self, tab, text):
        """Typing over a text, or discarding it, is no request to erase what another tab holds."""
        if not any(at_rest(other)["text"] == text for other in self.tabs if other is not tab):
            self.given_up.add(text)

    def write(self, tab, state):
        self.give_up(tab, state["text"])
        self.written.add(text := sentence())
        tab.locator("[name=emotion]").first.press("Space")
        tab.fill("#utterance", text)

    def submit(self, tab, state):
        self.sent_about.add((state["text"], int(state["choice"])))
        self.click(tab.locator("#send"))

    def lose_reply(self, tab, state):
        lose_next_reply(tab)
        self.sent_about.add((state["text"], int(state["choice"])))
        tab.press("#send", "Enter")

    def feel_none(self, tab, state):
        self.click(tab.locator(".writing [value=not-felt]"))
        if self.rng.random() < 0.5 and at_rest(tab) and tab.locator(".asking").count():
            self.give_up(tab, state["text"])
            press(tab, "Discard it and go on")

    def replace(self, tab, state):
        self.sent_about.add((state["text"], int(state["choice"])))
        self.given_up.add(state["saved"])
        press(tab, "Replace it with this one")

    def keep(self, tab, state):
        self.give_up(tab, state["text"])
        press(tab, "Keep the saved one")

    def return_to_unsent(self, tab, state):
        tab.locator(".unsent a").first.press("Enter")

    def withdraw(self):
        tab = new_tab(self.tabs[0], f"{self.link}withdraw/")
        press(tab, "Withdraw and remove my answers")
        tab.wait_for_url(self.link)
        self.tabs.append(tab)
        self.withdrawn = True

    def saved(self):
        return [(text, painting) for text, painting in self.site.query(SAVED) if text in self.written]

    def check(self):
        saved = self.saved()
        assert len(saved) == len(dict(saved))
        assert set(saved) <= self.sent_about
        if self.withdrawn:
            kept = [text for text in self.written for tab in self.tabs if at_rest(tab) and text in storage(tab)]
            assert (saved, kept) == ([], [])
            return
        missing = self.written - self.given_up - dict(saved).keys()
        for tab in self.tabs:
            missing = not_shown(missing, tab)
        for _ in range(len(missing)):  # its tab has been closed or has moved on, so opening the link must show it
            self.tabs.append(tab := new_tab(self.tabs[0], self.link))
            if not (missing := not_shown(missing, tab)):
                break
        while len(self.tabs) > 3:
            close(self.tabs.pop(0))
        assert not missing


def not_shown(texts, tab):
    state = at_rest(tab) if texts else {}
    return {text for text in texts if text != state["text"] and text not in state["listed"]}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("random")).seed(size=120, positive=120, negative=0)
    site.link = site.study("--tasks-per-visit", 8)
    site.serve()
    yield site
    site.close()


@pytest.mark.long
@pytest.mark.parametrize("seed", range(12))
def test_every_text_is_exported_once_or_on_screen_or_erased_on_request(served, new_page, seed):
    page = new_page(LAPTOP)
    join(page, served.link)
    session = Session(served, served.link, page, seed)
    for _ in range(50):
        session.play()
        session.check()
    names = dict(served.query("SELECT id, name FROM collector_painting"))
    exported = [(row["utterance"], row["painting"]) for row in served.exported() if row["utterance"] in session.written]
    # Two tabs can offer one painting, and a person's second answer on it is kept but stays out of the dataset.
    saved, left_out = session.saved(), served.query(f"{SAVED} AND dropped")
    assert exported == [(text, names[painting]) for text, painting in saved if (text, painting) not in left_out] != []
    assert sorted(name for _, name in exported) == sorted({names[painting] for _, painting in saved})
    session.withdraw()
    for _ in range(6):
        session.play()
        session.check()
