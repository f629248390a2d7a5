"""The task in a real browser."""

import gzip
import time
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, LAPTOP, PHONE, do_task, join, overflows, press, sign_in, violations, write
from tests.support.people import sentence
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
    page.locator(".emotions h1").evaluate("(heading) => heading.scrollIntoView()")
    expect(page.locator(".brief")).not_to_be_in_viewport()
    page.fill("#utterance", "Written without any script at all")
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert "Written without any script at all" in served.collected()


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
    for failure in (
        lambda route: route.abort(),
        lambda route: route.fulfill(status=500, body="broken"),
        lambda route: route.fulfill(status=302, headers={"Location": "/a-proxys-sign-in/"}),
    ):
        page.route("**/task/**", failure, times=1)
        page.click("#send")
        expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
        expect(page.locator("#utterance")).to_have_value(text)
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert served.collected().count(text) == 1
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


def test_down_goes_down_and_every_part_can_be_reached_by_keys(served, new_page):
    page = new_page()
    join(page, served.link)
    page.locator("[name=choice]").nth(1).focus()
    places = []
    for key in ["Down", "Down", "Up", "Down", "Down", "Down", "Down", "Up"]:
        page.keyboard.press(f"Arrow{key}")
        places.append(page.locator("[name=choice]").evaluate_all("all => all.findIndex((each) => each.checked)"))
    assert places == [7, 13, 7, 13, 19, 24, 24, 23]
    for key in ["Enter", "Shift+Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".viewer img")).to_have_attribute("alt", "Painting 24")
    page.keyboard.press("Escape")
    page.press(".back", "Enter")
    for key in ["ArrowDown", "Enter", "Control+Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")


def test_back_leaves_the_enlarged_view_and_then_the_second_step(served, new_page):
    page = new_page()
    join(page, served.link)
    page.locator(".zoom").first.click()
    page.go_back()
    expect(page.locator(".viewer")).to_be_hidden()
    page.locator(".zoom").nth(3).click()
    page.click("[data-choose]")
    page.click(".chosen a")
    for visible in (".writing", ".grid"):
        page.go_back()
        expect(page.locator(".viewer")).to_be_hidden()
        expect(page.locator(visible)).to_be_visible()


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_no_image_available_is_in_view_from_the_start(served, new_page, viewport):
    page = new_page(viewport)
    join(page, served.link)
    expect(page.locator("[for=none]")).to_be_in_viewport(ratio=1)


def test_a_phone_shows_the_anchor_once_and_no_badges_on_the_art(served, new_page):
    page = new_page(PHONE, has_touch=True, is_mobile=True)
    join(page, served.link)
    expect(page.locator(".anchor img")).to_be_in_viewport(ratio=1)
    expect(page.locator(".brief img")).to_be_hidden()
    assert set(page.locator(".zoom").evaluate_all("all => all.map((each) => getComputedStyle(each).opacity)")) == {"0"}
    page.tap(".browse")
    expect(page.locator(".viewer img")).to_have_attribute("alt", "Painting 1")


@pytest.mark.parametrize("touch", [False, True], ids=["mouse", "touch"])
def test_a_double_click_presses_nothing_that_appears_under_it(served, new_page, touch):
    page, posts = new_page(LAPTOP, has_touch=touch), []
    join(page, served.link)
    write(page, TEXT, tile=0)
    boxes = [page.locator(part).bounding_box() for part in ("#send", ".back", ".emotions label >> nth=3")]
    page.press(".back", "Enter")
    boxes += [page.locator(".tile").nth(tile).bounding_box() for tile in (21, 22, 23)]
    page.press(".onward", "Enter")
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    for box in boxes:
        page.press(".back", "Enter")
        page.evaluate("scrollTo(0, 0)")
        page.wait_for_timeout(650)
        spots = [(box["x"] + shift, box["y"] + shift) for shift in (12, 28)]  # one may be between two tiles
        spot = next(
            each
            for each in spots
            if page.evaluate("(at) => document.elementFromPoint(...at).matches('.tile img')", each)
        )
        if touch:
            for _ in range(2):
                page.touchscreen.tap(*spot)
        else:
            page.mouse.dblclick(*spot)
        expect(page.locator("#other-painting")).to_be_visible()
        assert (posts, page.locator("[name=emotion]").first.is_checked()) == ([], True)


def test_the_second_click_on_submit_chooses_nothing_in_the_next_task(served, new_page):
    page = new_page(LAPTOP)
    page.clock.set_fixed_time(time.time())  # however slowly the next page comes, the click is part of the same gesture
    join(page, served.link)
    write(page, "Sent with a slow double click")
    box = page.locator("#send").bounding_box()
    with page.expect_navigation():
        page.mouse.click(box["x"] + 20, box["y"] + 12)
    page.mouse.click(box["x"] + 20, box["y"] + 12)
    expect(page.locator("[name=choice]:checked")).to_have_count(0)
    page.mouse.click(box["x"] + 50, box["y"] + 12)
    expect(page.locator("[name=choice]:checked")).to_have_count(1)


@pytest.mark.parametrize("javascript", [True, False])
def test_leaving_a_written_task_asks_first_and_skipping_asks_which(served, new_page, javascript):
    page = new_page(PHONE, java_script_enabled=javascript)
    join(page, served.link)
    page.locator(".tile label").nth(4).click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", TEXT)
    page.click("[value=not-felt]")
    expect(page.get_by_role("heading", name="Discard your explanation?")).to_be_in_viewport(ratio=1)
    press(page, "Back to the task")
    expect(page.locator("#utterance")).to_have_value(TEXT)
    page.click(".skip summary")
    page.click(".skip [value=upsetting]")
    expect(page.locator(".which :checked")).to_have_count(2)
    assert not javascript or (violations(page), overflows(page)) == ([], False)
    page.locator(".which input").first.uncheck()
    choice = int(page.locator(".tile input").nth(4).get_attribute("value"))
    with page.expect_navigation():
        page.locator(".which input").first.press("Enter")
    expect(page.locator("#utterance")).to_have_value("")
    last_person = "participant_id = (SELECT MAX(id) FROM collector_participant)"
    assert served.query(f"SELECT painting_id FROM collector_upsettingpainting WHERE {last_person}") == [(choice,)]


OLD_BROWSERS = {
    "no timeout signal": "delete AbortSignal.timeout",
    "no fetch": "delete window.fetch",
    "no storage": """for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new Error("denied"); } })""",
    "Safari 15.0": """delete AbortSignal.timeout; delete SubmitEvent.prototype.submitter; CSS.supports = () => false;
        delete HTMLDialogElement.prototype.showModal; delete HTMLFormElement.prototype.requestSubmit""",
}


@pytest.mark.parametrize("lacking", OLD_BROWSERS)
def test_an_old_browser_can_answer_and_skip(served, new_page, lacking):
    page, text = new_page(), sentence()
    page.add_init_script(OLD_BROWSERS[lacking])
    join(page, served.link)
    page.click(".skip summary")
    with page.expect_navigation():
        page.click("[value=not-loaded]")
    page.locator(".tile label").first.click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", text)
    page.press("#utterance", "Control+Enter")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    expect(page).to_have_url(served.link)
    expect(page.locator(".unsent")).to_be_hidden()
    assert served.collected().count(text) == 1


@pytest.mark.parametrize(
    ("keys", "quarters"),
    [
        (["paste"], 4),
        (["paste", "Control+Z", "type"], 0),
        (["paste", "Control+Z", "Control+Shift+Z"], 4),
        (["type", "Control+A", "Control+X", "Control+V"], 0),
        (["type", "Control+A", "Delete", "Control+Z"], 0),
        (["paste", "Control+A", "Control+X", "Control+V"], 4),
        (["type", "Control+A", "Control+X", "reload", "Control+V"], 0),
        (["type", "Control+A", "Control+C", "Delete", "reload", "Control+V"], 0),
        (["paste", "Control+A", "type"], 0),
        (["type", "Home", "paste", "reload"], 2),
    ],
    ids=str,
)
def test_only_outside_text_that_remains_counts_as_pasted(served, new_page, keys, quarters):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    join(page, served.link)
    write(page, "")
    page.focus("#utterance")
    page.evaluate("navigator.clipboard.writeText('The words of somebody else are here ')")
    for key in keys:
        if key == "type":
            page.keyboard.type("The sentence that I thought of myself")
        elif key == "reload":
            page.reload()
            page.focus("#utterance")
        else:
            page.keyboard.press("Control+V" if key == "paste" else key)
    with page.expect_navigation():
        page.click("#send")
    assert served.query("SELECT pasted FROM collector_assignment ORDER BY ended_at DESC LIMIT 1") == [(quarters,)]
