"""The draft at Prolific, and pausing and stopping recruiting there."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.db.models import F

from collector.collecting.studies import change_settings, delete_draft
from collector.collecting.study_changes import change_from_settings
from collector.core.errors import Conflict, InputError
from collector.crowd.pay import purge_ids
from collector.crowd.prices import fee_percent
from collector.crowd.recruiter_drafts import send_draft
from collector.crowd.recruiters import admits, participant_link
from collector.crowd.recruiting import due_studies, follow_recruiting
from collector.crowd.recruiting_warnings import recruiting_warnings
from collector.crowd.study_state import set_state
from collector.models import RecruiterDraft, Recruiting, Study
from tests.support.prolific import STUDY, enrol

OTHER = "7" * 24


@pytest.fixture
def draft(gallery, make_study, prolific):
    return make_study(draft=True, recruiter="prolific", pay="1.95")


def send(study, places=20):
    return send_draft(study, places=places, minutes=13)


def move(study, state):
    set_state(study, Study.State(state))
    follow_recruiting()


def warned(study):
    study.refresh_from_db()
    return " ".join(recruiting_warnings(study))


def later():
    Recruiting.objects.update(next_check=F("next_check") - timedelta(hours=2))
    RecruiterDraft.objects.update(sent_at=F("sent_at") - timedelta(minutes=6))
    follow_recruiting()


def is_creation(method, path):
    return (method, path) == ("POST", "/api/v1/studies/")


def test_one_action_creates_the_matching_draft_and_a_second_tab_makes_no_other(draft, prolific, tab, run_jobs):
    texts = {"en": {"instructions": f"**Look** <b>closely</b>. Never type {draft.completion_code}."}}
    change_settings(draft, {"task_budget": 45, "texts": texts})
    tab("study", draft.pk)
    run_jobs()
    first, second = tab("study", draft.pk), tab("study", draft.pk)
    page = first.press("Create the draft at Prolific")
    assert "no other was made" in second.press("Create the draft at Prolific").said("info")[0]
    [made] = prolific.drafts
    assert [made[name] for name in ("total_available_places", "estimated_completion_time", "reward")] == [5, 13, 195]
    assert (made["external_study_url"], made["content_warnings"]) == (participant_link(draft), ["explicit"])
    assert {each["code"]: each["actions"][0]["action"] for each in made["completion_codes"]} == {
        draft.completion_code: "MANUALLY_REVIEW",
        draft.declined_code: "REQUEST_RETURN",
        draft.failed_check_code: "REQUEST_RETURN",
    }
    assert made["description"].startswith("<p><strong>Look</strong> &lt;b&gt;")
    assert draft.completion_code not in made["description"]
    draft.refresh_from_db()
    assert ("<b>13.65</b>" in page.text, draft.recruiter_study_ids, fee_percent(draft)) == (True, [made["id"]], 40)
    move(draft, "open")
    assert (made["status"], prolific.actions) == ("UNPUBLISHED", [])


def test_the_api_creates_it_from_the_plan_and_shows_a_reader_no_id(draft, prolific, api, run_jobs):
    writer, path = api(), f"studies/{draft}/recruiter-draft"
    assert writer.put(path, {}).status_code == 409
    run_jobs()
    first, second = writer.put(path, {}).json(), writer.put(path, {}).json()
    assert (first["outcome"], first["places"], first["total"]) == ("created", 10, "27.30")
    assert (second, len(prolific.drafts)) == (first | {"outcome": "unchanged"}, 1)
    assert [writer.put(path, body).status_code for body in ({"places": 0}, {"minutes": 60})] == [422, 422]
    change_settings(draft, {"pay": Decimal("999999.99")})
    assert writer.put(path, {"places": 1_000_000}).status_code == 422
    assert not any(first["id"] in api("read").get(f"studies/{draft}{end}").text for end in ("", "/state", "/plan"))


def test_a_lost_reply_makes_one_draft_even_among_many_studies(draft, prolific):
    prolific.studies |= {f"{n:024x}": {"id": f"{n:024x}", "name": "Old", "status": "COMPLETED"} for n in range(45)}
    prolific.lose_reply_to = is_creation
    assert [send(draft), send(draft)] == ["created", "unchanged"]
    assert draft.recruiter_study_ids == [made["id"] for made in prolific.drafts]


@pytest.mark.parametrize("asks_again", [True, False])
def test_a_draft_made_during_an_outage_is_found_and_stopped(draft, prolific, asks_again):
    prolific.lose_reply_to = lambda *_: bool(prolific.drafts)
    for _ in range(2):
        with pytest.raises(InputError, match="did not answer"):
            send(draft)
    prolific.lose_reply_to = None
    if asks_again:
        assert send(draft) == "created"
    [made] = prolific.drafts
    move(draft, "open")
    made["status"] = "ACTIVE"
    move(draft, "closed")
    assert made["status"] == "COMPLETED"


def test_a_request_that_may_be_on_its_way_is_not_sent_again_at_once(draft, prolific, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(prolific, "_create", lambda sent: (504, {}))
        with pytest.raises(InputError, match="504"):
            send(draft)
    with pytest.raises(Conflict, match="may still be creating"):
        send(draft)
    later()
    assert (send(draft), len(prolific.drafts)) == ("created", 1)


def test_a_restored_backup_finds_the_draft_that_it_does_not_know_and_matches_it(draft, prolific):
    send(draft)
    RecruiterDraft.objects.all().delete()
    change_settings(draft, {"pay": Decimal("2.50")})
    send(draft, places=30)
    assert [(made["total_available_places"], made["reward"]) for made in prolific.drafts] == [(30, 250)]


def test_a_refusal_gives_prolifics_reason_and_can_be_mended_at_once(draft, prolific):
    change_settings(draft, {"project_id": "unknown"})
    with pytest.raises(InputError, match="project: There is no such project"):
        send(draft)
    change_settings(draft, {"project_id": "ours"})
    assert (send(draft), prolific.drafts[0]["project"]) == ("created", "ours")


def test_a_change_here_is_flagged_and_sent_without_undoing_edits_there(draft, prolific):
    send(draft)
    [made] = prolific.drafts
    made["name"] = "Reworded at Prolific"
    change_settings(draft, {"pay": Decimal("2.50")})
    assert "was made: pay." in warned(draft)
    assert (send(draft), warned(draft), made["reward"], made["name"]) == ("updated", "", 250, "Reworded at Prolific")
    made["status"] = "ACTIVE"
    with pytest.raises(Conflict, match="published"):
        send(draft, places=30)
    later()
    assert "turns everybody away" in warned(draft)
    change_settings(draft, {"pay": Decimal(3), "completion_code": "NEW"})
    assert ("pays 2.50 for a visit" in warned(draft), "completion code" in warned(draft)) == (True, True)


def test_a_longer_visit_is_flagged_and_does_not_keep_the_drafts_minutes(draft, prolific, api, run_jobs):
    writer, path = api(), f"studies/{draft}/recruiter-draft"
    send(draft)
    change_settings(draft, {"tasks_per_visit": 20, "currency": "USD"})
    assert "currency, tasks per visit" in warned(draft)
    writer.get(f"studies/{draft}/plan")
    run_jobs()
    assert "for 23 minutes. Raise the pay" in writer.put(path, {}).json()["detail"]


def test_an_old_tab_does_not_undo_an_update(draft, prolific, tab, run_jobs):
    send(draft)
    tab("study", draft.pk)
    run_jobs()
    first, second = tab("study", draft.pk), tab("study", draft.pk)
    first.press("Update the draft at Prolific", places=7)
    assert "has changed" in second.press("Update the draft at Prolific").said("error")[0]
    assert prolific.drafts[0]["total_available_places"] == 7


def test_a_published_draft_cannot_be_cut_loose(draft, prolific):
    send(draft)
    [made] = prolific.drafts
    made["status"] = "ACTIVE"
    later()
    with pytest.raises(InputError, match="copy the study"):
        change_from_settings(draft, {"recruiter": "link"})
    with pytest.raises(Conflict, match="Stop it there first"):
        delete_draft(draft)
    change_settings(draft, {"recruiter_study_ids": [OTHER]})
    assert (admits(draft, made["id"], ""), admits(draft, STUDY, "")) == (True, False)


@pytest.mark.parametrize("is_direct", [True, False])
def test_a_study_that_lists_anothers_id_does_not_stop_it(paid_study, prolific, make_study, is_direct):
    prolific.studies[STUDY]["external_study_url"] = participant_link(paid_study) if is_direct else "https://a.example"
    trial = make_study(recruiter="prolific", recruiter_study_ids=[STUDY])
    if is_direct:
        move(paid_study, "paused")
    move(trial, "closed")
    assert ("STOP" in prolific.actions, "leaves it alone" in warned(trial)) == (False, True)
    move(paid_study, "closed")
    assert prolific.studies[STUDY]["status"] == "COMPLETED"


def test_a_draft_that_was_deleted_there_is_made_again(draft, prolific):
    send(draft)
    del prolific.studies[prolific.drafts[0]["id"]]
    assert (send(draft), draft.recruiter_study_ids) == ("created", [made["id"] for made in prolific.drafts])


def test_a_draft_does_not_shut_out_people_who_come_with_no_id_listed(draft, prolific):
    move(draft, "open")
    enrol(draft, prolific, "ACTIVE")
    send(draft)
    prolific.drafts[0]["status"] = "ACTIVE"
    move(draft, "closed")
    assert (draft.recruiter_study_ids, prolific.drafts[0]["status"]) == ([], "COMPLETED")
    assert (prolific.studies[STUDY]["status"], "leaves it alone" in warned(draft)) == ("ACTIVE", True)


def test_pausing_pauses_and_closing_stops_but_reopening_never_starts(paid_study, prolific):
    states = []
    for state in ("paused", "open", "paused", "closed"):
        move(paid_study, state)
        states.append((prolific.studies[STUDY]["status"], "Start it again there" in warned(paid_study)))
    assert states == [("PAUSED", False), ("PAUSED", True), ("PAUSED", False), ("COMPLETED", False)]
    move(paid_study, "open")
    assert (prolific.actions, "raise the places" in warned(paid_study)) == (["PAUSE", "STOP"], True)


@pytest.mark.parametrize("status", ["UNPUBLISHED", "PUBLISHING", "AWAITING REVIEW", "SCHEDULED", "COMPLETED"])
def test_a_study_that_begins_to_recruit_after_closing_is_stopped_then(paid_study, prolific, status):
    prolific.studies[STUDY]["status"] = status
    move(paid_study, "closed")
    assert prolific.actions == ["CANCEL_PUBLISH"] * (status == "SCHEDULED")
    prolific.studies[STUDY]["status"] = "ACTIVE"
    later()
    assert prolific.studies[STUDY]["status"] == "COMPLETED"


def test_the_page_says_that_the_call_failed_until_it_succeeds(paid_study, prolific, tab):
    page = tab("study", paid_study.pk).press("Close")
    assert "is asking Prolific to stop" in page.text
    prolific.lose_reply_to = lambda *_: True
    for _ in range(2):
        later()
        assert "could not stop recruiting" in tab("study", paid_study.pk).text
    purge_ids(paid_study)
    assert (due_studies(), "could not stop" in warned(paid_study)) == ([], True)
    prolific.lose_reply_to = lambda method, path: method == "POST"
    later()
    later()
    assert (prolific.actions, "stop recruiting" in tab("study", paid_study.pk).text) == (["STOP"], False)


def test_a_mistyped_id_holds_up_no_other_and_its_correction_is_stopped(paid_study, prolific):
    prolific.studies[OTHER] = {"id": OTHER, "name": "Second", "status": "ACTIVE"}
    change_settings(paid_study, {"recruiter_study_ids": ["typo", STUDY]})
    move(paid_study, "closed")
    assert (prolific.studies[STUDY]["status"], "Check the ids" in warned(paid_study)) == ("COMPLETED", True)
    change_settings(paid_study, {"recruiter_study_ids": [OTHER, STUDY]})
    follow_recruiting()
    assert (prolific.studies[OTHER]["status"], warned(paid_study)) == ("COMPLETED", "")


def test_with_no_token_nothing_is_called_and_the_page_says_so(paid_study, prolific, settings):
    settings.PROLIFIC_TOKEN = ""
    with pytest.raises(InputError, match="DIPTYCH_PROLIFIC_TOKEN"):
        send(paid_study)
    move(paid_study, "paused")
    assert (prolific.calls, "cannot pause recruiting" in warned(paid_study)) == ([], True)


def test_a_study_that_closed_before_an_upgrade_is_left_alone(paid_study, prolific):
    Study.objects.update(state="closed")
    follow_recruiting()
    assert prolific.calls == []


@pytest.mark.parametrize("leads_here", [True, False])
def test_an_id_that_an_earlier_version_may_have_taken_from_a_link_must_lead_here(paid_study, prolific, leads_here):
    Study.objects.update(ids_are_doubtful=True)
    prolific.studies[STUDY]["external_study_url"] = participant_link(paid_study) if leads_here else "https://a.example"
    move(paid_study, "closed")
    assert (prolific.actions, "leads elsewhere" in warned(paid_study)) == (["STOP"] * leads_here, not leads_here)
