from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.db.models import Case, TextField, Value, When
from django.db.models.functions import Cast, Concat
from django.urls import reverse
from PIL import Image

from benchmarks.teach_rare import run
from collector.balance.statistics import current_figures
from collector.core import jobs
from collector.core.errors import InputError
from collector.models import Embedding, Job, Lesson, Painting, Source, Tag, Tagging
from collector.pictures import tags
from collector.pictures.hiding import set_hidden
from collector.research.teaching import categories, lessons, predictions
from collector.research.teaching.classifier import teach
from tests.support import importing


def clusters(seed, shares, distance=4):
    """As with CLIP, the rest is not one blob, and the differences within it are larger than that to the category."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(len(shares), 2000, p=shares)
    vectors = 1 + rng.normal(0, 1, (2000, 64)) + rng.normal(0, 0.7, (30, 64))[rng.integers(0, 30, 2000)]
    vectors[np.arange(2000), kinds] += distance
    return vectors.astype(np.float32), kinds


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_category_is_learnt_from_as_many_examples_as_the_rest(seed):
    vectors, kinds = clusters(seed, [0.96, 0.04])
    figures = run(vectors, kinds == 1, seed)
    assert figures["F1"] > 0.7
    assert 0.5 < figures["tagged"] / kinds.sum() < 2


def test_a_category_that_is_hard_to_see_is_said_to_miss_about_as_many_as_it_does():
    vectors, kinds = clusters(0, [0.9, 0.1], distance=1.5)
    runs = [run(vectors, kinds == 1, seed) for seed in range(3)]
    said, missed = (np.mean([each[key] for each in runs]) for key in ("may miss", "missed"))
    assert 20 < missed / 3 < said < 3 * missed


def test_common_categories_keep_their_sizes_and_examples_their_labels():
    vectors, kinds = clusters(0, [0.25] * 4)
    given = np.concatenate([(kinds[:1] + 1) % 4, kinds[1:80]])
    taught = teach(vectors, np.arange(80), given)
    assert (taught.categories[:80] == given).all()
    assert np.bincount(taught.categories) == pytest.approx(np.bincount(kinds), rel=0.25)
    assert taught.confidences[taught.categories != kinds].mean() < taught.confidences[80:].mean()
    assert taught.wrong.sum() == pytest.approx(taught.missed.sum())


@pytest.mark.parametrize(
    ("own", "others", "share"), [(20, 5, 0.1), (10, 50, 0.1), (20, 5, 0.5), (5, 20, 0.5), (10, 50, 0.5)]
)
def test_how_many_examples_each_side_has_does_not_decide_how_many_are_tagged(own, others, share):
    vectors, kinds = clusters(1, [1 - share, share])
    examples = np.concatenate([np.flatnonzero(kinds)[:own], np.flatnonzero(kinds == 0)[:others]])
    assert 0.5 < teach(vectors, examples, kinds[examples]).categories.sum() / kinds.sum() < 2


@pytest.mark.parametrize(
    ("frequent", "tags", "sentence"),
    [
        ([["other", 30, 4], ["nude", 12, 96]], [], "96 of 100 paintings to be “nude”; roughly 7 of those may be wrong"),
        (
            [["other", 30, 1], ["nude", 12, 96], ["a", 1, 3]],
            ["nude"],
            "“nude”; roughly 7 of those may be wrong, and it may miss roughly 9",
        ),
        (
            [["other", 30, 1], ["nude", 12, 96], ["a", 10, 3]],
            [],
            "into 3 categories; roughly 8 may be in the wrong one",
        ),
    ],
)
def test_the_sentence_is_about_the_category_that_matters(frequent, tags, sentence):
    outcome = {"frequent": frequent, "examples": 42, "wrong": {"nude": 7, "other": 1}, "missed": {"nude": 9}}
    assert sentence in predictions.conclusion(Lesson(outcome=outcome), tags)


def test_a_collection_that_is_labelled_whole_has_nothing_wrong_or_missed():
    taught = teach(np.ones((3, 8), np.float32), np.arange(3), np.array([0, 1, 1]))
    assert (taught.categories.tolist(), *taught.wrong, *taught.missed) == ([0, 1, 1], 0, 0, 0, 0)


@pytest.fixture
def lesson(gallery, admin, run_jobs, monkeypatch):
    """The gallery's two styles look different, and three of each have been labelled."""
    monkeypatch.setattr(lessons, "warm_up", lambda lesson: None)
    categories._collection.cache_clear()
    for number, embedding in enumerate(Embedding.objects.order_by("pk")):
        embedding.vector = (np.frombuffer(embedding.vector, "<f4") + np.eye(512, dtype="<f4")[number % 2]).tobytes()
        embedding.save()
    made = Lesson.objects.create(name="Styles")

    def act(action, **fields):
        origin = {"Referer": reverse("admin:lesson", args=[made.pk])}
        response = admin.post(reverse("admin:lesson-act", args=[made.pk]), {"action": action} | fields, headers=origin)
        made.errors = run_jobs()
        return admin.get(response.url)

    made.act = act
    act("save", painting=[each.pk for each in gallery[0:6:2]], for_all="Nude")
    act("save", **{f"text-{each.pk}": "other" for each in gallery[1:6:2]})
    return made


