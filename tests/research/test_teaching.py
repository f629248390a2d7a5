from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.urls import reverse

from collector import jobs
from collector.balance.statistics import current_figures
from collector.catalog import tags
from collector.catalog.hiding import set_hidden
from collector.errors import InputError
from collector.models import Embedding, Job, Lesson, Painting, Source, Tag
from collector.research.teaching import categories, lessons
from collector.research.teaching.classifier import teach


def test_held_out_accuracy_is_honest_about_labels_that_mean_nothing():
    rng = np.random.default_rng(0)
    vectors, kinds = rng.normal(size=(400, 64)).astype(np.float32), np.arange(400) % 4
    examples = np.arange(60)
    assert (teach(vectors, examples, kinds[:60]).held_out == kinds[:60]).mean() < 0.4
    vectors[np.arange(400), kinds] += 4
    taught = teach(vectors, examples, kinds[:60])
    assert (taught.categories == kinds)[60:].mean() == pytest.approx((taught.held_out == kinds[:60]).mean(), abs=0.1)
    assert taught.confidences[taught.categories != kinds].mean() < taught.confidences[60:].mean()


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
        response = admin.post(reverse("admin:lesson-act", args=[made.pk]), {"action": action} | fields)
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
    lesson.act("train")
    lesson.act("tag:nude")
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
    lessons.publish_tag(lesson_id=lesson.pk, category="nude")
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
