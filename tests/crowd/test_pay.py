from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from collector.balance.statistics import current_figures
from collector.core import jobs
from collector.core.errors import InputError
from collector.crowd import ledger, pay, syncing
from collector.crowd.study_state import set_state
from collector.models import Assignment, Job, Study, Visit
from tests.support.audit import assert_consistent
from tests.support.prolific import enrol

STATES = [
    "RESERVED",
    "ACTIVE",
    "AWAITING REVIEW",
    "APPROVED",
    "PARTIALLY APPROVED",
    "REJECTED",
    "RETURNED",
    "TIMED-OUT",
    "SCREENED OUT",
    "UNKNOWN",
    "INVENTED LATER",
]


def act(admin, study, action, visits=(), **fields):
    data = {"action": action, "visit": [visit.pk for visit in visits]} | fields
    referer = f"http://testserver{reverse('admin:pay', args=[study.pk])}"
    return admin.post(reverse("admin:pay-act", args=[study.pk]), data, headers={"Referer": referer}, follow=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "links", "pages"),
    [(0, True, 1), (21, True, 1), (100, True, 1), (250, True, 3), (0, False, 1), (100, False, 2), (150, False, 3)],
)
def test_a_listing_of_any_length_loses_no_submission(paid_study, prolific, count, links, pages):
    prolific.sends_links = links
    for _ in range(count):
        enrol(paid_study, prolific, "APPROVED")
    prolific.failures = [429, 429]
    syncing.sync_studies(study_id=paid_study.pk)
    assert Visit.objects.filter(payment="paid", remote_state="APPROVED").count() == count
    assert len(prolific.calls) == 2 + pages


def test_every_pair_of_local_and_remote_states_is_handled(paid_study, prolific, admin):
    done = {"completed_at": timezone.now(), "stage": "complete"}
    local = {
        "working": {"stage": "tasks"},
        "failed": {"stage": "failed-check"},
        "withdrawn": {"stage": "withdrawn"},
        "owed": done | {"payment": "owed"},
        "paid": done | {"payment": "paid"},
        "waived": done | {"payment": "waived"},
    }
    visits = {
        (name, state): enrol(paid_study, prolific, state, **fields)
        for name, fields in local.items()
        for state in STATES
    }
    for _ in range(2):
        syncing.sync_studies(study_id=paid_study.pk)
        for (name, state), visit in visits.items():
            visit.refresh_from_db()
            expected = local[name].get("payment", "not-due")
            if state == "APPROVED" or (name, state) == ("owed", "RETURNED"):
                expected = "paid" if state == "APPROVED" else "not-due"
            assert (name, state, visit.payment, visit.remote_state) == (name, state, expected, state)
    assert "Approve it there by hand" in ledger.remark(visits["owed", "TIMED-OUT"])
    assert "without finishing" in ledger.remark(visits["working", "AWAITING REVIEW"])
    assert admin.get(reverse("admin:pay", args=[paid_study.pk])).status_code == 200


def test_finishing_twice_is_owed_once(recruit, paid_study):
    someone = recruit()
    someone.join(someone.link)
    debrief = someone.work()
    assert "cc=DONE" in someone.send(debrief).text
    assert "cc=DONE" in someone.send(debrief).text
    assert pay.totals(paid_study)["owed"] == Decimal("1.10")


def test_a_failed_approval_stays_visibly_owed_and_is_tried_again(finished, paid_study, admin, run_jobs, prolific):
    fine, slow = finished(), finished()
    slow.remote["status"] = "ACTIVE"
    act(admin, paid_study, "approve-all")
    run_jobs()
    assert fine.remote["status"] == "APPROVED"
    assert (pay.totals(paid_study)["paid"], pay.totals(paid_study)["owed"]) == (Decimal("1.10"), Decimal("1.10"))
    assert (
        "Approval failed. Prolific answered with status 400"
        in admin.get(reverse("admin:pay", args=[paid_study.pk])).text
    )
    slow.remote["status"] = "AWAITING REVIEW"
    syncing.sync_studies(study_id=paid_study.pk)
    assert list(Visit.objects.values_list("payment", "payment_error")) == [("paid", "")] * 2
    assert not any("bonus" in path for _, path in prolific.calls)


