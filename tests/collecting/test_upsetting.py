"""A painting that upsets somebody is never shown to them again."""

import re

import pytest

from collector.models import Assignment, Painting
from tests.support.gallery import make_gallery


@pytest.fixture
def paintings(db):
    return make_gallery(60, positive=60, negative=0)


def on_show(page):
    digests = re.findall(r"/pictures/(\w+)/", page.text)
    return set(Painting.objects.filter(digest__in=digests).values_list("pk", flat=True))


def seen_until_the_end(someone):
    seen = set()
    while someone.page.is_task:
        seen |= on_show(someone.page)
        someone.answer(**{"choice": "none"} if someone.page.candidates else {})
    return seen


def test_skipping_asks_which_and_that_one_returns_in_no_role_nor_its_duplicate(paintings, make_study, person):
    someone, studies = (
        person(),
        [make_study(tasks_per_visit=60, kind=kind) for kind in ("contrastive", "first-impression")],
    )
    task = someone.join(studies[0].link)
    twin = next(each.pk for each in paintings if each.pk not in on_show(task))
    upsetting = {task.candidates[3], twin}
    Painting.objects.filter(pk__in=upsetting).update(twin_group=min(upsetting))
    page = someone.press("A painting upsets me", choice="")
    assert (page.status, page.text.count('name="upsetting"'), Assignment.objects.get().status) == (422, 25, "leased")
    someone.press("Skip this task", upsetting=task.candidates[3])
    assert seen_until_the_end(someone) == {each.pk for each in paintings} - upsetting
    someone.join(studies[1].link)
    assert seen_until_the_end(someone) == {each.pk for each in paintings} - upsetting


def test_somebody_who_ticks_none_is_spared_the_whole_task(paintings, make_study, person):
    someone = person()
    task = someone.join(make_study(tasks_per_visit=60).link)
    someone.press("A painting upsets me", choice="")
    someone.press("Skip this task")
    assert seen_until_the_end(someone) == {each.pk for each in paintings} - on_show(task)


def test_a_program_that_is_not_asked_loses_the_anchor_and_its_selection(paintings, make_study, person):
    someone = person()
    task = someone.join(make_study(tasks_per_visit=60).link)
    upsetting = {Assignment.objects.get().anchor.painting_id, task.candidates[0]}
    someone.answer(exit="upsetting")
    assert seen_until_the_end(someone) == {each.pk for each in paintings} - upsetting


def test_it_leaves_a_task_that_was_open_in_another_study(paintings, make_study, person):
    someone, other = person(), make_study()
    waiting = someone.join(other.link)
    task = someone.join(make_study().link)
    painting = next(pk for pk in task.candidates if pk in waiting.candidates)
    someone.answer(exit="upsetting", upsetting=painting)
    assert on_show(someone.open(other.link)) == on_show(waiting) - {painting}
