"""Setting up a dataset and running a study through the API."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from collector.collecting import studies
from collector.models import Painting, Study, Tag
from tests.support.gallery import V1, import_rows


@pytest.fixture
def script(api):
    return api("write")


def refusal(response):
    return response.status_code, response.json()["detail"]


def move(script, state, seen, slug="pilot", **more):
    return script.put(f"studies/{slug}/state", {"state": state, "seen": seen} | more)


def test_the_dataset_takes_a_preset_or_labels_and_says_what_it_saw(script):
    before = script.get("dataset").json()
    after = script.patch(f"dataset?preset=valence&seen={before['version']}", {"subject": "image"}).json()
    assert [label["key"] for label in after["settings"]["labels"]] == ["positive", "negative", "neutral"]
    assert after["settings"]["subject"] == "image"
    assert script.patch("dataset", after["settings"]).json() == after
    assert script.patch(f"dataset?seen={before['version']}", before["settings"]).status_code == 409
    assert "presets artemis" in refusal(script.patch("dataset?preset=other", {}))[1]
    assert refusal(script.patch("dataset", {"subjet": "image"})) == (
        422,
        "subjet: There is no such key. Is it subject?",
    )
    assert script.get("dataset").json() == after


def test_a_study_goes_from_a_draft_to_answers_and_closes(gallery, script, person, run_jobs):
    made = script.post("studies", {"slug": "pilot", "per_anchor": 2, "pay": 1.1, "scales": []})
    assert (made.status_code, made.json()["state"]) == (201, "draft")
    assert refusal(script.post("studies", {"slug": "pilot"})) == (409, "A study called pilot already exists.")
    assert script.get("studies/pilot/progress").json()["figures"] is None
    for _ in range(2):
        assert move(script, "open", "draft", seen_settings=made.json()["settings_version"]).json()["state"] == "open"
    assert (Study.objects.get().anchors.count(), script.get("studies/pilot").json()["pay"]) == (20, "1.10")

    someone = person()
    someone.join("/s/" + script.get("studies/pilot/link").json()["link"].partition("/s/")[2])
    someone.answer()
    assert script.get("studies/pilot/progress").json()["up_to_date"] is False
    run_jobs()
    progress = script.get("studies/pilot/progress").json()
    assert (progress["people_active"], progress["figures"]["done"], progress["figures"]["goal"]) == (1, 1, 40)
    counted = script.get("studies/pilot/statistics").json()
    assert counted["annotations"] == sum(counted["languages"]["en"]["emotions"].values()) == 1

    assert move(script, "closed", "open").json()["state"] == "closed"
    # A notebook that is run again from the top must not reopen it.
    assert (move(script, "open", "draft").status_code, script.delete("studies/pilot").status_code) == (409, 409)
    assert [(each["slug"], each["state"]) for each in script.get("studies").json()] == [("pilot", "closed")]


def test_a_draft_opens_only_with_the_settings_that_were_read(gallery, script):
    seen = script.post("studies", {"slug": "pilot"}).json()["settings_version"]
    for _ in range(2):  # the repeat of a change is no conflict
        assert script.patch(f"studies/pilot?seen_settings={seen}", {"pay": "9"}).status_code == 200
    assert script.patch(f"studies/pilot?seen_settings={seen}", {"pay": "1"}).status_code == 409
    assert move(script, "open", "draft", seen_settings=seen).status_code == 409
    assert Study.objects.values_list("state", "pay").get() == ("draft", 9)
    assert [script.delete("studies/pilot").status_code for _ in range(2)] == [204, 404]


def test_the_second_of_two_callers_at_once_is_told_that_the_name_is_taken(script, monkeypatch):
    check = studies.check_every_setting
    monkeypatch.setattr(studies, "check_every_setting", lambda study: (check(study), Study(slug=study.slug).save()))
    assert (script.post("studies", {"slug": "pilot"}).status_code, Study.objects.count()) == (409, 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"min_words": 2}, "min_words cannot change once a study has opened."),
        ({"slug": "other"}, "slug cannot change once a study has opened."),
        ({"per_anchor": 1}, "People per anchor can only rise"),
        ({"lease_minutes": 0}, "lease_minutes: Ensure this value is greater than or equal to 2."),
        ({"pay": "-1"}, "pay: Ensure this value is greater than or equal to 0."),
        ({"completion_url": "javascript:x"}, "completion_url: Enter a full address"),
        ({"per_anchr": 9}, "Is it per_anchor?"),
        ({"state": None}, "state: There is no such key."),
        ({"task_budget": 2**31}, "Numbers go from"),
        ({"balance_target": float("nan")}, "Numbers go from"),
        ({"texts": {"en": {"debrief": "\ud800"}}}, "half of a surrogate pair"),
        ({"where": {"\0": ["a"]}}, "NUL character"),
    ],
)
def test_a_wrong_change_changes_nothing(make_study, gallery, script, change, message):
    make_study(slug="pilot")
    before = Study.objects.values().get()
    status, detail = refusal(script.patch("studies/pilot", {"title": "New"} | change))
    assert (status, message in detail) == (422, True), detail
    assert Study.objects.values().get() == before


def test_settings_that_were_read_can_be_sent_back_without_losing_a_code(gallery, make_study, script):
    texts = {"en": {"debrief": "Your code is SECRET", "instructions": "Look", "examples": "One"}}
    study = make_study(slug="pilot", completion_code="SECRET", title="SECRET", texts=texts, task_budget=5)
    read = script.get("studies/pilot").json()
    assert "SECRET" not in str(read)
    read["texts"]["en"] |= {"instructions": "Look closely", "examples": ""}
    assert script.patch("studies/pilot", read | {"per_anchor": 6, "task_budget": None}).status_code == 200
    assert script.patch("studies/pilot", {"texts": {"en": {"title": "Art"}}}).status_code == 200
    study.refresh_from_db()
    assert study.texts == {"en": {"debrief": "Your code is SECRET", "instructions": "Look closely", "title": "Art"}}
    assert (study.title, study.task_budget, study.anchors.first().free_places) == ("SECRET", None, 6)


def test_a_blind_check_opens_once(gallery, make_study, script, person):
    study = make_study(slug="pilot", tasks_per_visit=12)
    assert "at least 10 contrastive answers" in refusal(script.post("studies/pilot/blind-checks", {}))[1]
    someone = person()
    someone.join(study.link)
    someone.finish()
    assert [script.post("studies/pilot/blind-checks", {"pairs": 10}).status_code for _ in range(2)] == [201, 409]
    assert script.get("studies/pilot/state").json()["blind_checks"] == ["pilot-check-1"]
    assert script.post("studies/pilot-check-1/blind-checks", {}).status_code == 422


def test_statistics_come_by_language(gallery, script, run_jobs):
    assert script.get("statistics/languages/fr").status_code == 503
    import_rows([["Baroque", "p0", "fear", f"quelle peur {n}", 3, "fr"] for n in range(3)], [*V1, "language"])
    run_jobs()
    french = script.get("statistics/languages/French").json()
    assert (french["annotations"], french["negative"], french["first_impressions"]["emotions"]["fear"]) == (3, 1, 3)
    assert [script.get(f"statistics{query}").json()["annotations"] for query in ("", "?language=fr")] == [203, 3]
    assert script.get("statistics/languages/en").json()["annotations"] == 200
    assert refusal(script.get("statistics/languages/de"))[1].endswith("Those with votes: en, fr.")


def test_paintings_are_found_paged_hidden_and_shown(gallery, make_study, script):
    study, (first, second, *_) = make_study(), gallery
    page = script.get("paintings?style=Cubism&offset=1&limit=2").json()
    assert (page["count"], [each["painting"] for each in page["items"]]) == (20, ["p3", "p5"])
    assert [script.get(f"paintings?{slip}=none").status_code for slip in ("tag", "column", "show")] == [422] * 3

    assert script.post("paintings/hide", {"ids": [first.pk, 10**9]}).status_code == 422
    assert [script.post("paintings/hide", {"ids": [first.pk, second.pk]}).json()["count"] for _ in range(2)] == [2, 0]
    assert script.get("paintings?show=hidden").json()["count"] == study.anchors.filter(hidden=True).count() == 2
    Tag.objects.create(name="nude", hides=True).taggings.create(painting=second, present=True, corrected=True)
    assert [each["id"] for each in script.get("paintings?tag=nude").json()["items"]] == [second.pk]
    assert script.post("paintings/show", {"ids": [first.pk, second.pk]}).json() == {"count": 1, "hidden_by_tag": 1}
    assert Painting.objects.get(hidden=True) == second


def test_a_longer_page_costs_no_more_queries(gallery, make_study, script, person):
    study = make_study(slug="pilot", tasks_per_visit=2)
    for _ in range(3):
        someone = person()
        someone.join(study.link)
        someone.finish()
    for answer in script.get("studies/pilot/queue?limit=3").json()["items"]:
        script.post(f"answers/{answer['id']}/decisions", {"verdict": "accepted"})

    def queries(path, limit):
        with CaptureQueriesContext(connection) as captured:
            assert len(script.get(f"{path}?limit={limit}").json()["items"]) == limit
        return len(captured)

    for path in ("paintings", "studies/pilot/queue", "studies/pilot/answers", "studies/pilot/decisions"):
        assert queries(path, 1) == queries(path, 3), path