def tagged():
    return {
        int(name[1:])
        for name in Painting.objects.filter(pk__in=tags.tagged(Tag.objects.get().pk)).values_list("name", flat=True)
    }


def test_training_labels_the_rest_and_offers_the_least_certain(lesson):
    page = lesson.act("train")
    assert {(painting.art_style, guess) for painting, _, guess, _ in page.context["cards"]} == {
        ("Baroque", "nude"),
        ("Cubism", "other"),
    }
    assert page.context["outcome"]["frequent"] == [["nude", 3, 20], ["other", 3, 20]]
    assert "It finds 20 of 40 paintings to be “nude”, but that can be far off until each kind has 10" in page.text
    sure = [confidence for *_, confidence in lesson.act("view:uncertain").context["cards"]]
    assert sure == sorted(sure)
    assert {guess for _, _, guess, _ in lesson.act("word:nude").context["cards"]} == {"nude"}


def test_one_category_is_not_enough(lesson):
    lesson.examples.filter(text="other").delete()
    assert "at least two different" in lesson.act("train").text


def test_with_no_speaker_text_mode_retrieves_and_says_so(lesson):
    Lesson.objects.update(mode="text")
    page = lesson.act("train")
    assert "No network speaker has been trained yet" in page.text
    assert {(painting.art_style, guess) for painting, _, guess, _ in page.context["cards"]} == {
        ("Baroque", "nude"),
        ("Cubism", "other"),
    }


def test_a_tag_can_be_corrected_hides_paintings_chooses_anchors_and_splits_the_charts(
    lesson, gallery, admin, make_study
):
    def hidden():
        return {int(name[1:]) for name in Painting.objects.filter(hidden=True).values_list("name", flat=True)}

    def change(action, *numbers):
        admin.post(
            reverse("admin:tag"),
            {"tag": Tag.objects.get().pk, "action": action, "painting": [gallery[n].pk for n in numbers]},
        )

    lesson.act("train")
    lesson.act("tag:nude")
    assert tagged() == set(range(0, 40, 2))
    assert make_study(tag=Tag.objects.get()).anchors.count() == 10
    assert [(each["name"], each["now"]["biased_paintings"]) for each in current_figures()["tags"]] == [("nude", 10)]

    set_hidden([gallery[8].pk], hidden=True)
    change("hide")
    change("remove", 10)
    change("add", 11)
    lesson.act("hiding-tag:nude", version=lesson.act("train").context["version"])
    assert hidden() == tagged() == set(range(0, 40, 2)) ^ {10, 11}
    change("show")
    assert hidden() == {8}
    assert not Job.objects.filter(state="failed").exists()


