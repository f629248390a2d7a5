import re

import pytest

from collector.balance.statistics import current_figures
from collector.collecting.studies import change_settings
from collector.models import Annotation, Assignment, Check, Participant, Visit
from tests.support.audit import assert_consistent


def test_the_paid_path_has_its_steps_in_order_and_checks_stay_out_of_the_data(paid_study, recruit):
    change_settings(paid_study, {"texts": {"en": {"questions": ["Museums? | Never | Often", "Anything else?"]}}})
    someone, steps = recruit(), []
    replies = {"task": "opposite", "explanation": "detail", "reply-0": "Often", "reply-1": "=1+1"}
    while action := someone.page.action:
        steps.append(action.split("/")[3])
        if someone.page.is_task:
            someone.answer()
        else:
            someone.send(**replies, reply="green" if "attention/1" in action else "disagree")
    assert steps == ["consent", "tutorial", "task", "attention", "task", "attention", "task", "questions", "finish"]
    visit = Visit.objects.get()
    assert (visit.stage, visit.payment, visit.replies) == (
        "complete",
        "owed",
        {"Museums?": "Often", "Anything else?": "=1+1"},
    )
    assert list(visit.checks.values_list("passed", flat=True)) == [True] * 3
    assert current_figures()["contrastive"]["annotations"] == 3


def test_the_plain_link_has_no_checks(gallery, make_study, person):
    someone = person()
    someone.join(make_study().link)
    assert "You have finished" in someone.work().text
    assert not Check.objects.exists()


def test_consent_is_stored_with_the_version_that_was_read(paid_study, recruit):
    early, slow = recruit(), recruit()
    early.send()
    change_settings(
        paid_study,
        {"texts": {"en": {"consent": "New *terms* <script>x</script> [a](javascript:b) ![c](//d/e)"}}, "pay": 2},
    )
    page = slow.send()
    assert (page.status, Visit.objects.count()) == (422, 1)
    assert "New <em>terms</em> &lt;script&gt;" in page.response.text
    assert not re.search(r'href="javascript|<img', page.response.text)
    slow.send()
    stored = [(visit.text_version.texts["en"]["consent"][:9], str(visit.pay)) for visit in Visit.objects.order_by("pk")]
    assert stored == [("This rese", "1.10"), ("New *term", "2.00")]
    assert "New" not in early.open(f"{paid_study.link}about/").text


def test_the_comprehension_check_has_two_tries_and_its_own_exit(paid_study, recruit, person):
    someone = recruit()
    first_try = someone.send()
    assert someone.send(first_try, task="same").status == 422
    for _ in range(3):
        assert "one more try" in someone.send(first_try, task="same", explanation="detail").text
    assert f"cc={paid_study.failed_check_code}" in someone.send(task="best", explanation="detail").text
    assert paid_study.failed_check_code in someone.send(first_try, task="opposite", explanation="detail").text
    assert paid_study.failed_check_code in person().open(someone.link).text
    assert (Assignment.objects.count(), Visit.objects.get().payment) == (0, "not-due")
    assert recruit(person=someone.parameters["PROLIFIC_PID"]).page.status == 403


def test_a_second_try_can_pass(recruit):
    someone = recruit()
    someone.send()
    someone.send(task="same", explanation="detail")
    assert someone.send(task="opposite", explanation="detail").is_task


def test_one_failed_attention_check_counts_once_and_costs_no_pay(recruit):
    someone = recruit()
    someone.join(someone.link)
    check = someone.answer()
    for reply in ("red", "red", "green"):
        someone.send(check, reply=reply)
    someone.finish()
    assert list(Check.objects.filter(kind="attention").order_by("number").values_list("passed", flat=True)) == [
        False,
        True,
    ]
    assert Visit.objects.get().payment == "owed"


def test_nobody_gets_the_code_without_the_work(recruit, paid_study):
    someone = recruit()
    task = someone.join(someone.link)
    for step in ("finish", "questions", "stop-waiting"):
        assert "DONE" not in someone.client.post(f"{paid_study.link}{step}/", data=task.hidden).text
    assert Visit.objects.get().payment == "not-due"


