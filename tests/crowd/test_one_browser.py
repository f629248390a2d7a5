"""One browser is one person, until they say otherwise."""

import re
import time

import pytest
from django.contrib.auth.models import User

from annotation_ui.participant import cookies
from collector.models import Participant, Visit
from tests.support.audit import collected
from tests.support.people import Page

HAND_OVER = "Start as a different person"


@pytest.fixture
def study(gallery, make_study):
    return make_study(
        tasks_per_visit=2,
        languages=["en", "es"],
        texts={"en": {"questions": ["Anything else?"]}, "es": {"questions": ["¿Algo más?"]}},
    )


def counts():
    return Participant.objects.count(), Visit.objects.count()


def personal_link(someone, study):
    return re.search(r"http://\S+resume=[\w-]+", someone.open(f"{study.link}about/").text)[0]


def hand_over(someone, study):
    return someone.join(someone.open(f"{study.link}about/").link(HAND_OVER))


def test_agreeing_in_a_second_tab_resumes_the_visit_and_withdrawing_removes_it_all(study, person):
    someone = person()
    first, second = someone.open(study.link), someone.open(study.link)
    someone.send(someone.send(first))
    task = someone.answer()
    assert someone.send(second).action == someone.send(first).action == task.action
    assert someone.answer(task).status == 200
    assert (counts(), len(collected())) == ((1, 1), 2)
    someone.send(someone.open(f"{study.link}withdraw/"))
    assert collected() == []


@pytest.mark.parametrize("same_study", [True, False])
@pytest.mark.parametrize("at_once", [True, False])
def test_two_open_consent_pages_make_one_person(study, make_study, person, same_study, at_once):
    someone = person()
    pages = [someone.open(study.link), someone.open((study if same_study else make_study()).link)]
    before = list(someone.client.cookies.jar)
    for page in pages:
        if at_once:  # so neither request has the cookies that the other's reply sets
            someone.client.cookies.clear()
            for cookie in before:
                someone.client.cookies.jar.set_cookie(cookie)
        assert "/tutorial/" in someone.send(page).action
    assert counts() == (1, 1 if same_study else 2)


def test_old_pages_do_not_leave_the_second_set(study, person):
    someone = person()
    consent = someone.open(study.link)
    someone.join(study.link)
    again = someone.finish().link("Do another set")
    second_consent, task = someone.open(again), someone.join(again)
    for page in (someone.send(consent), someone.send(second_consent), someone.open(again)):
        assert page.action == task.action
    assert counts() == (1, 2)


def test_going_back_after_handing_over_starts_nobody_else(study, person):
    someone = person()
    first_consent = someone.open(study.link)
    someone.join(study.link)
    link = someone.open(f"{study.link}about/").link(HAND_OVER)
    consent, task = someone.open(link), someone.join(link)
    for page in (someone.open(link), someone.send(consent), someone.send(first_consent)):
        assert page.action == task.action
    assert counts() == (2, 2)


def test_the_earlier_persons_tabs_do_not_act_for_the_next(study, person):
    someone = person()
    task, withdrawal = someone.join(study.link), someone.open(f"{study.link}withdraw/")
    resume = personal_link(someone, study)
    someone.open(study.link)
    questions = someone.work()
    hand_over(someone, study)
    someone.work()

    assert "Nothing has been removed" in someone.send(withdrawal).text
    assert "somebody else has started" in someone.open(task.link("Help")).text
    for page in (someone.answer(task, utterance="Mine alone"), someone.send(questions, **{"reply-0": "Mine alone"})):
        assert (page.status, "was not saved" in page.text, "Mine alone</textarea>" in page.text) == (404, True, True)
    assert list(Visit.objects.values_list("stage", "replies")) == [("questions", {})] * 2
    someone.open(resume)
    someone.send(page, **{"reply-0": "Mine alone"})
    assert Visit.objects.order_by("pk")[0].replies == {"Anything else?": "Mine alone"}


