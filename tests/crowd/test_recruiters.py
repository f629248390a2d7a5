from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from collector.collecting.studies import change_settings
from collector.core.settings_files import WrongSettings
from collector.crowd import syncing
from collector.crowd.recruiters import RECRUITERS, participant_link
from collector.crowd.study_state import set_state
from collector.models import Assignment, Participant, Study, TextVersion, Visit
from tests.support.prolific import STUDY, TOKEN

COPY, CHILD = "6" * 24, "c" * 24


def test_the_prolific_link_has_its_placeholders(paid_study):
    assert participant_link(paid_study).endswith(
        "/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )


def test_reopening_the_link_on_another_device_makes_no_second_participant(recruit, person, prolific):
    someone = recruit()
    someone.join(someone.link)
    prolific.calls.clear()
    assert person().open(someone.link).action == someone.page.action
    someone.finish()
    assert "cc=DONE" in person().open(someone.link).text
    assert (Participant.objects.count(), Visit.objects.count(), prolific.calls) == (1, 1, [])


def test_two_people_at_one_browser_each_get_their_own_visit(recruit, prolific, paid_study):
    someone = recruit()
    first = someone.join(someone.link)
    assert someone.join(f"{paid_study.link}?{urlencode(prolific.add())}").action != first.action
    assert someone.open(someone.link).action == first.action


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"STUDY_ID": "6" * 24}, 403),
        ({"PROLIFIC_PID": "c" * 24}, 403),
        ({"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, 400),
        ({"SESSION_ID": "../studies"}, 400),
        ({"SESSION_ID": ""}, 400),
    ],
)
def test_a_wrong_link_is_refused_before_any_work(paid_study, prolific, person, change, status):
    page = person().open(f"{paid_study.link}?{urlencode(prolific.add() | change)}")
    assert (page.status, f"cc={paid_study.declined_code}" in page.text) == (status, True)
    assert not Visit.objects.exists()


def test_a_submission_of_another_study_is_refused_whatever_the_link_says(paid_study, prolific, person):
    forged = prolific.add(study="6" * 24) | {"STUDY_ID": STUDY}
    assert "different study" in person().open(f"{paid_study.link}?{urlencode(forged)}").text


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_an_empty_list_admits_any_study_and_shows_which_came(paid_study, recruit, settings, tab, token):
    settings.PROLIFIC_TOKEN = token
    change_settings(paid_study, {"recruiter_study_ids": []})
    for study in (STUDY, COPY, COPY):
        recruit(study=study).send()
    page = tab("study", paid_study.pk)
    assert f"<code>{STUDY}</code> (1), <code>{COPY}</code> (2)" in page.text
    tab("collector_study_change", paid_study.pk).press("Save", recruiter_study_ids=f"{STUDY}, {COPY}")
    assert [recruit(study=study).page.status for study in (STUDY, COPY, "7" * 24)] == [200, 200, 403]


@pytest.mark.parametrize("in_link", [STUDY, CHILD])
def test_a_parents_id_admits_its_children_and_they_are_synced(paid_study, prolific, person, in_link):
    ids = prolific.add(study=CHILD, parent=STUDY) | {"STUDY_ID": in_link}
    assert person().join(f"{paid_study.link}?{urlencode(ids)}").is_task
    prolific.submissions[ids["SESSION_ID"]]["status"] = "APPROVED"
    syncing.sync_studies()
    assert Visit.objects.values_list("payment", "recruiter_parent_id").get() == ("paid", STUDY)
    stranger = prolific.add(study="8" * 24, parent="9" * 24)
    assert person().open(f"{paid_study.link}?{urlencode(stranger)}").status == 403


def test_in_an_outage_a_child_that_has_come_before_is_admitted(recruit, prolific):
    prolific.failures = [503]
    assert recruit(study=CHILD, parent=STUDY).page.status == 503
    recruit(study=CHILD, parent=STUDY).send()
    prolific.failures = [503, 503]
    assert "/tutorial/" in recruit(study=CHILD, parent=STUDY).send().action


@pytest.mark.parametrize("state", ["TIMED-OUT", "APPROVED", "PARTIALLY APPROVED", "RETURNED", "REJECTED"])
def test_a_submission_that_has_ended_begins_no_visit(recruit, paid_study, state):
    lingering = recruit()
    lingering.remote["status"] = state
    for page in (recruit(status=state).page, lingering.send()):
        assert (page.status, "already ended" in page.text, paid_study.declined_code in page.text) == (403, True, True)
    assert not Visit.objects.exists()


def test_a_paused_study_sends_the_recruited_back_and_asks_others_to_try_later(recruit, paid_study, make_study, person):
    plain = make_study()
    for study in (paid_study, plain):
        set_state(study, "paused")
    pages = [recruit().page, person().open(plain.link)]
    assert [("again later" in page.text, "Return to" in page.text) for page in pages] == [(False, True), (True, False)]


