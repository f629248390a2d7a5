"""Stored figures follow every write, and say so while they do not."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from collector.balance import freshness
from collector.balance.statistics import follow_answers, refresh_statistics
from collector.core import results
from collector.core.database import Affects, writing
from collector.crowd import bonuses, review, syncing
from collector.crowd.flags import screening
from collector.models import Assignment, Report
from collector.tidying import tidy
from tests.support.audit import collected


@pytest.fixture(autouse=True)
def no_margin(monkeypatch):
    monkeypatch.setattr(freshness, "COMMIT_MARGIN", timedelta())


def test_a_write_moves_the_revision_unless_it_is_bookkeeping_or_fails(db):
    refresh_statistics()
    with writing(Affects.NOTHING), pytest.raises(ZeroDivisionError), writing():
        raise ZeroDivisionError
    assert not freshness.figures_are_behind()
    with writing(Affects.NOTHING), writing():
        pass
    assert freshness.dataset_has_changed()


def test_a_crowd_at_work_never_makes_the_statistics_read_everything(finished, paid_study, admin):
    refresh_statistics()
    finished()
    screening.screen()
    syncing.sync_studies()
    tidy(progress=None)
    review.decide(Assignment.objects.first(), "accepted", reviewer=admin.user)
    assert (freshness.figures_are_behind(), freshness.dataset_has_changed()) == (True, False)
    follow_answers()
    assert not freshness.figures_are_behind()


def test_the_cost_is_not_up_to_date_until_it_has_a_new_bonus(finished, paid_study, tab):
    visit = finished().visit
    refresh_statistics()
    bonuses.give(paid_study, Decimal("0.50"), {visit.pk: None})
    assert "Up to date" not in tab("study", paid_study.pk).text
    follow_answers()
    assert all(each in tab("study", paid_study.pk).text for each in ("Up to date", "1.60 GBP"))


def test_after_a_return_and_a_retake_the_dashboard_counts_what_the_export_holds(finished, recruit, paid_study):
    first = finished()
    first.remote["status"] = "RETURNED"
    syncing.sync_studies()
    again = recruit(person=first.parameters["PROLIFIC_PID"])
    again.join(again.link)
    follow_answers()
    again.finish()
    follow_answers()
    assert Report.objects.get(name="dataset").data["contrastive"]["annotations"] == len(collected()) == 3
    assert not review.queue(paid_study).filter(visit=first.visit).exists()


def test_a_file_that_cannot_be_deleted_does_not_fail_the_change(db, django_capture_on_commit_callbacks, monkeypatch):
    Report.objects.create(name=f"{results.PREFIX}old", data={"files": {"table": "gone"}}, as_of=timezone.now())
    monkeypatch.setattr(results.default_storage, "delete", lambda path: 1 / 0)
    with django_capture_on_commit_callbacks(execute=True) as callbacks:
        results.discard("old")
    assert (len(callbacks), results.latest("old")) == (1, None)
