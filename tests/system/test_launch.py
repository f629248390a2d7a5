"""From a draft to a study that closes itself, in a real browser and against a stand-in for Prolific."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.browser import PHONE, overflows, sign_in, violations
from tests.support.people import Person
from tests.support.prolific import TOKEN, MockProlific
from tests.support.services import wait_until

PATIENCE = 90_000


def test_a_draft_is_planned_launched_and_stops_recruiting_at_its_target(make_site, new_page, request):
    prolific = MockProlific()
    request.addfinalizer(prolific.close)
    site = make_site(DIPTYCH_PROLIFIC_URL=prolific.url, DIPTYCH_PROLIFIC_TOKEN=TOKEN).seed()
    site.study("--draft", "--recruiter", "prolific", "--tasks-per-visit", 5)
    site.serve()
    console = new_page()
    console.on("dialog", lambda dialog: dialog.accept())
    sign_in(console, site)
    console.goto(f"{site.url}/console/studies/1/")
    expect(console.locator("#plan")).to_contain_text("The whole study", timeout=PATIENCE)

    target = round(site.json("stats")["neighbourhood_bias"] - 0.01, 3)
    console.fill("[name=target]", str(target))
    console.click("text=Show its cost")
    console.click("text=Use this target")
    console.get_by_label("Use a budget of 60 tasks").click()
    console.click("text=Create the draft at Prolific")
    expect(console.locator("#recruiter")).to_contain_text("own total is 20.16")
    [made] = prolific.drafts
    assert [made[name] for name in ("total_available_places", "estimated_completion_time", "reward")] == [12, 8, 120]
    assert violations(console, "main") == []
    console.set_viewport_size(PHONE)
    wait_until(lambda: not overflows(console))
    console.click("button[value=open]")
    expect(console.locator(".pill.open")).to_be_visible()

    made["status"] = "ACTIVE"  # the researcher publishes it
    for _ in range(3):
        someone = Person(site.url)
        someone.join(f"{made['external_study_url'].partition('?')[0]}?{urlencode(prolific.add(study=made['id']))}")
        someone.finish()
    expect(console.locator("#recruiter .pill")).to_have_text("completed", timeout=PATIENCE)
    expect(console.locator("main")).to_contain_text("It closed by itself")
    expect(console.locator(".tiles dd").first).to_contain_text("100%")
    assert (prolific.actions, "ERROR" in site.log) == (["STOP"], False)