def test_prolific_has_no_euros(gallery, make_study):
    with pytest.raises(WrongSettings, match="GBP or USD"):
        make_study(recruiter="prolific", currency="EUR")
    assert make_study(recruiter="generic", currency="EUR").state == "open"


@pytest.mark.parametrize(
    ("completion", "early_exit", "warning"),
    [
        ("https://x.sona-systems.com/webstudy_credit.aspx?survey_code={id}", "", None),
        ("https://x.sona-systems.com/webstudy_credit.aspx?survey_code=XXXX", "", "has no {id}"),
        ("https://connect.cloudresearch.com/done", "", None),
        ("https://connect.cloudresearch.com/done", "https://connect.cloudresearch.com/partial", "would pay people"),
        ("https://panel.example/?who={id}", "https://panel.example/?who={id}", "would pay people"),
        ("https://panel.example/?who={id}&c={code}", "https://panel.example/?who={id}&c={code}", None),
    ],
)
def test_a_return_address_that_misdirects_pay_is_warned_of(gallery, make_study, tab, completion, early_exit, warning):
    study = make_study(recruiter="generic")
    form = tab("collector_study_change", study.pk)
    shown = form.press("Save", completion_url=completion, early_exit_url=early_exit).response.context["warnings"]
    assert [warning in each for each in shown if "URL" in each.split()] == [True] * bool(warning)


def test_somebody_elses_submission_id_does_not_open_their_visit(recruit, person, paid_study):
    someone = recruit()
    someone.send()
    assert person().open(f"{paid_study.link}?{urlencode(someone.parameters | {'PROLIFIC_PID': 'x'})}").status == 403


def test_an_outage_at_prolific_costs_nobody_their_place(recruit, prolific):
    prolific.failures = [503]
    assert recruit().page.action.endswith("/consent/")
    assert len(prolific.calls) == 1


@pytest.mark.parametrize(
    ("flaw", "status"),
    [
        ({}, 200),
        ({"age": 600}, 403),
        ({"key": rsa.generate_private_key(65537, 2048)}, 403),
        ({"iss": "https://example.org"}, 403),
        ({"aud": "http://example.org/"}, 403),
        ({"sub": "c" * 24}, 403),
        ({"prolific": {}}, 403),
    ],
)
def test_the_signed_token_is_verified(paid_study, prolific, person, flaw, status):
    change_settings(paid_study, {"signed_links": True, "workspace_id": "our-workspace"})
    parameters = prolific.add()
    token = prolific.sign(f"http://localhost{paid_study.link}", parameters, **flaw)
    assert person().open(f"{paid_study.link}?{urlencode(parameters)}").status == 403
    assert person().open(f"{paid_study.link}?{urlencode(parameters)}&prolific_token={token}").status == status


def test_a_signed_link_resumes_after_its_token_expires_but_only_in_its_workspace(paid_study, prolific, person):
    change_settings(paid_study, {"signed_links": True})
    parameters = prolific.add()
    fresh, old = (
        f"{paid_study.link}?{urlencode(parameters)}&prolific_token="
        + prolific.sign(f"http://localhost{paid_study.link}", parameters, age=age)
        for age in (0, 600)
    )
    assert person().join(fresh).action == person().open(old).action
    change_settings(paid_study, {"workspace_id": "another"})
    assert person().open(fresh).status == 403


def test_declining_has_its_own_code_and_leaves_nothing_behind(recruit, paid_study):
    page = recruit().send(decline="1")
    assert f"cc={paid_study.declined_code}" in page.text
    assert not any(model.objects.exists() for model in (Participant, Visit, TextVersion, Assignment))


def test_a_generic_recruiter_gets_its_id_and_code_back(gallery, make_study, person):
    template = "https://school.example/webstudy_credit.aspx?experiment_id=7&survey_code={id}&c={code}"
    study = make_study(recruiter="generic", id_parameter="survey_code", completion_url=template, tasks_per_visit=1)
    someone = person()
    someone.join(f"{study.link}?survey_code=a@b")
    expected = template.format(id="a%40b", code=study.completion_code)
    assert someone.finish().response.headers["Refresh"] == f"5; url={expected}"
    assert expected in person().open(f"{study.link}?survey_code=a@b").text
    assert person().open(study.link).status == 400
    with pytest.raises(WrongSettings, match="https"):
        make_study(recruiter="generic", completion_url="javascript:alert(1)")


def test_people_from_earlier_studies_can_be_kept_out(recruit, make_study, prolific, person):
    someone = recruit()
    someone.send()
    later = make_study(recruiter="prolific", allow_returning=False)
    returning = prolific.add(person=someone.parameters["PROLIFIC_PID"])
    assert "not taken part before" in person().open(f"{later.link}?{urlencode(returning)}").text
    assert person().join(f"{later.link}?{urlencode(prolific.add())}").is_task


def test_every_recruiter_that_a_study_can_name_has_a_class():
    assert set(RECRUITERS) == set(Study.Recruiter)
