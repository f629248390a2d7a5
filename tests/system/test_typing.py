"""What the task's page sends about typing, in a real browser."""

import json
from urllib.parse import parse_qs

import pytest

from collector.collecting.typing_evidence import read_typing
from tests.support.browser import PHONE, join
from tests.support.site import Site

TEXT = "The heavy clouds press down on everthing below"
SPELLING_POP_UP = """(box) => {
    box.blur();
    box.focus();
    box.setSelectionRange(0, 3);
    document.execCommand("insertText", false, "A");
}"""
SHARES = ("typed", "composed", "dictated", "inserted", "pasted")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("typing")).seed()
    site.link = site.study("--kind", "first-impression", "--per-anchor", 50)
    site.unasked = site.study("--kind", "first-impression", "--no-typing-evidence", slug="unasked")
    site.serve()
    yield site
    site.close()


@pytest.fixture
def page(served, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.clock.install()
    join(page, served.link)
    page.locator(".emotions label").first.click()
    return page


def numbers(page):
    """As the form would send them now."""
    sent = page.evaluate("new FormData(document.querySelector('.task')).get('typing')")
    return sent and read_typing(sent).model_dump()


def shares(page):
    return {name: share for name, share in numbers(page).items() if name in SHARES and share}


def start_afresh(page):
    page.fill("#utterance", "")
    page.evaluate("document.activeElement.blur()")


def submit(page):
    with page.expect_request(lambda request: request.method == "POST") as request, page.expect_navigation():
        page.click("#send")
    return {name: value for name, [value] in parse_qs(request.value.post_data).items()}


def test_only_the_summary_is_sent_and_only_by_a_visit_that_agreed(served, page, new_page):
    page.locator("#utterance").press_sequentially(f"{TEXT}xx")
    page.keyboard.press("Backspace")
    page.keyboard.press("Backspace")
    page.reload()
    sent = submit(page)
    [(saved,)] = served.query("SELECT typing FROM collector_assignment WHERE typing IS NOT NULL")
    assert json.loads(saved) == json.loads(sent["typing"])
    wanted = {"typed": 100, "gaps": len(TEXT) + 1, "corrections": 2, "away": 0, "unshifted": True, "webdriver": True}
    assert json.loads(saved).items() >= wanted.items()

    other = new_page(PHONE)
    join(other, served.unasked)
    other.locator(".emotions label").first.click()
    other.fill("#utterance", TEXT)
    assert sent.keys() - submit(other).keys() == {"typing"}
    assert sent.keys() == {*"csrfmiddlewaretoken lang visit pasted choice emotion utterance typing".split()}


def test_text_without_keys_is_dictated_only_if_there_was_time_to_say_it(page):
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
    page.fill("#utterance", "A wholly different text was filled in")
    assert shares(page) == {"inserted": 100}

    start_afresh(page)
    page.focus("#utterance")
    for word in TEXT.split():
        page.clock.run_for(600)
        page.keyboard.insert_text(f"{word} ")
    assert shares(page) == {"dictated": 100}
    page.locator("#utterance").evaluate(SPELLING_POP_UP)
    page.clock.run_for(3000)
    page.keyboard.insert_text("and more was said after that")
    assert shares(page)["dictated"] > 95

    start_afresh(page)
    page.focus("#utterance")
    for word in "Nobody begins to speak as quickly".split():
        page.keyboard.insert_text(f"{word} ")
        page.clock.run_for(600)
    assert shares(page) == {"inserted": 100}

    page.evaluate("document.querySelector('#utterance').value = 'Set by a script, with no event at all'")
    assert shares(page) == {"inserted": 100}


def test_a_spelling_tool_leaves_typed_text_typed(page):
    page.locator("#utterance").press_sequentially(TEXT)
    page.evaluate("(text) => navigator.clipboard.writeText(text)", TEXT.replace("The", "These").replace("rth", "ryth"))
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.press("ControlOrMeta+V")
    assert shares(page)["typed"] > 90
    page.fill("#utterance", TEXT.replace("heavy", "havy"))
    assert shares(page)["typed"] > 90


def test_a_hand_uses_shift_and_holds_its_keys(page):
    page.focus("#utterance")
    for key in ("Shift+T", "h", "e"):
        page.keyboard.press(key, delay=40)
        page.wait_for_timeout(40)
    assert numbers(page).items() >= {"typed": 100, "gaps": 2, "instant": 0, "unshifted": False}.items()
    page.keyboard.down("r")
    page.keyboard.press("e")
    assert numbers(page)["overlaps"] == 1


def test_an_input_method_composes(page):
    page.focus("#utterance")
    session = page.context.new_cdp_session(page)
    for shown in ("く", "くも", "くもが", "雲が"):
        session.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Process", "windowsVirtualKeyCode": 229})
        session.send("Input.imeSetComposition", {"text": shown, "selectionStart": 9, "selectionEnd": 9})
    page.keyboard.insert_text("雲が")
    assert (shares(page), numbers(page)["instant"]) == ({"composed": 100}, None)


def test_time_away_counts_only_before_the_text_is_half_written(page):
    def be_away(seconds):
        page.evaluate("dispatchEvent(new Event('blur'))")
        page.clock.run_for(1000 * seconds)
        page.evaluate("dispatchEvent(new Event('focus'))")

    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 10)
    be_away(12)
    assert numbers(page) is None
    page.locator("#utterance").press_sequentially(TEXT)
    be_away(20)
    assert numbers(page)["away"] == 12