def test_if_work_runs_out_the_visit_is_complete_and_owed(paid_study, recruit):
    change_settings(paid_study, {"task_budget": 1})
    someone = recruit()
    someone.join(someone.link)
    assert "cc=DONE" in someone.finish().text
    assert list(Visit.objects.values_list("tasks_done", "payment")) == [(1, "owed")]


def test_withdrawing_erases_the_answers_reopens_their_places_and_keeps_the_pay(finished, paid_study):
    stays, leaves = finished(), finished()
    page = leaves.send(leaves.open(f"{paid_study.link}withdraw/"))
    assert "have been removed" in page.text
    assert "cc=DONE" in page.text
    assert set(Annotation.objects.filter(source=None).values_list("participant", flat=True)) == {
        stays.visit.participant_id
    }
    assert not leaves.visit.assignments.exclude(choice=None, holds_place=False, status="withdrawn").exists()
    assert set(Visit.objects.values_list("payment", flat=True)) == {"owed"}
    assert_consistent()


def test_a_link_participant_can_move_device_do_more_or_hand_over(gallery, make_study, person):
    study, someone, phone = make_study(tasks_per_visit=1), person(), person()
    task = someone.join(study.link)
    resume = re.search(r"http://\S+resume=[\w-]+", someone.open(f"{study.link}about/").text)[0]
    assert phone.open(resume).action == task.action
    phone.answer()
    assert phone.join(f"{study.link}?again").is_task
    assert (Participant.objects.count(), Visit.objects.count()) == (1, 2)
    assert phone.join(f"{study.link}?again=someone-else").is_task
    assert Participant.objects.count() == 2


@pytest.mark.slow
def test_a_classroom_gets_in_but_a_script_is_stopped(gallery, make_study, person):
    study, script = make_study(), person("192.0.2.1")
    statuses = [script.send(script.open(f"{study.link}?again=someone-else")).status for _ in range(301)]
    assert statuses == [200] * 300 + [429]
    forger = person("192.0.2.1", **{"X-Forwarded-For": "192.0.2.9"})
    assert forger.send(forger.open(study.link)).status == 429
    assert person("192.0.2.2").join(study.link).is_task
    assert script.join(make_study().link).is_task


@pytest.mark.parametrize(
    ("asked", "language", "markup"),
    [("es-MX,es;q=0.9", "es", "Enviar"), ("fr,ar;q=0.5", "ar", 'dir="rtl"'), ("fr", "en", "Submit")],
)
def test_the_language_is_shown_and_stored_with_the_answer(gallery, make_study, person, asked, language, markup):
    someone = person(**{"Accept-Language": asked})
    assert markup in someone.join(make_study(languages=["en", "es", "ar"]).link).text
    written = {"es": "El cielo oscuro me hace sentir muy triste", "ar": "السماء المظلمة تجعلني أشعر بالحزن الشديد"}
    someone.answer(utterance=written.get(language, "The dark sky makes me feel very sad"))
    assert Annotation.objects.get(source=None).language == language


@pytest.mark.parametrize("change", [{"pay": 1}, {"tasks_per_visit": 30}])
def test_nobody_is_bound_to_pay_or_a_length_that_they_did_not_see(paid_study, recruit, change):
    someone = recruit()
    change_settings(paid_study, change)
    assert (someone.send().status, Visit.objects.count()) == (422, 0)


def test_declining_after_agreeing_offers_to_withdraw(recruit):
    someone = recruit()
    consent = someone.page
    someone.send()
    assert someone.send(consent, decline="1").action.endswith("/withdraw/")


def test_withdrawing_gives_no_new_tries_at_the_check(gallery, make_study, person):
    study, someone = make_study(checks=True), person()
    someone.send(someone.open(study.link))
    for _ in range(2):
        someone.send(task="same", explanation="detail")
    someone.send(someone.open(f"{study.link}withdraw/"))
    assert someone.open(f"{study.link}?again").status == 403


def test_a_paid_study_admits_no_more_people_than_its_budget_has_tasks_for(paid_study, recruit):
    change_settings(paid_study, {"task_budget": 6})
    first = recruit()
    first.join(first.link)
    assert "/tutorial/" in recruit().send().action
    assert f"cc={paid_study.declined_code}" in recruit().page.text
