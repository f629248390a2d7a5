import numpy as np
import pytest

from collector.collecting.studies import change_settings
from collector.core.errors import InputError
from collector.crowd.study_state import set_state
from collector.models import Assignment, Neighbourhood, Study
from collector.pictures.hiding import set_hidden
from tests.support.audit import assert_consistent
from tests.support.gallery import import_rows, make_gallery


def anchors(study):
    return dict(study.anchors.values_list("painting__name", "sign"))


def test_anchors_are_the_biased_paintings_with_enough_first_impressions(db, make_study):
    make_gallery(6, annotated=False)
    votes = {
        ("Baroque", "p0"): ["awe"] * 5,
        ("Cubism", "p1"): ["fear"] * 4,
        ("Baroque", "p2"): ["awe"] * 3 + ["something else"] * 7,  # exactly 0.3
        ("Cubism", "p3"): ["fear"] * 2 + ["something else"] * 4,
        ("Cubism", "absent"): ["awe"] * 5,
    }
    import_rows([*name, emotion, "", 1] for name, emotions in votes.items() for emotion in emotions)
    assert anchors(make_study()) == {"p0": 1, "p3": -1}
    assert anchors(make_study(min_first_impressions=4)) == {"p0": 1, "p1": -1, "p3": -1}
    assert anchors(make_study(styles=["Cubism"])) == {"p3": -1}


def test_anchors_do_not_drift_and_contrastive_answers_make_none(gallery, make_study, person):
    study = make_study(tasks_per_visit=20)
    before = list(study.anchors.order_by("painting").values_list("painting", "sign", "votes"))
    someone = person()
    someone.join(study.link)
    someone.work()
    assert list(make_study().anchors.order_by("painting").values_list("painting", "sign", "votes")) == before
    import_rows([["Baroque", "p0", "fear", f"late {n}", 1] for n in range(20)])
    assert list(study.anchors.order_by("painting").values_list("painting", "sign", "votes")) == before


def test_with_no_biased_painting_the_refusal_points_to_a_first_round(db, make_study):
    make_gallery(6, annotated=False)
    with pytest.raises(InputError, match="in a first-impression study") as refused:
        make_study()
    assert "--kind first-impression" in refused.value.by_command
    assert not Study.objects.exists()


def test_the_paper_rule_shows_twelve_nearest_and_twelve_of_the_anchors_sign(db, make_study, person):
    paintings = make_gallery(120, positive=40, negative=40)
    study = make_study(candidates="paper")
    page = person().join(study.link)
    anchor = Assignment.objects.get().anchor
    ranked = np.frombuffer(Neighbourhood.objects.get(pk=anchor.painting_id).ids, "<i4").tolist()
    same_sign = {each.pk for each in (paintings[:40] if anchor.sign > 0 else paintings[40:80])}
    assert set(page.candidates) == {*ranked[:12], *[pk for pk in ranked[12:] if pk in same_sign][:12]}
    assert list(bytes(Assignment.objects.get().ranks)) == [ranked.index(pk) + 1 for pk in page.candidates]


def test_settings_that_give_answers_their_meaning_are_locked_once_open(gallery, make_study):
    draft = make_study(draft=True)
    change_settings(draft, {"min_words": 8, "per_anchor": 2})
    set_state(draft, Study.State.OPEN)
    with pytest.raises(InputError, match="min_words cannot change"):
        change_settings(draft, {"min_words": 3})
    with pytest.raises(InputError, match="only rise"):
        change_settings(draft, {"per_anchor": 1})
    change_settings(draft, {"per_anchor": 4})
    assert set(draft.anchors.values_list("free_places", flat=True)) == {4}


def test_pausing_turns_newcomers_away_and_closing_ends_visits(gallery, make_study, person):
    study, early = make_study(), person()
    early.join(study.link)
    set_state(study, Study.State.PAUSED)
    assert "not taking new participants" in person().open(study.link).text
    assert early.answer().is_task
    set_state(study, Study.State.CLOSED)
    assert "You have finished" in early.answer().text
    assert study.assignments.filter(status="answered").count() == 2
    assert "not taking" in person().open(make_study(draft=True).link).text


def test_a_hidden_painting_is_shown_to_nobody_even_mid_task(gallery, make_study, person):
    study, someone = make_study(tasks_per_visit=30), person()
    page = someone.join(study.link)
    hidden = [page.candidates[0], Assignment.objects.get().anchor.painting_id, gallery[0].pk]
    set_hidden(hidden, hidden=True)
    digests = [painting.digest for painting in gallery if painting.pk in hidden]
    page = someone.open(study.link)
    assert page.is_task
    while page.is_task:
        assert not any(digest in page.text for digest in digests)
        page = someone.answer()
    assert_consistent()
