"""The task in a real browser."""

import gzip
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, PHONE, do_task, join, overflows, sign_in, violations
from tests.support.site import Site

TEXT = "The heavy clouds press down on everything"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("task")).seed()
    site.link = site.study("--per-anchor", 50, "--language", "en", "--language", "ar")
    site.first = site.study("--kind", "first-impression", slug="first")
    site.serve()
    yield site
    site.close()


def saved(site):
    return [text for (text,) in site.query("SELECT utterance FROM collector_annotation WHERE source_id IS NULL")]


def test_tasks_change_the_dashboard_and_the_export(site, new_page):
    link = site.seed().study("--tasks-per-visit", 2)
    site.serve()
    console, page = new_page(), new_page()
    sign_in(console, site)
    expect(console.locator(".tiles")).to_contain_text("0 contrastive")
    join(page, link)
    do_task(page, TEXT)
    page.click("[for=none]")
    page.click("#send")
    expect(page.get_by_role("heading", level=1)).to_have_text("Thank you")
    expect(console.locator(".tiles")).to_contain_text("1 contrastive", timeout=15_000)
    expect(console.get_by_role("row", name="pilot")).to_contain_text("50.0%", timeout=15_000)
    with console.expect_download() as download:
        console.click("text=Download the ArtEmis files")
    assert TEXT in zipfile.ZipFile(download.value.path()).read("Contrastive.csv").decode()
    assert [row["utterance"] for row in site.exported()] == [TEXT]


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("language", ["en", "ar"])
def test_no_page_has_an_axe_violation_or_scrolls_sideways(served, new_page, viewport, language):
    page = new_page(viewport, locale=language)
    steps = [
        lambda: page.goto(served.link),
        lambda: (page.click("button.primary"), page.wait_for_selector(".samples")),
        lambda: (page.click("button.primary"), page.wait_for_selector("[data-step]")),
        lambda: page.locator(".zoom").first.click(),
        lambda: page.click("[data-choose]"),
        lambda: (page.click("#send"), page.wait_for_selector("[aria-invalid]")),
        lambda: (page.click(".back"), page.click("[for=none]")),
        lambda: page.goto(served.link + "about/"),
        lambda: page.goto(served.link + "withdraw/"),
        lambda: join(page, served.first),
    ]
    for number, step in enumerate(steps):
        step()
        assert (number, violations(page), overflows(page)) == (number, [], False)


def test_the_keyboard_alone_is_enough(served, new_page):
    page = new_page()
    join(page, served.link)
    for key in ["Tab"] * 3 + ["ArrowRight"] * 2 + ["Tab", "Enter", "ArrowRight"]:
        page.keyboard.press(key)
    expect(page.locator(".viewer img")).to_have_attribute("alt", "Painting 4")
    for key in ["Escape", "Shift+Tab", "Enter", "Tab", "Space", "Tab"]:
        page.keyboard.press(key)
    page.keyboard.type("Typed with nothing but the keys")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    assert served.query(
        "SELECT position FROM collector_assignment s JOIN collector_annotation a ON a.assignment_id = s.id "
        "WHERE utterance = 'Typed with nothing but the keys'"
    ) == [(3,)]


def test_it_works_without_javascript(served, new_page):
    page = new_page(PHONE, java_script_enabled=False)
    join(page, served.link)
    picture = page.locator(".tile input").nth(5).get_attribute("data-medium")
    with page.expect_request(f"**{picture}"):
        page.locator(".tile label").nth(5).click()
    page.click(".onward")
    page.locator(".emotions label").first.click()
    page.fill("#utterance", "Too short")
    page.click("#send")
    expect(page.locator("#utterance")).to_have_value("Too short")
    page.fill("#utterance", "Written without any script at all")
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert "Written without any script at all" in saved(served)


def test_on_a_phone_the_anchor_stays_in_view_and_going_back_keeps_the_place(served, new_page):
    page = new_page(PHONE)
    join(page, served.link)
    page.locator(".tile label").last.scroll_into_view_if_needed()
    position = page.evaluate("scrollY")
    assert position > 300
    for part in (".brief img", ".brief h1"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    for go_back in (lambda: page.click(".back"), page.go_back):
        page.locator(".tile label").last.click()
        for part in (".anchor img", ".picture"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        go_back()
        expect(page.locator(".grid")).to_be_visible()
        assert page.evaluate("scrollY") == position


def test_typed_text_survives_a_reload_a_refusal_and_a_failed_request(served, new_page):
    page, text = new_page(), "暗い空が私を悲しくさせる and more"
    join(page, served.link)
    page.locator(".tile label").first.click()
    page.fill("#utterance", text)
    expect(page.locator("#count b")).to_have_text("Words: 8")
    page.reload()
    page.click("#send")
    expect(page.locator("#problem-emotion")).to_contain_text("Choose one")
    page.locator(".emotions label").first.click()
    for failure in (lambda route: route.abort(), lambda route: route.fulfill(status=500, body="broken")):
        page.route("**/task/*/", failure, times=1)
        page.click("#send")
        expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
        expect(page.locator("#utterance")).to_have_value(text)
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert saved(served).count(text) == 1
    expect(page.locator("#utterance")).to_have_value("")


def test_activity_renews_the_lease_and_pasting_is_counted_coarsely(served, new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.clock.install()
    join(page, served.link)
    page.locator(".tile label").first.click()
    with page.expect_response("**/still-here/") as renewal:
        page.clock.fast_forward(50_000)
    assert renewal.value.status == 204
    page.locator(".emotions label").first.click()
    page.evaluate("navigator.clipboard.writeText('half of it pasted in ')")
    page.press("#utterance", "ControlOrMeta+V")
    page.keyboard.type("and the rest is typed")
    with page.expect_navigation():
        page.click("#send")
    assert served.query("SELECT pasted FROM collector_assignment ORDER BY ended_at DESC LIMIT 1") == [(2,)]


def test_the_pages_own_assets_stay_under_40_kb(served, new_page):
    page, responses = new_page(), []
    join(page, served.link)
    page.on("response", lambda response: responses.append(response))
    page.reload(wait_until="networkidle")
    own = [response for response in responses if "/pictures/" not in response.url]
    assert {response.headers.get("content-encoding") for response in own if len(response.body()) > 1000} == {"gzip"}
    assert 5_000 < sum(len(gzip.compress(response.body())) for response in own) < 40_000


def test_an_unsent_text_comes_back_after_its_lease_has_gone(served, new_page):
    page = new_page()
    join(page, served.link)
    page.locator(".tile label").first.click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", "Begun before a very long lunch")
    lease = page.get_attribute(".task", "action").split("/")[-2]
    served.query(f"UPDATE collector_assignment SET status = 'expired', holds_place = FALSE WHERE id = {lease}")
    served.query(
        "UPDATE collector_anchor SET free_places = 0 WHERE id = (SELECT anchor_id FROM collector_assignment "
        f"WHERE id = {lease})"
    )
    page.goto(served.link)
    expect(page.locator("#utterance")).to_have_value("Begun before a very long lunch")
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert "Begun before a very long lunch" in saved(served)
