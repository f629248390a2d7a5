"""Chromium, kept to loopback."""

import shutil

from axe_playwright_python.sync_playwright import Axe

from tests.support.people import sentence

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 800}
FLAGS = [
    "--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]  # fmt: skip


def chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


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


def do_task(page, text=None):
    page.wait_for_selector("[data-step]")
    page.locator(".tile label").nth(2).click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", text or sentence())
    with page.expect_navigation():
        page.click("#send")


def sign_in(page, site, name="curator", role="admin"):
    password = site.json("create_user", name, "--role", role)["password"]
    page.goto(f"{site.url}/console/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
