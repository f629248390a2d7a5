from decimal import Decimal

import pytest
from django.urls import reverse

from collector.crowd import bonuses, pay, syncing
from collector.models import Bonus, BonusBatch
from tests.support.prolific import enrol
from tests.support.tabs import Tab


@pytest.fixture
def ledger(tab, paid_study):
    return lambda: tab("pay", paid_study.pk)


def give(page, amount, *visits, action="bonus"):
    return page.press("Apply", action=action, amount=amount, visit=[visit.pk for visit in visits])


def files(page):
    batches = BonusBatch.objects.order_by("pk")
    return [page.browser.get(reverse("admin:bonus-file", args=[batch.pk])).text.split() for batch in batches]


def test_no_bonus_is_in_two_batches(paid_study, prolific, ledger):
    visits = [enrol(paid_study, prolific, "APPROVED", payment="paid") for _ in range(202)]
    refused = give(ledger(), "0.505", visits[-1])
    assert "at most two decimals" in refused.said("error")[0]
    assert [refused.value(name) for name in ("amount", "action", "visit")] == ["0.505", "bonus", str(visits[-1].pk)]
    give(ledger(), "0.5", *visits[:201]).press("Batch the new bonuses")
    page = give(ledger(), "4.25", *visits).press("Batch the new bonuses").press("Batch the new bonuses")
    assert (page.said("success"), [len(file) for file in files(page)]) == ([], [200, 1, 1])
    assert [line for file in files(page) for line in file] == [
        f"{visit.recruiter_participant_id},{'0.50' if n < 201 else '4.25'}" for n, visit in enumerate(visits)
    ]


def test_a_bonus_follows_its_visit_and_a_person_is_listed_once(finished, paid_study, prolific, ledger):
    stays, returns = finished(), finished()
    give(ledger(), "0.50", stays.visit, returns.visit)
    returns.remote["status"] = "RETURNED"
    syncing.sync_studies()
    people = [each.parameters["PROLIFIC_PID"] for each in (stays, returns)]
    retakes = [enrol(paid_study, prolific, "APPROVED", person=each, payment="paid") for each in people]
    page = give(ledger(), "0.25", *retakes).press("Batch the new bonuses")
    assert files(page) == [[f"{people[0]},0.75", f"{people[1]},0.25"]]
    assert pay.totals(paid_study)["bonus_owed"] == Decimal("1.00")
    keys = page.browser.get(reverse("admin:keys", args=[paid_study.pk])).text
    assert [line.rpartition(",")[2] for line in keys.split()] == ["bonus", "0.50", "0.00", "0.25", "0.25"]


def test_a_batch_gives_no_file_once_one_of_its_visits_is_returned(finished, ledger):
    stays, returns = finished(), finished()
    page = give(ledger(), "1", stays.visit, returns.visit).press("Batch the new bonuses")
    returns.remote["status"] = "RETURNED"
    syncing.sync_studies()
    refused = Tab.at(page.browser, reverse("admin:bonus-file", args=[BonusBatch.objects.get().pk]))
    assert ("no longer due" in refused.said("error")[0], "No longer due: 1" in ledger().text) == (True, True)
    assert files(ledger().press("Void").press("Batch the new bonuses")) == [
        [f"{stays.parameters['PROLIFIC_PID']},1.00"]
    ]


def test_a_second_bonus_takes_asking_for_and_is_given_once(finished, paid_study, ledger):
    visit = finished().visit
    paid = give(ledger(), "1", visit).press("Batch the new bonuses").press("Mark as paid")
    assert "give another bonus" in give(paid, "2", visit).said("warning")[0]
    mine, theirs = ledger(), ledger()
    for page in (mine, mine, theirs):
        last = give(page, "2", visit, action="another-bonus")
    assert "now come to 3.00" in last.said("warning")[0]
    assert [pay.totals(paid_study)[name] for name in ("bonus_paid", "bonus_owed")] == [1, 2]
    give(ledger(), "0", visit)
    assert Bonus.objects.get().amount == 1


def test_marking_a_batch_as_paid_asks_first_and_can_be_undone(finished, paid_study, ledger):
    visit = finished().visit
    older = give(ledger(), "50", visit).press("Batch the new bonuses")
    assert "of 50.00 GBP? Marking it pays nobody" in older.text
    paid = ledger().press("Mark as paid")
    assert "cannot be voided" in older.press("Void").said("error")[0]
    paid.press("Undo").press("Void")
    assert "do not send its bonuses again" in older.press("Mark as paid").said("error")[0]
    assert [pay.totals(paid_study)[name] for name in ("bonus_paid", "bonus_owed")] == [0, 50]


def test_each_study_at_the_recruiter_gets_its_own_file(paid_study, prolific):
    places = [("child", "parent"), ("sibling", "parent"), ("copy", "")]
    visits = [
        enrol(paid_study, prolific, "APPROVED", payment="paid", recruiter_study_id=study, recruiter_parent_id=parent)
        for study, parent in places
    ]
    bonuses.give(paid_study, Decimal(1), {visit.pk: None for visit in visits})
    batches = bonuses.make_batches(paid_study)
    assert [(batch.recruiter_study_id, batch.bonuses.count()) for batch in batches] == [("parent", 2), ("copy", 1)]
