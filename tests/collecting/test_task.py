import numpy as np
import pytest

from collector.collecting.tasks import unpack
from collector.crowd import visits
from collector.models import Annotation, Assignment, Neighbourhood, Painting
from tests.support.audit import assert_consistent
from tests.support.gallery import LABELS, make_gallery


def ranked(assignment):
    return np.frombuffer(Neighbourhood.objects.get(pk=assignment.anchor.painting_id).ids, "<i4").tolist()


def collected():
    return Annotation.objects.filter(source=None)


@pytest.fixture
def someone(gallery, make_study, person):
    someone = person()
    someone.study = make_study()
    someone.join(someone.study.link)
    return someone


def test_the_grid_is_the_24_nearest_shuffled_and_recorded(someone):
    page, assignment = someone.page, Assignment.objects.get()
    nearest = ranked(assignment)[:24]
    assert sorted(page.candidates) == sorted(nearest)
    assert nearest != page.candidates == unpack(assignment.candidates) == someone.open(someone.study.link).candidates
    opposite = (
        ["anger", "disgust", "fear", "sadness"]
        if assignment.anchor.sign > 0
        else ["amusement", "awe", "contentment", "excitement"]
    )
    assert page.values("emotion") == opposite

    someone.answer(
        choice=page.candidates[6],
        emotion=opposite[2],
        utterance=" Dark water\r\nswallows the <b>small</b> boat ",
    )
    assignment.refresh_from_db()
    row = collected().get()
    assert (assignment.position, assignment.rank) == (7, nearest.index(page.candidates[6]) + 1)
    assert (row.painting_id, row.anchor_id, row.contrastive) == (
        page.candidates[6],
        assignment.anchor.painting_id,
        True,
    )
    assert (LABELS[row.emotion], row.utterance) == (
        opposite[2],
        "Dark water\nswallows the <b>small</b> boat",
    )
    assert_consistent()


def test_a_small_collection_shows_what_it_has(db, make_study, person):
    make_gallery(4, positive=1, negative=0)
    assert len(person().join(make_study().link).candidates) == 3


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"choice": "999999"}, "Choose one of the paintings"),
        ({"choice": ""}, "Choose one of the paintings"),
        ({"emotion": "something else"}, "Choose one of the emotions"),
        ({"emotion": "hungry"}, "Choose one of the emotions"),
        ({"utterance": "only <four> small words"}, "at least 5"),
        ({"utterance": "long story " * 101}, "keep to 1000"),
        ({"utterance": "asdf qwer zxcv hjkl sdfg"}, "could not make that out"),
    ],
)
def test_a_refused_answer_gets_422_and_keeps_its_text(someone, wrong, message):
    task, text = someone.page, wrong.get("utterance", "The </textarea> sky frightens me deeply")
    page = someone.answer(**{"utterance": text} | wrong)
    assert (page.status, page.action, page.candidates) == (422, task.action, task.candidates)
    assert message in page.text
    assert text in page.text
    assert page.response.text.count("</textarea>") == 1
    assert not collected().exists()


def test_an_emotion_of_the_anchors_own_sign_or_the_anchor_itself_is_refused(someone):
    anchor = Assignment.objects.get().anchor
    assert someone.answer(emotion="awe" if anchor.sign > 0 else "fear").status == 422
    assert someone.answer(choice=anchor.painting_id).status == 422


def test_ones_own_earlier_explanation_is_refused_but_not_anothers(someone, person):
    someone.answer(utterance="The grey field looks so abandoned")
    assert "earlier painting" in someone.answer(utterance="the grey field looks SO abandoned!").text
    other = person()
    other.join(someone.study.link)
    assert other.answer(utterance="The grey field looks so abandoned").status == 200


@pytest.mark.parametrize(
    ("fields", "status", "counts"),
    [
        ({"choice": "none"}, "no-image", True),
        ({"exit": "not-felt"}, "not-felt", True),
        ({"exit": "upsetting"}, "upsetting", False),
        ({"exit": "not-loaded", "choice": ""}, "not-loaded", False),
    ],
)
def test_finding_none_is_an_answer_and_a_skip_is_not(someone, fields, status, counts):
    first = Assignment.objects.get()
    page = someone.answer(emotion="", utterance="", **fields)
    first.refresh_from_db()
    assert (first.status, first.holds_place) == (status, counts)
    assert f"Task {1 + counts} of 10" in page.text
    assert Assignment.objects.get(pk=page.assignment_id).anchor != first.anchor
    assert not collected().exists()
    assert_consistent()


def test_nobody_is_offered_what_they_annotated_or_its_twin_and_the_next_nearest_fills_in(db, make_study, person):
    paintings = make_gallery(30, positive=20, negative=0)
    twin = {paintings[25].pk: paintings[26].pk, paintings[26].pk: paintings[25].pk}
    Painting.objects.filter(pk__in=twin).update(twin_group=paintings[25].pk)
    someone, annotated = person(), set()
    for study in (make_study(tasks_per_visit=5), make_study(tasks_per_visit=5)):
        page = someone.join(study.link)
        while page.is_task:
            usable = [pk for pk in ranked(Assignment.objects.get(pk=page.assignment_id)) if pk not in annotated]
            usable = [pk for place, pk in enumerate(usable) if twin.get(pk) not in usable[:place]]
            assert set(page.candidates) == set(usable[:24])
            choice = next((pk for pk in page.candidates if pk in twin), page.candidates[0])
            annotated |= {choice, twin.get(choice)}
            page = someone.answer(choice=choice)
    assert collected().count() == 10


def test_somebody_elses_assignment_is_not_found(someone, person):
    other = person()
    other.join(someone.study.link)
    other.page.action = someone.page.action
    assert other.answer(choice="none").status == 404
    assert Assignment.objects.filter(status="leased").count() == 2


def test_a_500_on_save_keeps_the_text_and_can_be_sent_again(someone, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(visits.leases, "lease_next", lambda visit: 1 / 0)
        page = someone.answer(utterance="The grey field looks so abandoned")
    assert page.status == 500
    assert "The grey field looks so abandoned</textarea>" in page.text
    assert not collected().exists()
    assert someone.send(utterance="The grey field looks so abandoned").is_task
    assert collected().get().utterance == "The grey field looks so abandoned"
    assert_consistent()


@pytest.mark.parametrize("size", [40, 160])
def test_a_task_cycle_takes_a_fixed_number_of_queries(db, make_study, person, django_assert_max_num_queries, size):
    make_gallery(size, positive=size // 2, negative=0)
    someone = person()
    someone.join(make_study().link)
    someone.answer()  # on PostgreSQL, the first one also prepares the statements
    with django_assert_max_num_queries(17):
        assert someone.answer().is_task


def test_pictures_need_a_pass_and_cost_no_query(someone, gallery, person, django_assert_num_queries):
    address = f"/pictures/{gallery[0].digest}/small.webp"
    with django_assert_num_queries(0):
        response = someone.client.get(address)
    assert (response.status_code, response.headers["Cache-Control"]) == (
        200,
        "private, max-age=2592000, immutable",
    )
    assert person().client.get(address).status_code == 403