def test_nothing_is_approved_unasked_and_errors_name_no_id(finished, paid_study, run_jobs, settings, caplog):
    someone = finished()
    syncing.sync_studies(study_id=paid_study.pk)
    assert someone.remote["status"] == "AWAITING REVIEW"
    settings.PROLIFIC_TOKEN = "wrong"
    ledger.mark(paid_study, "approve", {someone.visit.pk: None})
    [error] = run_jobs()
    assert "Check DIPTYCH_PROLIFIC_TOKEN" in error
    recorded = caplog.text + str(list(Job.objects.values()))
    assert not any(someone.parameters[name] in recorded for name in ("PROLIFIC_PID", "SESSION_ID"))
    assert Job.objects.filter(kind=jobs.Kind.SYNC_PROLIFIC, state="failed").exists()


def test_a_return_leaves_the_dataset_unless_staff_keep_it(finished, paid_study, admin):
    someone = finished()
    someone.remote["status"] = "RETURNED"
    syncing.sync_studies(study_id=paid_study.pk)
    assert (current_figures()["contrastive"]["annotations"], Visit.objects.get().payment) == (0, "not-due")
    assert_consistent()
    act(admin, paid_study, "keep", [someone.visit])
    syncing.sync_studies(study_id=paid_study.pk)
    assert (current_figures()["contrastive"]["annotations"], Visit.objects.get().payment) == (3, "owed")
    assert_consistent()


def test_totals_are_exact_and_the_rate_is_the_median(paid_study, prolific):
    for minutes in (6, 12, 60):
        visit = enrol(paid_study, prolific, "ACTIVE", payment="owed", tasks_done=3)
        Visit.objects.filter(pk=visit.pk).update(completed_at=visit.consented_at + timedelta(minutes=minutes))
    assert str(pay.totals(paid_study)["owed"]) == "3.30"
    hourly = pay.hourly_rate(paid_study)
    assert (hourly["rate"], hourly["minimum"], hourly["too_low"]) == (Decimal("5.50"), 6, True)


def test_ids_can_be_purged_only_once_everybody_is_paid(finished, paid_study, admin, person):
    someone = finished()
    keys = reverse("admin:keys", args=[paid_study.pk])
    assert f"{someone.visit.participant.pseudonym},{someone.parameters['PROLIFIC_PID']}" in admin.get(keys).text
    with pytest.raises(InputError, match="Close the study"):
        pay.purge_ids(paid_study)
    set_state(paid_study, Study.State.CLOSED)
    with pytest.raises(InputError, match="still owed"):
        pay.purge_ids(paid_study)
    act(admin, paid_study, "paid", [someone.visit])
    act(admin, paid_study, "purge")
    stored = str(list(Visit.objects.values()))
    assert not any(someone.parameters[name] in stored for name in ("PROLIFIC_PID", "SESSION_ID"))
    assert "cc=DONE" in person().open(someone.link).text


def test_a_return_stands_when_the_listing_lacks_it_and_when_the_visit_goes_on(recruit, paid_study, person, prolific):
    someone = recruit()
    someone.join(someone.link)
    someone.remote["status"] = "RETURNED"
    syncing.sync_studies(study_id=paid_study.pk)
    someone.finish()
    assert Visit.objects.get().payment == "not-due"
    prolific.submissions.clear()
    syncing.sync_studies(study_id=paid_study.pk)
    assert list(Visit.objects.values_list("payment", "remote_state")) == [("not-due", "RETURNED")]
    assert current_figures()["contrastive"]["annotations"] == 0
    assert "cc=DONE" in person().open(someone.link).text


