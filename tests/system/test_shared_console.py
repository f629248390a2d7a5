"""The console in a real browser, and two people on a real server at the same moment."""

import threading
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.support.browser import sign_in, violations
from tests.support.people import Person
from tests.support.prolific import STUDY, TOKEN, MockProlific
from tests.support.services import wait_until
from tests.support.site import ROOT
from tests.support.tabs import Admin


def work(site, link, people=1):
    for number in range(people):
        someone = Person(site.url)
        someone.join(f"{link}?participant=p{number}")
        someone.work()


def test_review_keys_live_figures_double_clicks_and_a_lost_sign_in(site, new_page):
    link = site.seed().study("--tasks-per-visit", 11, "--pay", "1.00")
    site.serve()
    work(site, link)
    page = new_page()
    sign_in(page, site)

    page.goto(f"{site.url}/console/review/1/")
    for leaving in (lambda: page.keyboard.press("Escape"), lambda: page.click("text=unreviewed, the most")):
        page.keyboard.type("xOld reason")
        leaving()
    with page.expect_navigation():
        page.keyboard.type("xa bad answer\n")
    assert site.query("SELECT verdict, reason FROM collector_decision") == [("excluded", "a bad answer")]

    page.wait_for_load_state()
    page.hover("[data-key=a]")
    with page.expect_navigation():
        page.mouse.down(), page.mouse.up()
    page.hover("[data-key=a]")
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.wait_for_timeout(300)
    assert site.query("SELECT COUNT(*) FROM collector_decision") == [(2,)]

    page.goto(f"{site.url}/console/studies/1/")
    page.fill("[name=points]", "1")
    work(site, link)
    expect(page.locator("main")).to_contain_text("2.00 GBP", timeout=30_000)
    page.press("[name=points]", "Enter")
    expect(page.locator("main")).to_contain_text("too few to detect a gap of 1 point")
    page.fill("[name=pairs]", "12")
    page.press("[name=pairs]", "Enter")
    expect(page.locator("main")).to_contain_text("Pairs12")
    assert violations(page, "main") == []
    page.dblclick("button.primary")
    expect(page.locator("body")).to_contain_text("The blind check is open")
    assert site.query("SELECT COUNT(*) FROM collector_study") == [(2,)]

    site.query("DELETE FROM django_session")
    expect(page.locator("#fresh")).to_contain_text("You are signed out", timeout=10_000)
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()


def test_going_back_brings_no_old_value_into_a_newer_page(site, new_page):
    link = site.seed().study("--tasks-per-visit", 1, "--pay", "1.00")
    site.serve()
    work(site, link, people=2)
    page = new_page()
    sign_in(page, site)

    page.goto(f"{site.url}/console/studies/1/pay/")
    page.check("[name=visit][value='2']")
    page.goto(f"{site.url}/console/jobs/")
    work(site, link)
    page.go_back()
    assert page.locator("[name=visit]").count() == 3
    assert page.locator("[name=visit][value='3']:checked").count() == 0

    page.goto(f"{site.url}/console/collector/study/1/change/")
    page.fill("[name=pay]", "2.00")
    page.check("[name=languages][value=es]")
    with page.expect_navigation():
        page.click("[name=_save]")
    site.query("""UPDATE collector_study SET pay = 3, allow_returning = FALSE, languages = '["ar"]'""")
    page.go_back()
    page.fill("[name=title]", "Mine")
    with page.expect_navigation():
        page.click("[name=_save]")
    saved = site.query("SELECT title, pay, allow_returning, languages FROM collector_study")
    assert saved == [("Mine", 3, False, '["ar"]')]


def together(*sends):
    start = threading.Barrier(len(sends))
    with ThreadPoolExecutor(len(sends)) as pool:
        replies = list(pool.map(lambda send: (start.wait(), send())[1], sends))
    assert {reply.status_code for reply in replies} <= {200, 201}
    return replies


