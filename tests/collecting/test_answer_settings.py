"""Rating scales, optional explanations and hidden votes."""

import pytest

from collector.core.errors import InputError
from collector.crowd.erasure import withdraw
from collector.models import Annotation, Assignment
from tests.support.audit import assert_consistent
from tests.support.gallery import import_rows

SCALES = [{"key": "valence", "low": -3, "high": 3}, {"key": "own", "question": {"en": "How <b>old?"}}]
TEXT = "The dark water makes me think of drowning"


def ratings():
    return list(Assignment.objects.exclude(ratings=None).values_list("ratings", flat=True))


@pytest.mark.parametrize("wrong", ["", "4", "1.0", "x"])
def test_each_scale_needs_one_of_its_points_and_a_refusal_keeps_the_rest(gallery, make_study, person, wrong):
    someone = person()
    page = someone.join(make_study(scales=SCALES).link)
    assert page.values("scale_valence") == ["-3", "-2", "-1", "0", "1", "2", "3"]
    assert ("How pleasant" in page.text, "How &lt;b&gt;old?" in page.response.text) == (True, True)
    refused = someone.answer(scale_valence=wrong, scale_own="7", utterance=TEXT)
    assert (refused.status, TEXT in refused.text, 'value="7" checked' in refused.text) == (422, True, True)
    assert someone.answer(scale_valence="0", scale_own="7").status == 200
    assert someone.answer(choice="none").status == 200
    assert ratings() == [{"valence": 0, "own": 7}]


def test_another_rating_is_another_answer_and_withdrawing_erases_it(gallery, make_study, person):
    study, someone = make_study(scales=[{"key": "arousal"}]), person()
    page = someone.join(study.link)
    statuses = [someone.answer(page, utterance=TEXT, scale_arousal=point).status for point in "223"]
    assert (statuses, ratings()) == ([200, 200, 409], [{"arousal": 2}])
    someone.press("Replace it with this one")
    assert ratings() == [{"arousal": 3}]
    withdraw(study.visits.get())
    assert ratings() == []


def test_one_key_keeps_one_range(gallery, make_study):
    make_study(slug="pilot", scales=[{"key": "arousal"}])
    with pytest.raises(InputError, match="pilot has arousal from 1 to 7"):
        make_study(scales=[{"key": "arousal", "high": 9}])


def test_an_optional_explanation_may_be_empty_but_not_careless(gallery, make_study, person):
    someone = person()
    someone.join(make_study(optional_explanation=True).link)
    assert [someone.answer(utterance=text).status for text in ("", " \r\n", "too short", TEXT)] == [200, 200, 422, 200]
    assert [row.utterance for row in Annotation.objects.filter(source=None).order_by("pk")] == ["", "", TEXT]
    assert_consistent()


def test_withdrawing_a_vote_with_no_text_takes_no_other_persons_with_it(gallery, make_study, person):
    study, someone = make_study(kind="first-impression", optional_explanation=True), person()
    someone.join(study.link)
    someone.answer(utterance="", emotion="awe")
    painting = Annotation.objects.get(source=None).painting
    withdraw(study.visits.get())
    assert import_rows([[painting.art_style, painting.name, "awe", "", 1]], language="de")["added"] == 1


def test_hidden_votes_are_in_no_page(gallery, make_study, person):
    for hidden in (False, True):
        study, someone = make_study(hide_votes=hidden), person()
        someone.open(study.link)
        pages = [someone.send(), someone.send()]
        assert [("other people" in page.text.lower()) for page in pages] == [not hidden] * 2
        assert ('class="votes"' in pages[1].text) != hidden