def test_a_visit_that_skipped_everything_is_left_to_a_person(recruit, paid_study, admin):
    someone = recruit()
    someone.join(someone.link)
    while someone.page.is_task:
        someone.answer(exit="not-loaded")
    page = act(admin, paid_study, "approve-all").text
    assert ("20 skipped" in page, "after skipping most" in page, Visit.objects.get().approval_wanted) == (
        True,
        True,
        False,
    )


def test_closing_owes_nothing_for_a_visit_that_was_abandoned_before(recruit, paid_study):
    someone = recruit()
    someone.join(someone.link)
    someone.answer()
    someone.send(reply="green")
    Visit.objects.update(consented_at=timezone.now() - timedelta(days=2))
    Assignment.objects.update(expires_at=timezone.now() - timedelta(days=2))
    set_state(paid_study, Study.State.CLOSED)
    assert ("DONE" in someone.open(someone.link).text, Visit.objects.get().payment) == (False, "not-due")


def payments(*visits):
    return [Visit.objects.get(pk=visit.pk).payment for visit in visits]


def test_ticking_all_marks_as_paid_only_what_is_owed(paid_study, prolific, finished, tab):
    owed, returned = finished(), finished()
    failed = enrol(paid_study, prolific, "ACTIVE", stage="failed-check")
    returned.remote["status"] = "RETURNED"
    syncing.sync_studies()
    everybody = [owed.visit, returned.visit, failed]
    page = tab("pay", paid_study.pk).press("Apply", action="paid", visit=[each.pk for each in everybody])
    assert payments(*everybody) == ["paid", "not-due", "not-due"]
    assert page.said("success") == ["Visits changed: 1."]
    assert returned.parameters["PROLIFIC_PID"] in page.said("warning")[0]

    page = page.press("Apply", action="waive", visit=owed.visit.pk)
    assert (payments(owed.visit), page.said("success"), page.said("info")) == (["paid"], [], ["Nothing changed."])


def test_a_visit_can_be_marked_as_owed_and_each_mark_taken_back(paid_study, prolific, tab):
    visit, page = enrol(paid_study, prolific, "ACTIVE", stage="failed-check"), tab("pay", paid_study.pk)
    for action, payment in (
        ("owed", "owed"),
        ("waive", "waived"),
        ("unmark", "owed"),
        ("paid", "paid"),
        ("unmark", "owed"),
        ("unmark", "not-due"),
    ):
        page = tab("pay", paid_study.pk).press("Apply", action=action, visit=visit.pk)
        syncing.sync_studies(study_id=paid_study.pk)
        assert (action, payments(visit), page.said("success")) == (action, [payment], ["Visits changed: 1."])
    assert page.press("Apply", action="unmark", visit=visit.pk).said("success") == []


def test_an_older_ledger_does_not_undo_what_was_marked_since(finished, paid_study, tab):
    visit = finished().visit
    tab("pay", paid_study.pk).press("Apply", action="waive", visit=visit.pk)
    older = tab("pay", paid_study.pk)
    newer = tab("pay", paid_study.pk).press("Apply", action="unmark", visit=visit.pk)
    newer.press("Apply", action="paid", visit=visit.pk)
    page = older.press("Apply", action="unmark", visit=visit.pk)
    assert ("and now paid" in page.said("warning")[0], payments(visit)) == (True, ["paid"])
    assert page.value("visit") == str(visit.pk)


def test_approving_all_pays_only_the_sum_that_was_shown(finished, paid_study, tab, run_jobs):
    early, page = finished(), tab("pay", paid_study.pk)
    assert "Approve 1 submission at Prolific? This pays 1.10 GBP" in page.text
    late = finished()
    page.press("Approve all owed")
    run_jobs()
    assert (early.remote["status"], late.remote["status"]) == ("APPROVED", "AWAITING REVIEW")


