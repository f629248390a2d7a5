"""The demo, and the console's pages with its data, in a browser."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, do_task, join, overflows, violations
from tests.support.site import served_demo


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with served_demo(tmp_path_factory.mktemp("demo"), paintings=60) as site:
        yield site


def test_the_demo_prints_a_working_link_and_password_and_is_skewed_like_artemis(demo, new_page):
    page = new_page()
    join(page, re.search(r"Participants of demo: (\S+)", demo.log)[1])
    do_task(page)
    page.goto(f"{demo.url}/console/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", re.search(r"with the password (\S+)", demo.log)[1])
    page.press("[name=password]", "Enter")
    expect(page.locator("main")).to_contain_text("synthetic")
    figures = demo.json("stats")["first_impressions"]
    assert (figures["positive"], figures["negative"]) == pytest.approx((0.62, 0.26), abs=0.07)


@pytest.mark.parametrize("viewport", [pytest.param(None, marks=pytest.mark.long), PHONE], ids=["desktop", "phone"])
def test_console_pages_have_no_axe_violation_and_fit(console, demo, viewport):
    if viewport:
        console.set_viewport_size(viewport)
    for path in [
        "",
        "studies/2/",
        "review/2/",
        "studies/2/pay/",
        "paintings/",
        "paintings/9/",
        "pairs/",
        "data/",
        "jobs/",
        "releases/",
        "../releases/1/",
        "teach/",
        "speakers/",
    ]:
        console.goto(f"{demo.url}/console/{path}")
        assert (path, violations(console, "main"), overflows(console)) == (path, [], False)


@pytest.mark.long
def test_a_speakers_pages_have_no_axe_violation_and_fit(console, demo):
    demo.run("speaker", "train", "nn", "--model", "nn", "--emotion")
    for viewport, path in product((DESKTOP, PHONE), ("speakers/", "speakers/1/")):
        console.set_viewport_size(viewport)
        console.goto(f"{demo.url}/console/{path}")
        assert (path, violations(console, "main"), overflows(console)) == (path, [], False)
