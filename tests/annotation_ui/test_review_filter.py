"""Filtering the queue by a flag and excluding all that match, in the console and the API."""

import re

import pytest

from collector.crowd import bulk_settling, review
from collector.models import Assignment, Decision, Visit
from tests.support.flagging import excluded, flag, take_part
from tests.support.tabs import Tab


@pytest.fixture
def study(gallery, make_study):
    return make_study(slug="pilot", tasks_per_visit=3)


@pytest.fixture
def answers(study, person):
    """The last three of the six are flagged."""
    for _ in range(2):
        take_part(person(), study)
    Visit.objects.update(agreed_to_typing_evidence=False)
    given = list(Assignment.objects.filter(status="answered").order_by("pk"))
    flag(*given[3:])
    return given


def by_key(page, key):
    link = next(tag for tag in re.findall(r"<a [^>]*>", page.text) if f'data-key="{key}"' in tag)
    address = re.search(r'href="([^"]*)"', link)[1]
    return Tab.at(page.browser, page.path + address if address.startswith("?") else address)


def shown(page):
    return page.response.context["flag"], page.response.context["answer"]


def test_the_filter_stays_through_skips_decisions_refusals_and_undo(study, answers, tab):
    page = tab("review", study.pk, role="reviewer", query="?flag=misspelt")
    assert (shown(page), "Mostly pasted <b>3</b>" in page.text) == ((None, answers[0]), True)
    page = by_key(by_key(page, "f"), "j")
    assert (shown(page), shown(by_key(page, "k"))) == (("pasted", answers[4]), ("pasted", answers[3]))
    page = page.press("Exclude X")
    assert (shown(page), page.said("error")) == (("pasted", answers[4]), ["Give a reason for excluding."])
    page = page.press("Accept A")
    assert (shown(page), "Mostly pasted <b>2</b>" in page.text) == (("pasted", answers[5]), True)
    page = page.press("Undo “accepted” U")
    assert (shown(page), shown(by_key(page, "f"))) == (("pasted", answers[4]), (None, answers[0]))


def test_a_reviewer_counts_excludes_and_undoes(study, answers, tab, admin):
    asked = by_key(tab("review", study.pk, role="reviewer", query="?flag=pasted"), "e")
    for words in ("Exclude 3 answers of 1 person", "Nobody's pay changes", "places reopen"):
        assert words in asked.text
    refused = asked.press("Exclude 3 answers", reason="x" * 501)
    assert (refused.said("error"), refused.value("reason")) == (["Keep the reason to 500 characters."], "x" * 501)

    review.decide(answers[3], "accepted", reviewer=admin.user)
    done = asked.press("Exclude 3 answers", reason="Rule 2")
    assert (shown(done), excluded()) == (("pasted", None), answers[4:])
    assert done.said("warning")[0].startswith("1 of the answers counted was left alone")
    assert "confirmed before" in asked.press("Exclude 3 answers", reason="Rule 3").said("info")[0]
    assert "Nothing was excluded" in refused.press("Exclude 3 answers", reason="Rule 2").said("error")[0]
    assert tab("trail", study.pk).text.count("2 answers of 1 person, under “Mostly pasted”") == 1

    undone = done.press("Undo “excluded 2 answers” U")
    assert (shown(undone), excluded()) == (("pasted", answers[4]), [])


def test_both_pages_say_that_no_evidence_is_not_a_flag(study, answers, tab):
    assert "No evidence" not in tab("review", study.pk).text.partition("<section")[0]
    Visit.objects.update(agreed_to_typing_evidence=True)
    queue = tab("review", study.pk, query="?flag=no-evidence")
    assert "No evidence (not a flag) <b>6</b>" in queue.text
    for page in (queue, by_key(queue, "e")):
        assert "an honest person whose browser runs no JavaScript" in page.text


def test_the_pages_say_when_an_exclusion_is_under_way(study, answers, tab, run_jobs, monkeypatch):
    monkeypatch.setattr(bulk_settling, "SECONDS_IN_REQUEST", 0)
    queue = tab("exclude-matches", study.pk, "pasted").press("Exclude 3 answers", reason="Rule 2")
    assert ("has not reached every answer" in queue.text, shown(queue)) == (True, ("pasted", None))
    assert "excluding: 1 person to go" in tab("trail", study.pk).text
    assert (run_jobs(), "to go" in tab("trail", study.pk).text) == ([], False)


def test_a_script_filters_counts_excludes_and_undoes(answers, api):
    script = api()
    Assignment.objects.filter(pk=answers[3].pk).update(typing={"typed": 12})
    Visit.objects.filter(pk=answers[0].visit_id).update(recruiter_participant_id="a" * 24)

    def listed(route, **query):
        return script.get(f"studies/pilot/{route}", query).json()["items"]

    assert [each["typing"] for each in listed("queue", flag="pasted")] == [{"typed": 12}, None, None]
    assert script.get("studies/pilot/queue", {"flag": "rude"}).status_code == 422
    counts = {each["flag"]: each["answers"] for each in script.get("studies/pilot/flags").json()}
    assert (counts["pasted"], counts["copy"], counts["no-evidence"]) == (3, 0, 0)

    count = script.get("studies/pilot/flags/pasted").json()
    asked = {"seen": count.pop("seen"), "reason": f"Unlike {'a' * 24}"}
    assert count == {"flag": "pasted", "answers": 3, "people": 1, "accepted": 0, "out_already": 0}
    assert script.post("studies/pilot/flags/pasted/exclude", asked | {"reason": " "}).status_code == 422
    made, again = (script.post("studies/pilot/flags/pasted/exclude", asked).json() for _ in range(2))
    assert [made] == [again] == listed("decisions") == [script.get(f"decisions/{made['id']}").json()]
    expected = {"flag": "pasted", "answer_count": 3, "participant": "", "reason": "Unlike [removed]"}
    assert made | expected | {"reviewer": "admin", "in_progress": False} == made
    assert [(each["review"], each["in_dataset"]) for each in listed("answers", flag="pasted")] == [
        ("excluded", False)
    ] * 3
    assert script.post(f"answers/{answers[3].pk}/decisions", {"verdict": "accepted"}).status_code == 409

    assert script.post(f"decisions/{made['id']}/undo").json()["undone_at"]
    assert (excluded(), Decision.objects.count()) == ([], 1)