def test_two_admins_who_double_click_at_the_same_moment(any_site):
    link = any_site.seed().study("--recruiter", "generic", "--tasks-per-visit", 4, "--pay", "1.00")
    any_site.serve()
    work(any_site, link, people=3)
    admins = [Admin(any_site, name) for name in ("ana", "ben")]

    def both(address, label, **typed):
        return together(*[admin.form(address, label, **typed) for admin in admins] * 2)

    def count(table):
        return any_site.query(f"SELECT COUNT(*) FROM collector_{table}")[0][0]

    both("/console/studies/1/blind-check/", "Open a blind check")
    both("/console/releases/", "Make a token")
    both("/console/teach/", "Start a lesson", name="Same")
    both("/console/collector/study/add/", "Save", slug="same")
    both("/console/studies/1/pay/", "Apply", action="another-bonus", amount="0.50", visit=[1, 2, 3])
    both("/console/studies/1/pay/", "Batch the new bonuses")
    tables = {"study": 3, "apitoken": 2, "lesson": 1, "bonus": 3, "bonusbatch": 1}
    assert {table: count(table) for table in tables} == tables

    settings = "/console/collector/study/1/change/"
    replies = together(*(admin.form(settings, "Save", pay=pay) for admin, pay in zip(admins, "23", strict=True)))
    assert sorted("somebody changed this" in reply.text for reply in replies) == [False, True]
    queue = "/console/review/1/"
    together(admins[0].form(queue, "Accept A"), admins[1].form(queue, "Exclude X", reason="Why"))
    assert count("decision") == 1


def test_a_sync_neither_waits_for_the_heavy_lane_nor_holds_up_the_quick_one(make_site, redis, request):
    prolific, released = MockProlific(), threading.Event()
    request.addfinalizer(prolific.close)
    request.addfinalizer(released.set)
    reply = prolific.reply
    prolific.reply = lambda *call: (released.wait(), reply(*call))[1]
    site = make_site(REDIS_URL=redis.url, DIPTYCH_PROLIFIC_URL=prolific.url, DIPTYCH_PROLIFIC_TOKEN=TOKEN).seed()
    site.study("--recruiter", "prolific", "--recruiter-study-id", STUDY)
    site.start("celery", "-A", "workers.app", "beat")
    site.celery_worker("quick")

    def states(kind):
        return {state for (state,) in site.query(f"SELECT state FROM collector_job WHERE kind = '{kind}'")}

    wait_until(lambda: states("sync_prolific") == {"running"})
    site.python("from collector.pictures.hiding import set_hidden; set_hidden([1], hidden=True)")
    wait_until(lambda: states("statistics") == {"done"})
    assert states("sync_prolific") == {"running"}
    released.set()
    wait_until(lambda: states("sync_prolific") == {"done"})


CLOSING_BESIDE_MONEY = """
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from django.utils import timezone
from collector.crowd import admission, bonuses, ledger, pay, recruiters, study_state
from collector.models import Study

study, update = Study.objects.get(), pay.update_locked
entries = [recruiters.Entry(person, f"visit{number}") for number, person in enumerate("ababa")]
visits = [admission.begin_visit(study, entry, language="en") for entry in entries]
owed = {visit.pk: None for visit in visits[1:3]}  # the second person's visit comes first
ledger.mark(study, "owed", owed), bonuses.give(study, Decimal(1), owed)
pay.update_locked = lambda *visit, **changes: (update(*visit, **changes), time.sleep(0.1))
with ThreadPoolExecutor() as pool:
    closing = pool.submit(study_state.set_state, study, "closed")
    time.sleep(0.1)
    batching = pool.submit(bonuses.make_batches, study)
    approving = pool.submit(ledger.approve_all, study, shown_at=timezone.now())
print(closing.result(), len(batching.result()), approving.result() >= 2)
"""


def test_closing_does_not_deadlock_with_batching_and_approving(make_site, postgres):
    site = make_site(DATABASE_URL=postgres.new_database()).seed()
    site.study("--recruiter", "prolific", "--pay", "1")
    assert site.python(CLOSING_BESIDE_MONEY) == "True 1 True\n"


def test_choosing_a_file_fills_in_no_other_field(site, new_page):
    site.serve()
    page = new_page()
    sign_in(page, site)
    page.goto(f"{site.url}/console/data/")
    for chooser in page.locator("input[type=file][name]").all():
        chooser.set_input_files(ROOT / "fixtures/artemis_v1.csv")
    assert [page.input_value(f"[name={name}]") for name in ("place", "style", "terms")] == ["", "", ""]
    page.click("text=Import annotations")
    expect(page.locator("main")).to_contain_text("not stated", timeout=60_000)
    assert violations(page, "main") == []
