from urllib.parse import urlencode

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.core.exceptions import ValidationError

from collector.collecting.studies import change_settings
from collector.crowd.recruiters import participant_link
from collector.models import Assignment, Participant, Visit, Wording
from tests.support.prolific import STUDY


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
        ({"SESSION_ID": "c" * 24}, 403),
        ({"PROLIFIC_PID": "c" * 24}, 403),
        ({"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, 400),
        ({"SESSION_ID": "../studies"}, 400),
        ({"SESSION_ID": ""}, 400),
    ],
)
def test_a_wrong_link_is_refused_before_any_work(paid_study, prolific, person, change, status):
    assert person().open(f"{paid_study.link}?{urlencode(prolific.add() | change)}").status == status
    assert not Visit.objects.exists()


def test_a_submission_of_another_study_is_refused_whatever_the_link_says(paid_study, prolific, person):
    forged = prolific.add(study="6" * 24) | {"STUDY_ID": STUDY}
    assert "different study" in person().open(f"{paid_study.link}?{urlencode(forged)}").text


def test_with_no_study_id_set_the_first_one_holds(paid_study, recruit, settings):
    settings.PROLIFIC_TOKEN = ""
    change_settings(paid_study, {"recruiter_study_id": ""})
    recruit().send()
    assert recruit(study="6" * 24).page.status == 403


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
    assert not any(model.objects.exists() for model in (Participant, Visit, Wording, Assignment))


def test_a_generic_recruiter_gets_its_id_and_code_back(gallery, make_study, person):
    template = "https://school.example/webstudy_credit.aspx?experiment_id=7&survey_code={id}&c={code}"
    study = make_study(recruiter="generic", id_parameter="survey_code", completion_url=template, tasks_per_visit=1)
    someone = person()
    someone.join(f"{study.link}?survey_code=a@b")
    expected = template.format(id="a%40b", code=study.completion_code)
    assert someone.finish().response.headers["Refresh"] == f"5; url={expected}"
    assert expected in person().open(f"{study.link}?survey_code=a@b").text
    assert person().open(study.link).status == 400
    with pytest.raises(ValidationError, match="https"):
        make_study(recruiter="generic", completion_url="javascript:alert(1)")


def test_people_from_earlier_studies_can_be_kept_out(recruit, make_study, prolific, person):
    someone = recruit()
    someone.send()
    later = make_study(recruiter="prolific", allow_returning=False)
    returning = prolific.add(person=someone.parameters["PROLIFIC_PID"])
    assert "not taken part before" in person().open(f"{later.link}?{urlencode(returning)}").text
    assert person().join(f"{later.link}?{urlencode(prolific.add())}").is_task