@pytest.fixture
def arrival(lesson, gallery):
    """Paintings 20 (a nude) and 21 arrive after the tag was made, and have been embedded but not judged."""
    late = list(Embedding.objects.filter(pk__in=[gallery[20].pk, gallery[21].pk]))
    Embedding.objects.filter(pk__in=[each.pk for each in late]).delete()
    lesson.act("train")
    categories.publish_tag(lesson_id=lesson.pk, category="nude")
    tags.set_hides(Tag.objects.get(), hides=True)
    assert tags.await_tags()
    Embedding.objects.bulk_create(late)
    return lambda: list(Painting.objects.filter(pk__in=[each.pk for each in late], hidden=False))


def test_nothing_shows_a_new_painting_before_a_hiding_tag_has_judged_it(arrival, lesson, gallery):
    tags.correct(Tag.objects.get(), [gallery[0].pk], present=True)
    categories.train_categories(lesson_id=lesson.pk)
    set_hidden([each.pk for each in gallery], hidden=False)
    assert arrival() == []

    categories.tag_new_paintings()
    set_hidden([each.pk for each in gallery], hidden=False)
    assert tagged() == set(range(0, 40, 2))
    assert list(Painting.objects.filter(hidden=True).order_by("pk")) == gallery[::2]


def test_a_tagging_job_that_an_upgrade_interrupts_still_finds_its_paintings(arrival, gallery):
    migration = import_module("collector.migrations.0003_awaits_tags")
    Painting.objects.update(awaits_tags=False)
    jobs.request(jobs.Kind.TAG_NEW_PAINTINGS)
    migration.mark_paintings_of_an_unfinished_job(apps, None)
    assert list(Painting.objects.filter(awaits_tags=True).order_by("pk")) == gallery[20:22]


def test_a_replaced_picture_is_judged_again(arrival, gallery):
    categories.tag_new_paintings()
    nude, other = (Embedding.objects.get(pk=gallery[number].pk) for number in (20, 21))
    nude.vector, other.vector = other.vector, nude.vector
    Embedding.objects.filter(pk__in=[nude.pk, other.pk]).delete()
    tags.await_tags()
    Embedding.objects.bulk_create([nude, other])
    Source.objects.create(name="replacements", of_pictures=True, state="published")
    categories.tag_new_paintings()
    assert arrival() == [gallery[20]]


def test_a_lesson_that_cannot_train_holds_new_paintings_back_only_while_its_tag_hides(arrival, lesson):
    lesson.examples.all().delete()
    with pytest.raises(InputError, match="stay hidden until the lesson"):
        categories.tag_new_paintings()
    assert arrival() == []
    tags.set_hides(Tag.objects.get(), hides=False)
    categories.tag_new_paintings()
    assert (len(arrival()), Painting.objects.filter(awaits_tags=True).count()) == (2, 0)


def test_deleting_a_tag_shows_what_it_hid_unless_a_study_uses_it(lesson, admin, make_study):
    lesson.act("train")
    lesson.act("tag:nude")
    study, deletion = make_study(tag=Tag.objects.get(), draft=True), {"tag": Tag.objects.get().pk, "action": "delete"}
    tags.set_hides(Tag.objects.get(), hides=True)
    assert "chooses its anchors by this tag" in admin.post(reverse("admin:tag"), deletion, follow=True).text
    study.delete()
    admin.post(reverse("admin:tag"), deletion)
    assert (Tag.objects.count(), Painting.objects.filter(hidden=True).count()) == (0, 0)


