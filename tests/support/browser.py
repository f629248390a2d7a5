"""Chromium, kept to loopback."""

import contextlib
import re
import shutil

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Error

from tests.support.people import sentence

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
LAPTOP = {"width": 1366, "height": 650}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def chromium():
    # The shell comes first, since the whole browser spends a second on its own toolbars for every new context.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium(), args=FLAGS)


def violations(page, context=None):
    found = Axe().run(page, context=context).response["violations"]
    return [(each["id"], [node["target"] for node in each["nodes"]][:3]) for each in found]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def join(page, link):
    page.goto(link)
    page.click("button.primary")
    page.wait_for_selector(".samples")
    if page.locator("[value=detail]").count():
        page.check("[value=opposite]")
        page.check("[value=detail]")
    page.click("button.primary")
    page.wait_for_selector(".task")


def write(page, text, tile=2):
    page.wait_for_selector("[data-step]")
    page.locator(".tile label").nth(tile).click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", text)


def do_task(page, text=None):
    write(page, text or sentence())
    with page.expect_navigation():
        page.click("#send")


def press(page, label):
    """As a person would, after reading: sooner, it could count as the second half of a double click."""
    page.wait_for_timeout(650)
    page.get_by_text(label, exact=True).click()


def new_tab(page, address):
    tab = page.context.new_page()
    tab.goto(address)
    return tab


def close(page):
    # Chromium never confirms the closing of a page that is in mid-navigation.
    with contextlib.suppress(Error):
        page.goto("about:blank")
    page.close()


def lose_next_reply(page):
    page.route(re.compile("/task/|/questions/"), lambda route: (route.fetch(), route.abort()), times=1)


def storage(page):
    return page.evaluate("JSON.stringify([{ ...localStorage }, { ...sessionStorage }])")


def sign_in(page, site, name="curator", role="admin"):
    password = site.json("create_user", name, "--role", role)["password"]
    page.goto(f"{site.url}/console/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
