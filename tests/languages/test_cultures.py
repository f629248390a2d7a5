"""Votes are counted by language, and a study goes by its own."""

import pytest

from collector.annotations.importing import undo_annotations
from collector.balance.differences import differences
from collector.balance.freshness import study_report
from collector.balance.statistics import current_figures, follow_answers, refresh_statistics
from collector.collecting.language_notes import votes_note
from collector.collecting.studies import change_settings
from collector.collecting.study_file import create_from_settings, settings_of
from collector.core.errors import InputError
from collector.crowd.flags.relevance import unscored
from collector.languages.detection import language_of
from collector.models import Report, Source
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.audit import assert_consistent
from tests.support.gallery import NEGATIVE, POSITIVE, import_rows
from tests.support.site import read_csv


@pytest.fixture
def opposed(gallery):
    """In Chinese, each of the biased paintings gets the opposite votes."""
    votes = [NEGATIVE] * 15 + [POSITIVE] * 5
    rows = [[each.art_style, each.name, key, "", 5] for each, own in zip(gallery, votes, strict=False) for key in own]
    return Source.objects.get(pk=import_rows(rows, language="zh")["source"])


def signs(study):
    return dict(study.anchors.values_list("painting__name", "sign"))


def test_pooled_votes_cancel_out_and_each_language_keeps_its_own_lean(opposed):
    pooled, chinese = current_figures(), current_figures("zh")
    assert (pooled["annotations"], pooled["biased_paintings"]) == (300, 0)
    assert {tag: each["biased_paintings"] for tag, each in pooled["languages"].items()} == {"en": 20, "zh": 20}
    assert (chinese.keys(), chinese["annotations"], chinese["negative"]) == (pooled.keys(), 100, 0.75)
    assert current_figures("fr")["annotations"] == 0


def test_a_study_goes_by_its_own_languages_or_those_that_it_names(opposed, make_study):
    english = signs(make_study())
    assert (len(english), english["p0"]) == (20, 1)
    assert signs(make_study(languages=["zh"])) == {name: -sign for name, sign in english.items()}
    assert signs(make_study(languages=["fr"], votes_from=["EN"])) == english
    for fields in ({"votes_from": ["all"]}, {"languages": ["en", "zh"]}, {"languages": ["fr"]}):
        with pytest.raises(InputError, match="nothing to contrast"):
            make_study(**fields)
    with pytest.raises(InputError, match=r"no votes in ko.*en, zh"):
        make_study(votes_from=["ko"])


def test_a_language_with_a_stray_vote_uses_all_and_says_so(gallery, make_study):
    import_rows([["Baroque", "p0", "awe", "C'est beau", 1]], language="fr")
    study = make_study(languages=["fr"])
    assert (len(signs(study)), "votes of all languages" in votes_note(study)) == (20, True)


def test_a_studys_balance_moves_with_its_own_answers_and_no_other_cultures(opposed, make_study, person):
    english, french = make_study(), make_study(languages=["fr"], votes_from=["zh"])
    refresh_statistics()

    def biases():
        return [Report.objects.get(name=study_report(study.pk)).data["bias"] for study in (english, french)]

    before, someone = biases(), person()
    assert before == pytest.approx([current_figures(tag)["neighbourhood_bias"] for tag in ("en", "zh")])
    someone.join(french.link)
    alike = french.anchors.filter(sign=french.assignments.get().anchor.sign)
    someone.answer(
        choice=next(pk for pk in someone.page.candidates if alike.filter(painting=pk)),
        utterance="Le ciel sombre me rend vraiment très triste",
    )
    follow_answers()
    followed, languages = biases(), Report.objects.get(name="dataset").data["languages"]
    assert (followed[0] == before[0], followed[1] == before[1]) == (True, False)
    refresh_statistics()
    assert (biases(), current_figures()["languages"]) == (pytest.approx(followed), languages)


def test_only_the_votes_that_a_study_shows_are_held_back_from_an_undo(opposed, make_study):
    make_study()
    with pytest.raises(InputError, match="Close the study first"):
        undo_annotations(Source.objects.earliest("pk"))
    assert undo_annotations(opposed) == 100


def test_an_answer_in_another_language_is_kept_out_of_the_english_files(gallery, make_study, person, tmp_path):
    texts = {
        "pl": "Ciemne niebo nad pustym polem sprawia, że czuję smutek",
        "ko": "어두운 하늘과 텅 빈 들판이 나를 슬프게 만든다",
        "ar": "السماء المظلمة فوق الحقل تجعلني أشعر بالحزن",
        "en": "The dark sky over the empty field makes me sad",
    }
    someone = person()
    someone.join(make_study().link)
    for text in texts.values():
        someone.answer(utterance=text)
    export(tmp_path, Options(), only="artemis")
    for language, text in texts.items():
        folder = tmp_path if language == "en" else tmp_path / "languages" / language
        assert [row["utterance"] for row in read_csv(folder / "Contrastive.csv")] == [text]
    assert [answer.annotation_set.get().utterance for answer in unscored()] == [texts["en"]]
    assert_consistent()


def test_the_furthest_apart_come_first_and_few_votes_count_for_less(opposed, gallery, admin, run_jobs):
    import_rows([[gallery[0].art_style, "p0", "fear", f"more {n}", 5] for n in range(9)], language="zh")
    import_rows([[gallery[30].art_style, "p30", "fear", f"few {n}", 5] for n in range(2)], language="zh")
    found = differences("en", "zh")
    assert (found["shared_paintings"], found["opposite_paintings"]) == (20, 20)
    assert (found["paintings"][0]["painting"], found["paintings"][0]["scores"]) == ("Baroque/p0", [1, -1])
    run_jobs()
    assert admin.get("/console/differences/").context["found"] == found
    assert "nothing to compare" in admin.get("/console/differences/?first=zh&second=zh").text
    assert admin.get("/console/?language=zh").context["figures"]["annotations"] == 110  # one text filled in a vote


def test_a_region_with_no_votes_goes_by_its_language_and_not_by_all(opposed, make_study):
    assert make_study(languages=["zh-CN"]).vote_languages == ["zh"]
    with pytest.raises(InputError, match="try the votes from en alone") as refused:
        make_study(languages=["fr"])
    assert "--votes-from en" in refused.value.by_command


def test_the_file_of_a_study_that_gained_a_language_makes_the_same_anchors(opposed, make_study):
    change_settings(study := make_study(), {"languages": ["en", "zh"]})
    assert signs(create_from_settings("again", settings_of(study, private=False))) == signs(study)


@pytest.mark.parametrize(
    ("page", "text"),
    [("az-arab", "بو شکیل منه اوشاقلیغیمی خاطیرلادیر"), ("sco", "The mirk lift ower the loch maks me feart")],
)
def test_a_page_in_a_script_or_dialect_that_the_detector_lacks_keeps_its_answers(page, text):
    assert language_of(text, page) == page