def test_updating_a_tag_uses_the_label_just_typed_and_says_what_it_did(lesson, gallery):
    assert "The tag nude is now on 20 of the paintings." in lesson.act("tag:nude").text
    tags.correct(Tag.objects.get(), [gallery[0].pk], present=False)
    page = lesson.act("tag:nude", **{f"text-{gallery[9].pk}": "nude"})
    assert (9 in tagged(), 0 in tagged()) == (True, False)
    assert "overrule the lesson for 1." in page.text


def test_a_tag_that_cannot_be_made_reports_no_success(lesson, tab, run_jobs):
    lesson.act("train")
    older, other = tab("lesson", lesson.pk), Lesson.objects.create(name="Theirs")
    older.press("Make it a tag")
    Tag.objects.create(name="nude", lesson=other)  # before the job runs
    assert run_jobs() == ["The lesson Theirs already has a tag called nude. Give this category another name."]
    page = tab("lesson", lesson.pk).press("Make it a tag")
    assert (len(page.said("error")), page.said("info"), page.said("success"), "is now on" in page.text) == (
        1,
        [],
        [],
        False,
    )
    assert (Tag.objects.get().lesson, tagged()) == (other, set())


def test_a_lesson_stays_while_its_tag_hides_paintings(arrival, lesson, tab):
    assert (
        "needs this lesson to judge new ones" in tab("lesson", lesson.pk).press("Delete this lesson").said("error")[0]
    )
    assert arrival() == []
    tab("lessons").press("Show them")
    page = tab("lesson", lesson.pk).press("Delete this lesson")
    assert page.said("warning") == ["Its tags stay, but paintings imported from now on will not get them: nude."]
    assert "will not hide paintings that are imported later" in page.press("Hide them").said("warning")[0]


def test_renaming_the_category_of_a_hiding_tag_holds_new_paintings_until_it_is_mended(arrival, lesson, tab, gallery):
    lesson.examples.filter(text="nude").update(text="nudes")
    with pytest.raises(InputError, match="Label some paintings as “nude”"):
        categories.tag_new_paintings()
    assert arrival() == []
    assert "lacks examples; new paintings stay hidden" in tab("lessons").text
    assert "Until then, new paintings stay hidden" in tab("lesson", lesson.pk).text
    lesson.examples.filter(text="nudes").update(text="nude")
    assert "The tag hides 20" in lesson.act("train").text
    assert arrival() == [gallery[21]]


def test_a_study_limited_to_a_tag_stops_asking_about_a_painting_that_loses_it(lesson, gallery, make_study, tab, person):
    def asked_about(study):
        return set(study.anchors.filter(hidden=False).values_list("painting", flat=True))

    lesson.act("tag:nude")
    tag, unlimited = Tag.objects.get(), make_study()
    study = make_study(tag=tag, slug="nudes")
    kept, *lost = sorted(asked_about(study))
    page = tab("paintings").press("Take it off them", painting=lost)
    assert "The study nudes has stopped asking about 9 of its 10 anchors" in page.said("info")[0]
    set_hidden([kept, *lost], hidden=True)
    set_hidden([kept, *lost], hidden=False)
    assert (asked_about(study), len(asked_about(unlimited))) == ({kept}, 20)
    someone = person()
    someone.join(study.link)
    someone.work()
    assert list(study.assignments.values_list("anchor__painting", flat=True)) == [kept]

    without = tab("paintings", query=f"?without={tag.pk}").response.context["rows"]
    assert set(without) == {each.pk for each in gallery[1::2]} | set(lost)
    set_hidden(lost[:1], hidden=True)
    page = tab("paintings").press("Give them this tag", painting=[*lost, gallery[1].pk])
    assert (asked_about(study), "gains none" in page.said("info")[0]) == ({kept, *lost[1:]}, True)
    assert "nudes is limited to this tag" in tab("lessons").press("Hide them").said("warning")[0]


@pytest.fixture
def hiding(lesson):
    lesson.act("tag:nude")
    tags.set_hides(Tag.objects.get(), hides=True)