def test_after_somebody_else_starts_in_another_study_the_browser_is_asked_who_is_there(study, make_study, person):
    someone, other = person(), make_study(allow_returning=False)
    task = someone.join(study.link)
    someone.join(someone.open(other.link).link(HAND_OVER))
    assert "Welcome back" in someone.open(study.link).text
    assert someone.send().action == task.action
    assert "You go on as the person who used this browser before" in someone.open(make_study().link).text
    assert counts() == (2, 2)


def test_a_personal_link_from_another_device_costs_this_browser_no_visit(study, make_study, person):
    laptop, phone, other = person(), person(), make_study()
    task = laptop.join(study.link)
    phone.join(other.link)
    assert laptop.open(personal_link(phone, other)).is_task
    assert laptop.answer(task).is_task
    laptop.send(laptop.open(f"{study.link}withdraw/"))
    assert (counts(), collected()) == ((2, 2), [])


def test_going_back_to_an_earlier_recruits_consent_page_does_not_change_who_is_working(recruit):
    first, second = recruit(), recruit()
    old_consent = str(first.page.response.url)
    assert first.join(first.link).action == first.open(old_consent).action
    task = first.join(second.link)
    assert first.open(old_consent).status == 403
    assert first.answer(task).status == 200


def test_a_tab_of_the_first_set_is_still_saved_during_the_second(study, person):
    someone = person()
    someone.join(study.link)
    questions = someone.work()
    someone.join(someone.send().link("Do another set"))
    someone.send(questions, **{"reply-0": "One more thing"})
    assert [visit.replies for visit in Visit.objects.order_by("pk")] == [{"Anything else?": "One more thing"}, {}]


@pytest.mark.parametrize("pause", ["an hour", "the browser closes"])
def test_after_a_break_the_browser_is_asked_who_is_there(study, person, monkeypatch, pause):
    someone = person()
    task = someone.join(study.link)
    if pause == "an hour":
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
    else:
        someone.client.cookies.jar.clear_session_cookies()
    someone.client.post(f"{study.link}still-here/", data=task.hidden)
    for address in (f"{study.link}about/", study.link, task.action):
        page = someone.open(address)
    assert ("Welcome back" in page.text, "drafts.js" in page.text) == (True, False)
    assert someone.open(page.link(HAND_OVER)).action.endswith("/consent/")
    assert someone.send(page).action == task.action


def test_steady_work_is_no_break(study, person, monkeypatch):
    someone, start = person(), time.time()
    task = someone.join(study.link)
    for step in range(1, 5):
        monkeypatch.setattr(time, "time", lambda step=step: start + step * cookies.BREAK_SECONDS * 0.6)
        someone.client.post(f"{study.link}still-here/", data=task.hidden)
    assert someone.open(study.link).is_task


def test_declining_another_set_tells_the_truth_in_their_language(study, person):
    someone = person()
    assert "Nothing about you has been stored" in someone.send(someone.open(study.link), decline="1").text
    someone.join(f"{study.link}?lang=es")
    again = someone.finish().link("Hacer otra serie")
    page = someone.send(someone.open(again), decline="1")
    assert "sigue guardado" in page.text
    someone.send(someone.open(page.link("Retirarme de este estudio")))
    assert collected() == []


def test_a_recruited_person_who_declines_a_second_submission_is_told_of_the_first(finished, recruit):
    second = recruit(person=finished().parameters["PROLIFIC_PID"])
    assert "earlier visit is still stored" in second.send(decline="1").text


def test_error_pages_keep_the_language(study, person):
    someone = person()
    someone.join(f"{study.link}?lang=es")
    for page in (someone.open(f"{study.link}nowhere/"), someone.open("/s/no-such-study/")):
        assert (page.status, '<html lang="es"' in page.text) == (404, True)


def test_signing_in_to_the_console_spoils_neither_sides_forms(study, person):
    User.objects.create_superuser("curator", password="the right password")
    someone = person()
    task = someone.join(study.link)

    def token(address):
        return {"csrfmiddlewaretoken": Page(someone.client.get(address)).hidden["csrfmiddlewaretoken"]}

    account = {"username": "curator", "password": "the right password"}
    someone.client.post("/console/login/", data=token("/console/login/") | account)
    in_console = token("/console/releases/")
    assert someone.answer(task).status == 200
    assert someone.client.post("/console/logout/", data=in_console).status_code == 200