def test_a_visit_marked_as_not_owed_while_approvals_are_sent_is_not_approved(finished, paid_study, monkeypatch):
    first, second = finished(), finished()
    approve, outcomes = syncing.prolific.approve, []

    def while_staff_change_their_mind(submission):
        outcomes.append(ledger.mark(paid_study, "waive", dict.fromkeys([first.visit.pk, second.visit.pk])))
        return approve(submission)

    monkeypatch.setattr(syncing.prolific, "approve", while_staff_change_their_mind)
    ledger.approve_all(paid_study, shown_at=timezone.now())
    syncing.sync_studies()
    assert (first.remote["status"], second.remote["status"]) == ("APPROVED", "AWAITING REVIEW")
    assert payments(first.visit, second.visit) == ["paid", "waived"]
    assert outcomes[0].left_alone == {"Its approval is on its way to Prolific": [first.visit]}


def test_closing_owes_the_visits_under_way_at_once_and_reopening_lets_them_go_on(recruit, paid_study, tab):
    working, reading, failing, leaving = people = [recruit() for _ in range(4)]
    for someone in people:
        someone.send()
    working.join(working.link)
    visits = list(Visit.objects.order_by("pk"))
    closed = tab("study", paid_study.pk).press("Close")
    assert (payments(*visits), pay.totals(paid_study)["owed"]) == (["owed"] * 4, Decimal("4.40"))
    closed.press("Reopen").press("Pause")
    assert payments(*visits) == ["not-due"] * 4

    tab("study", paid_study.pk).press("Close")
    for _ in range(2):
        failing.send(task="same", explanation="detail")
    leaving.open(f"{paid_study.link}withdraw/")
    assert "cc=DONE" in leaving.send().text
    reading.join(reading.link)
    assert "cc=DONE" in reading.finish().text
    assert payments(*visits) == ["owed", "owed", "not-due", "owed"]


@pytest.mark.parametrize(
    ("due", "done", "skipped", "held"),
    [(10, 1, 2, False), (3, 1, 2, False), (10, 0, 4, False), (10, 10, 30, False), (10, 2, 6, True), (3, 0, 20, True)],
)
def test_only_skipping_most_of_a_visit_is_called_so(paid_study, prolific, tab, due, done, skipped, held):
    enrol(paid_study, prolific, "ACTIVE", payment="owed", tasks_due=due, tasks_done=done, tasks_skipped=skipped)
    assert ("skipping most" in tab("pay", paid_study.pk).text) == held
    assert ledger.approvable(paid_study).exists() != held


@pytest.mark.parametrize(("recruiter", "alarm"), [("prolific", True), ("generic", False)])
def test_only_a_prolific_study_has_its_pay_alarm(gallery, make_study, prolific, tab, recruiter, alarm):
    study = make_study(recruiter=recruiter, pay="0.10")
    enrol(study, prolific, "ACTIVE", tasks_done=10, completed_at=timezone.now() + timedelta(minutes=10))
    text = tab("pay", study.pk).text
    assert ("adjustment payment" in text, "Prolific" in text) == (alarm, alarm)


def test_marking_as_paid_does_not_cancel_an_approval_that_is_about_to_be_sent(finished, paid_study, tab, run_jobs):
    someone, older = finished(), tab("pay", paid_study.pk)
    tab("pay", paid_study.pk).press("Approve all owed")
    assert older.press("Apply", action="paid", visit=someone.visit.pk).said("success") == []
    run_jobs()
    assert someone.remote["status"] == "APPROVED"


@pytest.mark.parametrize("state", ["REJECTED", "PARTIALLY APPROVED", "SCREENED OUT"])
def test_approving_all_overrules_no_decision_at_prolific(paid_study, prolific, state):
    enrol(paid_study, prolific, state, payment="owed", remote_state=state)
    assert ledger.approve_all(paid_study, shown_at=timezone.now()) == 0


def test_closing_owes_nothing_for_a_visit_that_turns_out_to_have_timed_out(recruit, paid_study):
    someone = recruit()
    someone.send()
    someone.remote["status"] = "TIMED-OUT"
    set_state(paid_study, Study.State.CLOSED)
    syncing.sync_studies()
    assert Visit.objects.get().payment == "not-due"
