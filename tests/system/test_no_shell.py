"""From an empty installation to an open study, in a browser and with real CLIP."""

import os

import pytest
from playwright.sync_api import expect

from collector.demo.collection import write_collection
from tests.support.browser import PHONE, do_task, join, overflows, press, sign_in, violations
from tests.support.gallery import write_csv
from tests.support.site import read_csv

PAINTINGS = 30


def drop_on(page, selector, *paths):
    """As from a file manager, so that the page gets a real folder."""
    box, browser = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
    dragged = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": dragged})


@pytest.mark.long
def test_an_admin_goes_from_an_empty_installation_to_an_open_study(site, new_page, tmp_path):
    folder, votes = write_collection(tmp_path, PAINTINGS)
    (folder / "notes").mkdir()
    for number in range(150):  # more than a browser lists at once, and more than one request holds
        (folder / f"notes/{number}.txt").write_bytes(os.urandom(150_000))
    rows = [[f"{row['art_style']}/{row['painting']}", row["emotion"], row["utterance"]] for row in read_csv(votes)]
    rows = [[f"W{number % 9}", f"w{number % 9}@example.org", *row] for number, row in enumerate(rows)]
    survey = write_csv(tmp_path / "survey.csv", rows, ["WorkerId", "Email", "Stimulus", "Q1", "Why"])
    site.serve()
    page = new_page()
    sign_in(page, site)
    page.get_by_role("link", name="Import paintings").click()

    stored = []

    def lose_the_connection_after_one_part(route):
        if route.request.method == "PATCH" and stored:
            page.context.set_offline(True)
            route.abort()
        else:
            route.continue_()

    page.on("response", lambda reply: (reply.request.method, reply.status) == ("PATCH", 204) and stored.append(reply))
    page.route("**/drops/*/", lose_the_connection_after_one_part)
    drop_on(page, "#drop", folder)
    expect(page.locator("#drop-status")).to_contain_text("The connection was lost", timeout=30_000)
    page.unroute("**/drops/*/")
    page.get_by_role("button", name="Import paintings").click()  # it waits for the files
    assert violations(page, "main") == []
    page.context.set_offline(False)
    expect(page.locator("main")).to_contain_text(f"Pictures: {PAINTINGS} added", timeout=120_000)
    size = sum(path.stat().st_size for path in folder.rglob("*.*"))
    assert [int(reply.request.headers["upload-offset"]) for reply in stored] == list(range(0, size, 2**23))
    expect(page.locator("main")).to_contain_text("150 .txt")

    page.locator("form:has([value=annotations]) [name=file]").set_input_files(survey)
    press(page, "Import annotations")
    page.get_by_role("link", name="Choose columns").click(timeout=60_000)
    expect(page.locator(".first-rows")).to_contain_text("w0@example.org")
    page.set_viewport_size(PHONE)
    assert (violations(page, "main"), overflows(page)) == ([], False)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("main")).to_contain_text("Raters, each under a pseudonym: 9", timeout=60_000)
    assert (violations(page, "main"), overflows(page)) == ([], False)

    page.goto(f"{site.url}/console/collector/study/add/")
    page.fill("[name=slug]", "pilot")
    page.locator("[name=_save]").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{site.url}/console/studies/")
    page.get_by_role("link", name="pilot").click()
    press(page, "Open")
    participant = new_page()
    join(participant, page.locator(".copy code").first.inner_text())
    do_task(participant, "The small bright window makes this room feel like home")
    assert site.collected() == ["The small bright window makes this room feel like home"]
