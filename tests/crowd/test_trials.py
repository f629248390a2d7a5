"""Visits with no submission behind them, as from Prolific's Preview button."""

from urllib.parse import urlencode

import pytest

from collector.collecting.studies import change_settings
from collector.core.errors import InputError
from collector.crowd import review, syncing
from collector.models import Participant, Visit
from collector.releases.freezing import freeze
from tests.support.audit import assert_consistent, collected
from tests.support.prolific import PREVIEW, STUDY, TOKEN


def state():
    return (*Visit.objects.values_list("trial", "payment").get(), len(collected()))


@pytest.mark.parametrize(("token", "session"), [(TOKEN, "0x7k2m9q1z3"), ("", "0x7k2m9q1z3"), (TOKEN, "f" * 24)])
def test_a_preview_works_and_is_held_until_staff_keep_it(paid_study, prolific, person, settings, tab, token, session):
    settings.PROLIFIC_TOKEN, someone = token, person()
    link = f"{paid_study.link}?{urlencode(PREVIEW | {'SESSION_ID': session})}"
    assert someone.join(link).action == person().open(link).action
    assert "cc=DONE" in someone.finish().text
    syncing.sync_studies()
    assert (state(), review.queue(paid_study).count()) == (("held", "not-due", 0), 0)
    assert all("1 trial visit." in tab(name, paid_study.pk).text for name in ("study", "pay"))
    assert_consistent()

    visit = Visit.objects.get().pk
    for action, expected in (("paid", ("held", "not-due", 0)), ("keep-trial", ("kept", "owed", 3))):
        tab("pay", paid_study.pk, query="?payment=trial").press("Apply", action=action, visit=visit)
        syncing.sync_studies(study_id=paid_study.pk)
        assert state() == expected
    assert_consistent()


def test_a_release_counts_the_answers_of_trials_as_left_out(paid_study, prolific, person):
    someone = person()
    someone.join(f"{paid_study.link}?{urlencode(PREVIEW)}")
    someone.finish()
    left_out = freeze().manifest["left_out"]
    assert (left_out["trials"], left_out["repeated"]) == (3, 0)


@pytest.mark.parametrize("failure", [500, 503, 429, 401, 403])
@pytest.mark.parametrize("real", [True, False])
def test_an_outage_makes_no_trial_and_the_next_sync_shows_who_was_real(paid_study, prolific, person, failure, real):
    ids, someone = prolific.add(), person()
    if not real:
        prolific.submissions.clear()
    prolific.failures = [failure] * 100
    someone.join(f"{paid_study.link}?{urlencode(ids)}")
    someone.finish()
    with pytest.raises(InputError, match=str(failure)):
        syncing.sync_studies()
    assert state() == ("", "owed", 3)
    prolific.failures = []
    syncing.sync_studies(study_id=paid_study.pk)
    assert state() == (("", "owed", 3) if real else ("held", "not-due", 0))


@pytest.mark.parametrize(("listed", "parent"), [([STUDY], None), ([], None), (["6" * 24], "6" * 24)])
def test_a_trial_that_prolific_knows_after_all_becomes_a_real_visit(recruit, paid_study, prolific, listed, parent):
    change_settings(paid_study, {"recruiter_study_ids": listed})
    prolific.failures = [404]
    someone = recruit(parent=parent)
    someone.send()
    someone.join(someone.link)
    someone.finish()
    assert state() == ("held", "not-due", 0)
    syncing.sync_studies()
    assert state() == ("", "owed", 3)
    recruit(person=someone.parameters["PROLIFIC_PID"], parent=parent).send()
    assert (Visit.objects.count(), Participant.objects.count()) == (2, 1)


def test_a_child_that_came_in_an_outage_learns_its_parent(recruit, paid_study, prolific):
    change_settings(paid_study, {"recruiter_study_ids": []})
    prolific.failures = [503, 503]
    recruit(study="c" * 24, parent=STUDY).send()
    syncing.sync_studies()
    assert Visit.objects.values_list("remote_state", "recruiter_parent_id").get() == ("ACTIVE", STUDY)


def test_a_trial_in_a_real_persons_name_does_not_touch_their_answers(finished, paid_study, person):
    real, other = finished(), person()
    change_settings(paid_study, {"allow_returning": False})
    other.join(f"{paid_study.link}?{urlencode(real.parameters | {'SESSION_ID': 'made-up'})}")
    other.open(f"{paid_study.link}withdraw/")
    assert "You have withdrawn" in other.send().text
    assert len(collected()) == 3
