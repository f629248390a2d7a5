"""Second tabs, lost replies, breaks and shared computers, in a real browser."""

import itertools

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    PHONE,
    do_task,
    join,
    lose_next_reply,
    new_tab,
    overflows,
    press,
    sign_in,
    storage,
    violations,
    write,
)
from tests.support.people import sentence
from tests.support.site import Site

_studies = itertools.count()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("tabs")).seed()
    site.link = site.study("--per-anchor", 50)
    site.serve()
    yield site
    site.close()


@pytest.fixture
def page(served, new_page):
    page = new_page()
    join(page, served.link)
    return page


def own_study(served, tasks):
    return served.study("--tasks-per-visit", tasks, slug=f"own{next(_studies)}")


def test_agreeing_in_a_second_tab_or_after_going_back_resumes(served, new_page):
    first, texts = new_page(), [sentence(), sentence()]
    first.goto(served.link)
    second = new_tab(first, served.link)
    join(first, served.link)
    do_task(first, texts[0])
    second.click("button.primary")
    expect(second.locator("#progress")).to_have_text("Task 2 of 10")
    do_task(first, texts[1])
    first.go_back()
    expect(first.locator("#progress")).to_have_text("Task 3 of 10")
    assert set(texts) <= set(served.collected())
    second.goto(f"{served.link}withdraw/")
    press(second, "Withdraw and remove my answers")
    expect(second.locator("main")).to_contain_text("have been removed")
    assert set(texts).isdisjoint(served.collected())


@pytest.mark.parametrize("way", ["after a break", "from Help"])
def test_the_next_person_at_the_computer_starts_afresh_and_sees_no_draft(served, page, way):
    text = sentence()
    write(page, text)
    if way == "after a break":
        page.context.clear_cookies(name="seen")  # as closing the browser does
        page.goto(served.link)
        assert (text in page.content(), violations(page)) == (False, [])
    else:
        page.click(".help")
    press(page, "Start as a different person")
    expect(page.locator(".caution")).to_contain_text("You start as a new person")
    join(page, page.url)
    expect(page.locator("#utterance")).to_have_value("")
    assert text not in storage(page) + page.content()


def test_the_same_person_finds_their_draft_after_a_break(served, page):
    write(page, text := sentence())
    page.context.clear_cookies(name="seen")
    page.reload()
    press(page, "Yes, continue")
    expect(page.locator("#utterance")).to_have_value(text)


@pytest.mark.parametrize("then", ["send", "reload"])
def test_a_change_after_a_lost_reply_is_shown_beside_what_was_saved(served, page, then):
    first, second = sentence(), sentence()
    write(page, first)
    lose_next_reply(page)
    page.click("#send")
    expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
    page.fill("#utterance", second)
    page.click("#send") if then == "send" else page.reload()
    expect(page.locator(".saved")).to_contain_text(first)
    expect(page.locator("#utterance")).to_have_value(second)
    assert violations(page) == []
    press(page, "Replace it with this one")
    expect(page.locator(".grid")).to_be_visible()
    expect(page.locator(".unsent")).to_be_hidden()
    assert [served.collected().count(text) for text in (first, second)] == [0, 1]


@pytest.mark.parametrize("change", ["painting", "emotion", "shorter"])
def test_any_correction_after_a_lost_reply_survives_a_reload(served, page, change):
    write(page, text := sentence())
    lose_next_reply(page)
    page.click("#send")
    expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
    if change == "painting":
        page.click(".back")
        page.locator(".tile label").nth(7).click()
    elif change == "emotion":
        page.locator(".emotions label").last.click()
    else:
        page.fill("#utterance", text.rpartition(" ")[0])
    page.reload()
    expect(page.locator(".saved")).to_contain_text(text)
    page.locator("#utterance").press_sequentially(" more")
    expect(page.locator("#notice")).to_be_empty()


def test_nothing_changes_while_an_answer_is_on_its_way(served, page):
    write(page, text := sentence())
    held = []
    page.route("**/task/**", lambda route: held.append(route))
    page.dblclick("#send")
    page.locator(".emotions label").last.click()
    page.locator("#utterance").press_sequentially(" more")
    expect(page.locator("[name=emotion]").first).to_be_checked()
    expect(page.locator("#utterance")).to_have_value(text)
    assert len(held) == 1
    held[0].abort()


def test_the_preview_asks_as_the_study_does(served, new_page):
    sign_in(page := new_page(), served)
    join(page, f"{served.url}/console/studies/1/preview/")
    write(page, sentence())
    page.click("[value=not-felt]")
    press(page, "Discard it and go on")
    expect(page.locator("h1")).to_have_text("Thank you")
    assert page.evaluate("localStorage.getItem('writer:/console/studies/1/preview/')") is None


