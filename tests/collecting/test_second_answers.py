"""An identical repeat changes nothing. A different one is shown back, and can replace what is saved."""

import pytest

from collector.crowd import review
from collector.crowd.flags.screening import screen
from collector.models import Assignment, Flag, Painting, Visit
from collector.releases.freezing import freeze
from tests.support.audit import assert_consistent, collected

FIRST, SECOND = "The grey field looks so abandoned", "That red door frightens me a little"
REPLACE, KEEP = "Replace it with this one", "Keep the saved one"
ENDINGS = {
    "answered": {"utterance": SECOND},
    "no-image": {"choice": "none"},
    "not-felt": {"exit": "not-felt"},
    "not-loaded": {"exit": "not-loaded"},
}


@pytest.fixture
def someone(gallery, make_study, person):
    someone = person()
    someone.study = make_study(task_budget=50)
    someone.task = someone.join(someone.study.link)
    return someone


def everything():
    return [list(model.objects.values()) for model in (Assignment, Visit)], collected()


@pytest.mark.parametrize("fields", ENDINGS.values(), ids=ENDINGS)
def test_an_identical_repeat_changes_nothing(someone, fields):
    following, before = someone.answer(someone.task, **fields), everything()
    assert someone.answer(someone.task, **fields).action == following.action
    assert everything() == before


@pytest.mark.parametrize("field", ["utterance", "choice", "emotion"])
def test_a_different_repeat_is_shown_back_beside_what_is_saved(someone, field):
    task = someone.task
    following, before = someone.answer(task, utterance=FIRST), everything()
    other = {"utterance": SECOND, "choice": task.candidates[1], "emotion": task.values("emotion")[1]}
    fields = {"utterance": FIRST, field: other[field]}
    page = someone.answer(task, **fields)
    assert page.status == 409
    assert f"{FIRST}</q>" in page.text
    assert f"{fields['utterance']}</textarea>" in page.text
    assert someone.press(KEEP).action == following.action
    assert everything() == before


@pytest.mark.parametrize("first", ENDINGS)
@pytest.mark.parametrize("second", ENDINGS)
def test_any_ending_can_replace_any_other(someone, first, second):
    task = someone.task
    someone.answer(task, **ENDINGS[first] | {"utterance": FIRST})
    page = someone.answer(task, **{"utterance": ""} | ENDINGS[second])
    if page.status == 409:
        for _ in range(2):
            someone.page = page
            assert someone.press(REPLACE).status == 200
    assert Assignment.objects.get(pk=task.assignment_id).status == second
    assert collected() == [(task.candidates[0], SECOND)] * (second == "answered")
    skipped = second == "not-loaded"
    assert list(Visit.objects.values_list("tasks_done", "tasks_skipped")) == [(1 - skipped, skipped)]
    assert_consistent()


def test_replacing_asks_before_it_discards_a_text_that_was_written_since(someone):
    someone.answer(someone.task, utterance=FIRST)
    someone.answer(someone.task, utterance="", exit="not-felt")
    assert "Discard your explanation?" in someone.press(REPLACE, **someone.typed | {"utterance": SECOND}).text
    assert [text for _, text in collected()] == [FIRST]
    someone.press("Discard it and go on")
    assert (someone.press(REPLACE).status, collected()) == (200, [])


def test_a_finished_visit_does_not_claim_to_have_run_out_when_an_answer_is_taken_back(gallery, make_study, person):
    someone = person()
    task = someone.join(make_study(tasks_per_visit=1).link)
    someone.answer()
    someone.answer(task, utterance="", exit="not-loaded")
    assert "no more paintings" not in someone.press(REPLACE).text


def test_an_answer_that_is_replaced_while_it_is_screened_is_screened_again(someone, monkeypatch):
    someone.answer(someone.task, utterance=FIRST)
    someone.answer(someone.task, utterance=SECOND)
    with monkeypatch.context() as patch:
        patch.setattr("collector.crowd.flags.copies.find_copies", lambda ids: someone.press(REPLACE))
        screen()
    assert (screen(), screen()) == (1, 0)


def test_replacing_never_overwrites_an_answer_that_the_page_did_not_show(someone):
    someone.answer(someone.task, utterance=FIRST)
    stale = someone.answer(someone.task, utterance="A third tab holds these words")
    typed = someone.typed
    someone.answer(someone.task, utterance=SECOND)
    someone.press(REPLACE)
    someone.page = stale
    assert f"{SECOND}</q>" in someone.press(REPLACE, **typed).text
    assert [text for _, text in collected()] == [SECOND]