@pytest.mark.parametrize("hides", [True, False])
def test_staffs_hiding_outlasts_a_tag_that_changes_at_the_same_moment(lesson, gallery, make_study, monkeypatch, hides):
    lesson.act("tag:nude")
    study, tag = make_study(), Tag.objects.get()
    tags.set_hides(tag, hides=not hides)
    theirs = study.anchors.filter(painting__in=tags.tagged(tag.pk)).first().painting_id

    def after_staff(ids, **how):
        if ids:
            set_hidden([theirs], hidden=True)
        set_hidden(ids, **how)

    with monkeypatch.context() as patch:
        patch.setattr(tags, "set_hidden", after_staff)
        tags.set_hides(tag, hides=hides)
    tags.set_hides(tag, hides=False)
    assert list(Painting.objects.filter(hidden=True).values_list("pk", flat=True)) == [theirs]
    assert list(study.anchors.filter(hidden=True).values_list("painting", flat=True)) == [theirs]


def test_pictures_are_hidden_as_they_are_stored_and_lose_the_clearance_of_those_they_replace(hiding, tmp_path):
    def store(seed):
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (8, 8, 3), np.uint8)).resize((99, 99)).save(path)
        importing.store(tmp_path / "new")
        return Painting.objects.get(name="late")

    (path := tmp_path / "new" / "Baroque" / "late.png").parent.mkdir(parents=True)
    late = store(0)
    assert late.hidden
    tags.correct(Tag.objects.get(), [late.pk], present=False)
    assert not Tagging.objects.filter(painting=store(1)).exists()


def test_a_hiding_tag_is_updated_only_from_a_page_that_shows_it_and_its_examples_as_they_are(lesson, tab, run_jobs):
    lesson.act("tag:nude")
    before_hiding = tab("lesson", lesson.pk)
    tags.set_hides(Tag.objects.get(), hides=True)
    before_relabelling = tab("lesson", lesson.pk)
    assert "It was not updated" in before_hiding.press("Update its tag").said("error")[0]
    lesson.examples.update(text=Case(When(text="nude", then=Value("other")), default=Value("nude")))
    refused = before_relabelling.press("Update its tag")
    assert ("It was not updated" in refused.said("error")[0], run_jobs()) == (True, [])
    assert tagged() == set(range(0, 40, 2))
    refused.press("Update its tag")
    run_jobs()
    assert "that participants can see again: 20." in tab("lesson", lesson.pk).text


def test_a_lesson_shows_the_hiding_tag_that_it_would_take_over(hiding, lesson):
    Tag.objects.update(lesson=None)
    page = lesson.act("tag:nude")
    assert ("It was not updated" in page.text, "The tag hides 20" in page.text) == (True, True)
    assert Tag.objects.get().lesson is None


def test_deleting_the_tag_that_holds_new_paintings_back_has_the_others_judge_them(arrival, lesson, gallery, run_jobs):
    stuck = Tag.objects.create(name="gore", lesson=lesson, hides=True)
    with pytest.raises(InputError, match="Label some paintings as “gore”"):
        categories.tag_new_paintings()
    Job.objects.all().delete()
    tags.delete(stuck)
    assert (run_jobs(), arrival()) == ([], [gallery[21]])


def test_texts_that_all_differ_get_no_score(lesson):
    Lesson.objects.update(mode="text")
    assert "It gives your exact text for 100%" in lesson.act("train").text
    lesson.examples.update(text=Concat("text", Cast("pk", TextField()), output_field=TextField()))
    assert "no score can be given" in lesson.act("train").text


def test_a_search_says_which_job_it_waits_for(lesson, tab):
    Job.objects.create(kind=jobs.Kind.TRAIN_SPEAKER, lane="heavy", state="running")
    jobs.request(jobs.Kind.TEACH_SEARCH, lesson_id=lesson.pk, query="a ship")
    assert "has ended: train speaker" in tab("lesson", lesson.pk).text
