"""The counts of evidence, flags and review, and the paragraph that is written from them."""

import json
from dataclasses import asdict, replace

import pytest

from collector.core import jobs
from collector.crowd import review
from collector.crowd.erasure import withdraw
from collector.crowd.flags.screening import screen
from collector.models import Assignment, Flag
from collector.releases.export import export
from collector.releases.options import Options
from collector.reporting.authorship import count_authorship
from collector.reporting.paragraph import NO_PROOF, paragraph

OWN_WORDS = {"en": {"instructions": "", "own_words": "Use no AI."}, "fr": {"instructions": ""}}
EXCLUDED = {"review": "excluded", "dropped": True}


@pytest.fixture
def some(gallery):
    return lambda count, text="A calm sea": [(painting, text) for painting in gallery[:count]]


def flag(visit, *kinds):
    answer = visit.assignments.earliest("pk")
    Flag.objects.bulk_create(Flag(assignment=answer, kind=kind) for kind in kinds)


def test_every_kind_of_answer_is_counted_once_and_told_with_its_denominator(study, visit, some):
    agreed = {"agreed_to_typing_evidence": True, "texts": OWN_WORDS}
    flag(visit(some(4), answer={"typing": {"typed": 1}, "review": "accepted"}, **agreed), "speed")
    flag(visit(some(2), answer=EXCLUDED, **agreed), "pasted", "assistant-text", "copy")
    flag(visit(some(1), language="fr", texts=OWN_WORDS, remote_state="RETURNED", keep_if_returned=True), "pasted")
    visit(some(2, ""), answer={"screened": False}, **agreed)
    visit(some(1), answer={"dropped": True})
    flag(visit(some(1), trial="held", answer=EXCLUDED), "automated")
    flag(visit(some(1), remote_state="RETURNED", answer={"dropped": True}), "automated")
    visit(some(1), answer={"status": "upsetting"})
    withdraw(visit(some(3)))

    assert paragraph(count_authorship(study)) == (
        "5 people gave 10 answers, not counting any that were withdrawn or that came from trials or returned "
        "submissions. A written explanation came with 8 of the 10 answers (80.0%). For 6 of the 8 explanations "
        "(75.0%), the writers were asked to write in their own words, without AI tools. Typing evidence (a few summary "
        "numbers on how a text was entered, with no log of keys) exists for 4 of the 8 explanations (50.0%). It is "
        "missing for 2 (25.0%) because the visit began without agreement to collect it. For 2 (25.0%), the participant "
        "had agreed but the page sent nothing, as happens without JavaScript or when a program sends the answer. "
        "Automatic screening flagged 3 of the 10 answers (30.0%) for any reason, and 2 (20.0%) over who wrote the "
        "text. The flags of authorship, of which an answer can have several, were “mostly pasted” on 2 (20.0%), “not "
        "typed” on 0 (0.0%), “signs of automation” on 0 (0.0%), “left the page before writing” on 0 (0.0%) and “a "
        "chatbot's phrase” on 1 (10.0%). Screening is still to come for 2 of the 10 answers (20.0%), so these counts "
        "may change. Staff reviewed 6 of the 10 answers (60.0%), singly or several in one decision, and excluded 2 "
        "(20.0%). Where authorship was flagged, they excluded 1 of the 2 answers (50.0%). Another 1 (10.0%) stayed out "
        f"for repeating an earlier one. That leaves 7 answers in the dataset. {NO_PROOF}"
    )


def test_an_empty_study_and_one_without_evidence_claim_no_checks(study, visit, some):
    assert paragraph(count_authorship(study)).startswith("The study has no answers")
    study.typing_evidence = False
    visit(some(1))
    counts = count_authorship(study)
    text = paragraph(counts)
    assert "1 person gave 1 answer," in text
    assert "did not collect typing evidence" in text
    unchecked = "“mostly pasted”, “not typed”, “signs of automation” and “left the page before writing”"
    assert f"{unchecked} could not be checked" in text
    assert "“not typed” on" not in text
    assert "own words" not in text
    assert "No answer has been screened" in paragraph(replace(counts, awaiting_screening=1))
    assert "no typing evidence, which only an explanation" in paragraph(replace(counts, explained=0, not_agreed=0))
    assert "1 of the 9,000 answers (under 0.1%)" in paragraph(replace(counts, answers=9000))


def test_the_datasheet_manifest_and_api_tell_the_same_and_hide_no_emptied_study(
    study, visit, some, make_study, api, tmp_path
):
    visit(some(2), texts=OWN_WORDS)
    visit(some(3), of=make_study(slug="botted"), answer=EXCLUDED)
    make_study(slug="unanswered")
    export(tmp_path, Options())
    manifest, datasheet = json.loads((tmp_path / "manifest.json").read_text()), (tmp_path / "README.md").read_text()
    [kept], [emptied] = manifest["studies"], manifest["emptied_studies"]
    given = api("read").get("studies/pilot/statistics").json()

    assert kept["authorship"] == given["authorship"] == asdict(count_authorship(study))
    assert kept["paragraph"] == given["paragraph"]
    assert (kept["typing_evidence"], kept["comparison"]["state"]) == (True, "missing")
    assert "Participants were asked to write in their own words" in kept["paragraph"]
    assert "excluded 3 (100.0%). That leaves no answer in the dataset." in emptied["paragraph"]
    for text in (kept["paragraph"], emptied["paragraph"], "| Typing evidence | on |", "has not been computed"):
        assert text in datasheet


def test_an_open_page_follows_screening_accepting_and_undoing(study, visit, some, tab, admin, run_jobs):
    visit(some(1), answer={"screened": False, "pasted": 4})
    versions = []

    def shown():
        versions.append(admin.get(f"/console/studies/{study.pk}/report/live/").json()["version"])
        text = tab("study-report", study.pk).text
        assert f'data-version="{versions[-1]}"' in text
        return text

    run_jobs()
    assert "No answer has been screened" in shown()
    jobs.request(jobs.Kind.SCREEN)
    assert (run_jobs(), screen()) == ([], 0)
    assert "Automatic screening flagged" in shown()
    decision = review.decide(Assignment.objects.get(), "accepted", reviewer=admin.user)
    assert "Staff reviewed 1 of the 1 answer" in shown()
    review.undo(decision, reviewer=admin.user)
    assert "Staff have reviewed no answer" in shown()
    assert len(set(versions)) == 4
