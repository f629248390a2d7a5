"""A paid study in a real browser, against a stand-in for Prolific."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browser import do_task, join, sign_in, violations
from tests.support.prolific import STUDY, TOKEN, MockProlific
from tests.support.services import wait_until


def test_from_a_prolific_link_to_the_code_the_review_and_the_approval(make_site, new_page, request):
    prolific = MockProlific()
    request.addfinalizer(prolific.close)
    site = make_site(DIPTYCH_PROLIFIC_URL=prolific.url, DIPTYCH_PROLIFIC_TOKEN=TOKEN, DIPTYCH_LOG_LEVEL="info").seed()
    options = ["--recruiter", "prolific", "--recruiter-study-id", STUDY, "--completion-code", "C0DE", "--pay", "1.20"]
    link = site.study(*options, "--tasks-per-visit", 3).partition("?")[0]
    site.serve()

    page, ids = new_page(), prolific.add()
    join(page, f"{link}?{urlencode(ids)}")
    for reply in ("green", "disagree", None):
        do_task(page)
        assert violations(page) == []
        if reply:
            page.check(f"[value={reply}]")
        page.click("button.primary")
    expect(page.locator(".code code")).to_have_text("C0DE")
    expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=C0DE"
    )
    page.close()  # before it leaves for Prolific
    prolific.submissions[ids["SESSION_ID"]]["status"] = "AWAITING REVIEW"

    wait_until(lambda: site.query("SELECT COUNT(*) FROM collector_flag WHERE kind = 'speed'") == [(3,)])
    reviewer = new_page()
    sign_in(reviewer, site, "checker", "reviewer")
    reviewer.click("main >> text=pilot")
    expect(reviewer.locator("main")).to_contain_text("Implausibly fast")
    for keys, left in (("a", 2), ("xOff topic\n", 1), ("u", 2), ("xRude\n", 1), ("a", 0)):
        reviewer.wait_for_load_state()
        with reviewer.expect_navigation():
            reviewer.keyboard.type(keys)
        expect(reviewer.locator("main")).to_contain_text(f"{left} unreviewed")
    reviewer.click("text=Decisions")
    expect(reviewer.locator("tbody tr")).to_have_count(4)
    assert len(site.exported()) == 2

    console = new_page()
    sign_in(console, site)
    console.goto(f"{site.url}/console/studies/1/pay/")
    console.on("dialog", lambda dialog: dialog.accept())
    console.click("text=Approve all owed")
    wait_until(lambda: site.query("SELECT payment FROM collector_visit") == [("paid",)])
    assert prolific.submissions[ids["SESSION_ID"]]["status"] == "APPROVED"
    written = site.log + "".join(path.read_text(errors="ignore") for path in (site.folder / "export").rglob("*.*"))
    assert not any(ids[name] in written for name in ("PROLIFIC_PID", "SESSION_ID"))