@pytest.mark.parametrize(("verdict", "afterwards"), [("accepted", "unreviewed"), ("excluded", "excluded")])
def test_a_replacement_is_screened_again_and_escapes_no_exclusion(someone, admin, verdict, afterwards):
    someone.answer(someone.task, utterance=FIRST, pasted="4")
    screen()
    answer = Assignment.objects.get(status="answered")
    review.decide(answer, verdict, reviewer=admin.user, reason="Read it")
    someone.answer(someone.task, utterance=SECOND, pasted="0")
    someone.press(REPLACE)
    answer.refresh_from_db()
    assert (answer.review, len(collected())) == (afterwards, verdict == "accepted")
    assert (screen(), Flag.objects.filter(kind="pasted").count()) == (1, 0)
    assert_consistent()


def test_an_answer_is_saved_though_another_tab_found_its_anchor_hidden(someone):
    Painting.objects.filter(pk=Assignment.objects.get().anchor.painting_id).update(hidden=True)
    assert someone.open(someone.study.link).action != someone.task.action
    someone.answer(someone.task, utterance=FIRST)
    assert collected() == [(someone.task.candidates[0], FIRST)]
    assert_consistent()


@pytest.mark.parametrize(
    ("button", "choice"),
    [("Submit", "none"), ("On a closer look, I feel none of these four", None), ("A picture did not load", None)],
)
def test_no_button_discards_a_text_without_asking(someone, button, choice):
    page = someone.press(button, choice=choice or someone.task.candidates[0], utterance=FIRST)
    assert (page.status, f"{FIRST}</textarea>" in page.text, Assignment.objects.get().status) == (422, True, "leased")
    assert someone.press("Discard it and go on").action != someone.task.action
    assert someone.press(button, choice=choice or someone.page.candidates[0], utterance=" ").status == 200
    assert (collected(), Assignment.objects.count()) == ([], 3)


def test_different_closing_replies_are_shown_back_too(gallery, make_study, person):
    someone = person()
    someone.join(
        make_study(
            tasks_per_visit=1, texts={"en": {"questions": ["Best? | A | B", "Why?", "Worst? | A | B", "Why?"]}}
        ).link
    )
    questions, replies = someone.work(), {"reply-0": "A", "reply-1": FIRST, "reply-3": "Too dull"}
    for _ in range(2):
        assert "You have finished" in someone.send(questions, **replies).text
    assert someone.send(questions, **replies | {"reply-1": ""}).status == 409
    page = someone.send(questions, **{"reply-1": SECOND})
    assert (page.status, f"{FIRST}</q>" in page.text, f"{SECOND}</textarea>" in page.text) == (409, True, True)
    assert Visit.objects.get().replies == {"Best?": "A", "Why?": FIRST, "Why? (4)": "Too dull"}
    someone.press(REPLACE)
    assert Visit.objects.get().replies == {"Why?": SECOND}


@pytest.mark.parametrize("through_a_duplicate", [False, True])
def test_a_second_answer_on_one_painting_is_paid_and_enters_only_if_the_first_leaves(
    someone, make_study, admin, run_jobs, through_a_duplicate
):
    first_task, other = someone.task, make_study(tasks_per_visit=1, pay=1)
    second_task = someone.join(other.link)
    painting = again = next(pk for pk in first_task.candidates if pk in second_task.candidates)
    if through_a_duplicate:
        again = next(pk for pk in second_task.candidates if pk != painting)
        Painting.objects.filter(pk__in=[painting, again]).update(twin_group=painting)
    someone.answer(first_task, choice=painting, utterance=FIRST)
    assert "You have finished" in someone.answer(second_task, choice=again, utterance=SECOND).text
    assert (collected(), other.visits.get().payment) == ([(painting, FIRST)], "owed")
    assert freeze().manifest["left_out"] == {
        "excluded": 0,
        "returned": 0,
        "trials": 0,
        "repeated": 1,
        "participants_who_withdrew": 0,
    }
    assert_consistent()

    first = Assignment.objects.get(pk=first_task.assignment_id)
    decision = review.decide(first, "excluded", reviewer=admin.user, reason="Template")
    assert (run_jobs(), collected()) == ([], [(again, SECOND)])
    review.undo(decision, reviewer=admin.user)
    assert (run_jobs(), collected()) == ([], [(again, SECOND)])
    someone.send(someone.open(f"{other.link}withdraw/"))
    assert (run_jobs(), collected()) == ([], [(painting, FIRST)])
    assert_consistent()