@pytest.mark.parametrize("kind", ["contrastive", "first-impression"])
def test_a_reload_after_a_lost_reply_goes_on_without_a_false_alarm(served, new_page, kind):
    page, link, text = new_page(), served.study("--kind", kind, slug=kind), sentence()
    join(page, link)
    if kind == "contrastive":
        page.locator(".tile label").first.click()
    page.locator(".emotions label").first.click()
    page.fill("#utterance", text)
    lose_next_reply(page)
    page.click("#send")
    expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
    page.reload()
    page.wait_for_function("(text) => !JSON.stringify({ ...localStorage }).includes(text)", arg=text)
    expect(page).to_have_url(link)
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert served.collected().count(text) == 1


def test_each_tab_keeps_its_own_draft_and_the_second_to_send_is_told(served, page):
    other, mine, theirs = new_tab(page, served.link), sentence(), sentence()
    write(page, mine, tile=1)
    other.locator(".tile label").nth(5).click()
    page.reload()
    expect(page.locator("#utterance")).to_have_value(mine)
    other.locator(".emotions label").first.click()
    other.fill("#utterance", theirs)
    for tab, text, tile in ((page, mine, 1), (other, theirs, 5)):
        tab.reload()
        expect(tab.locator("#utterance")).to_have_value(text)
        expect(tab.locator(".tile input").nth(tile)).to_be_checked()
    page.click("#send")
    expect(page.locator(".unsent")).to_contain_text(theirs)
    other.click("#send")
    expect(other.locator(".saved")).to_contain_text(mine)
    press(other, "Keep the saved one")
    expect(page.locator(".unsent")).to_be_hidden()
    assert [served.collected().count(text) for text in (mine, theirs)] == [1, 0]


@pytest.mark.parametrize("another_is_free", [True, False])
def test_an_unsent_text_comes_back_after_its_lease_has_gone(served, new_page, another_is_free):
    page, link, text = new_page(PHONE), own_study(served, 2), sentence()
    served.give_away_leases()
    join(page, link)
    write(page, text)
    served.give_away_leases(leave_free=another_is_free)
    page.reload()
    expect(page.locator("#utterance")).to_have_value(text)
    page.goto(link)
    expect(page.locator(".unsent")).to_contain_text(text)
    assert "answers are saved" not in page.inner_text("main")
    assert (violations(page), overflows(page)) == ([], False)
    press(page, "Go back to it")
    press(page, "Submit")
    expect(page.locator("body")).to_contain_text(
        "Task 2 of 2" if another_is_free else "your answers are saved", use_inner_text=True
    )
    assert served.collected().count(text) == 1


def test_the_closing_questions_keep_a_draft_and_survive_a_lost_reply(served, new_page):
    page, link = new_page(), own_study(served, 1)
    served.query(
        """UPDATE collector_study SET texts = '{"en": {"questions": ["Often? | Yes | No", "Why?"]}}'"""
        f" WHERE token = '{link.split('/')[-2]}'"
    )
    join(page, link)
    do_task(page)
    page.check("[value=No]")
    page.fill("textarea", "Too far away")
    page.reload()
    expect(page.locator("textarea")).to_have_value("Too far away")
    expect(page.locator("[value=No]")).to_be_checked()
    lose_next_reply(page)
    press(page, "Continue")
    expect(page.locator("#problem-sending")).to_contain_text("Your text is safe")
    page.fill("textarea", "Too dear")
    press(page, "Continue")
    expect(page.locator("#notice")).to_contain_text("Too far away")
    page.fill("textarea", "")
    page.check("[value=Yes]")
    page.reload()
    press(page, "Replace it with this one")
    expect(page.locator(".all-saved")).to_be_visible()
    assert served.query("SELECT replies FROM collector_visit WHERE replies <> '{}'") == [('{"Often?": "Yes"}',)]


def test_signing_in_to_the_console_does_not_stop_an_answer(served, page):
    write(page, text := sentence())
    sign_in(page.context.new_page(), served)
    page.click("#send")
    expect(page.locator("#progress")).to_have_text("Task 2 of 10")
    assert text in served.collected()


def test_withdrawing_clears_the_browser_and_an_open_tab_stores_nothing_more(served, page):
    write(page, text := sentence())
    assert text in storage(page)
    other = new_tab(page, f"{served.link}withdraw/")
    press(other, "Withdraw and remove my answers")
    expect(other.locator("main")).to_contain_text("have been removed")
    other.wait_for_load_state()
    page.locator("#utterance").press_sequentially(" and more")
    page.click("#send")
    expect(page.locator("#problem-sending")).to_contain_text("You have withdrawn")
    page.reload()
    assert text not in storage(page) + storage(other) + page.content()
