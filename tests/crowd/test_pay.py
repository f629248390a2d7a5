from datetime import timedelta
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from collector import jobs
from collector.balance.statistics import current_figures
from collector.collecting.studies import change_settings, set_state
from collector.crowd import pay, recruiters, syncing
from collector.crowd.admission import begin_visit
from collector.errors import InputError
from collector.models import Job, Study, Visit
from tests.support.audit import assert_consistent

STATES = [
    "RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED", "REJECTED", "RETURNED", "TIMED-OUT",
    "SCREENED OUT", "UNKNOWN", "INVENTED LATER",
]  # fmt: skip


def enrol(study, prolific, status, **fields):
    link = prolific.add(status)
    visit = begin_visit(study, recruiters.Entry(link["PROLIFIC_PID"], link["SESSION_ID"]), language="en")
    Visit.objects.filter(pk=visit.pk).update(**fields)
    return visit


def act(admin, study, action, visits=(), **fields):
    data = {"action": action, "visit": [visit.pk for visit in visits]} | fields
    referer = f"http://testserver{reverse('admin:pay', args=[study.pk])}"
    return admin.post(reverse("admin:pay-act", args=[study.pk]), data, headers={"Referer": referer}, follow=True)


@pytest.mark.parametrize("count", [0, 21, 100, 250])
def test_a_listing_of_any_length_loses_no_submission(paid_study, prolific, count):
    for _ in range(count):
        enrol(paid_study, prolific, "APPROVED")
    prolific.failures = [429, 429]
    syncing.sync_studies()
    assert Visit.objects.filter(payment="paid", remote_state="APPROVED").count() == count
    assert len(prolific.calls) == 2 + max(1, -(-count // 100))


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
        syncing.sync_studies()
        for (name, state), visit in visits.items():
            visit.refresh_from_db()
            expected = local[name].get("payment", "not-due")
            if state == "APPROVED" or (name, state) == ("owed", "RETURNED"):
                expected = "paid" if state == "APPROVED" else "not-due"
            assert (name, state, visit.payment, visit.remote_state) == (name, state, expected, state)
    assert "Approve it there by hand" in pay.remark(visits["owed", "TIMED-OUT"])
    assert "without finishing" in pay.remark(visits["working", "AWAITING REVIEW"])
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
    syncing.sync_studies()
    assert list(Visit.objects.values_list("payment", "payment_error")) == [("paid", "")] * 2
    assert not any("bonus" in path for _, path in prolific.calls)


def test_nothing_is_approved_unasked_and_errors_name_no_id(finished, paid_study, run_jobs, settings, caplog):
    someone = finished()
    syncing.sync_studies()
    assert someone.remote["status"] == "AWAITING REVIEW"
    settings.PROLIFIC_TOKEN = "wrong"
    pay.request_approval(paid_study, Visit.objects.all())
    [error] = run_jobs()
    assert "Check DIPTYCH_PROLIFIC_TOKEN" in error
    recorded = caplog.text + str(list(Job.objects.values()))
    assert not any(someone.parameters[name] in recorded for name in ("PROLIFIC_PID", "SESSION_ID"))
    assert Job.objects.filter(kind=jobs.Kind.SYNC_PROLIFIC, state="failed").exists()


def test_a_return_leaves_the_dataset_unless_staff_keep_it(finished, paid_study, admin):
    someone = finished()
    someone.remote["status"] = "RETURNED"
    syncing.sync_studies()
    assert (current_figures()["contrastive"]["annotations"], Visit.objects.get().payment) == (0, "not-due")
    assert_consistent()
    act(admin, paid_study, "keep", [someone.visit])
    syncing.sync_studies()
    assert (current_figures()["contrastive"]["annotations"], Visit.objects.get().payment) == (3, "owed")
    assert_consistent()


def test_totals_are_exact_and_the_rate_is_the_median(paid_study, prolific):
    for minutes in (6, 12, 60):
        visit = enrol(paid_study, prolific, "ACTIVE", payment="owed", tasks_done=3)
        Visit.objects.filter(pk=visit.pk).update(completed_at=visit.consented_at + timedelta(minutes=minutes))
    assert str(pay.totals(paid_study)["owed"]) == "3.30"
    hourly = pay.hourly_rate(paid_study)
    assert (hourly["rate"], hourly["minimum"], hourly["too_low"]) == (Decimal("5.50"), 6, True)


def test_no_visit_is_in_two_bonus_batches(paid_study, prolific, admin):
    visits = [enrol(paid_study, prolific, "APPROVED") for _ in range(202)]
    assert "at most two decimals" in act(admin, paid_study, "bonus", visits[:1], amount="0.505").text
    act(admin, paid_study, "bonus", visits[:201], amount="0.5")
    act(admin, paid_study, "batch")
    act(admin, paid_study, "bonus", visits, amount="4.25")
    for _ in range(2):
        act(admin, paid_study, "batch")
    files = [
        admin.get(reverse("admin:bonus-file", args=[batch.pk])).text
        for batch in paid_study.bonus_batches.order_by("pk")
    ]
    assert [file.count("\n") for file in files] == [200, 1, 1]
    assert "".join(files).split() == [
        f"{visit.submission_id},{'0.50' if n < 201 else '4.25'}" for n, visit in enumerate(visits)
    ]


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


def test_a_return_stands_when_the_listing_lacks_it_and_when_the_visit_goes_on(recruit, paid_study, person):
    someone = recruit()
    someone.join(someone.link)
    someone.remote["status"] = "RETURNED"
    syncing.sync_studies()
    someone.finish()
    assert Visit.objects.get().payment == "not-due"
    change_settings(paid_study, {"recruiter_study_id": "6" * 24})
    syncing.sync_studies()
    assert list(Visit.objects.values_list("payment", "remote_state")) == [("not-due", "RETURNED")]
    assert current_figures()["contrastive"]["annotations"] == 0
    assert "cc=DONE" in person().open(someone.link).text


def test_a_visit_that_skipped_everything_is_left_to_a_person(recruit, paid_study, admin):
    someone = recruit()
    someone.join(someone.link)
    while someone.page.is_task:
        someone.answer(exit="not-loaded")
    page = act(admin, paid_study, "approve-all").text
    assert ("20 skipped" in page, "by skipping" in page, Visit.objects.get().approval_wanted) == (True, True, False)


def test_closing_owes_nothing_for_a_visit_that_was_abandoned_before(recruit, paid_study):
    someone = recruit()
    someone.join(someone.link)
    someone.answer()
    someone.send(reply="green")
    Visit.objects.update(consented_at=timezone.now() - timedelta(days=2))
    set_state(paid_study, Study.State.CLOSED)
    assert ("DONE" in someone.open(someone.link).text, Visit.objects.get().payment) == (False, "not-due")


def test_an_unsent_batch_can_be_voided_and_a_paid_one_cannot(paid_study, prolific, admin):
    visit = enrol(paid_study, prolific, "APPROVED")
    for amount, fate in (("50", "batch-void"), ("0.50", "batch-paid")):
        act(admin, paid_study, "bonus", [visit], amount=amount)
        act(admin, paid_study, "batch")
        act(admin, paid_study, fate, batch=paid_study.bonus_batches.get().pk)
    assert "marked as paid" in act(admin, paid_study, "batch-void", batch=paid_study.bonus_batches.get().pk).text
    assert pay.totals(paid_study)["bonus_paid"] == Decimal("0.50")
