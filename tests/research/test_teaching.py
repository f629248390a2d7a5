import numpy as np
import pytest
from django.urls import reverse

from collector.balance.statistics import current_figures
from collector.catalog import tags
from collector.catalog.hiding import set_hidden
from collector.models import Embedding, Job, Lesson, Painting, Tag
from collector.progress import silent
from collector.research.teaching import categories, lessons
from collector.research.teaching.classifier import teach
from collector.similarity import ingest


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


def test_a_hiding_tag_covers_later_paintings_and_nothing_else_shows_them(lesson, gallery):
    late = Embedding.objects.get(pk=gallery[20].pk)
    Embedding.objects.filter(pk=late.pk).delete()
    lesson.act("train")
    lessons.publish_tag(lesson_id=lesson.pk, category="nude")
    tags.set_hides(Tag.objects.get(), hides=True)
    assert 20 not in tagged()

    late.save(force_insert=True)
    categories.tag_new_paintings()
    set_hidden([each.pk for each in gallery], hidden=False)
    assert tagged() == set(range(0, 40, 2))
    assert list(Painting.objects.filter(hidden=True).order_by("pk")) == gallery[::2]


def test_new_paintings_reach_no_grid_before_a_hiding_tag_has_judged_them(lesson, gallery, run_jobs, monkeypatch):
    late = list(Embedding.objects.filter(pk__in=[gallery[20].pk, gallery[21].pk]))
    Embedding.objects.filter(pk__in=[each.pk for each in late]).delete()
    lesson.act("train")
    lessons.publish_tag(lesson_id=lesson.pk, category="nude")
    tags.set_hides(Tag.objects.get(), hides=True)
    for embedding in late:
        embedding.indexed = False
        embedding.save(force_insert=True)

    def late_and_shown():
        return list(Painting.objects.filter(pk__in=[each.pk for each in late], hidden=False))

    shown_when_indexed = []
    monkeypatch.setattr(ingest, "embed_all", lambda progress: 2)
    monkeypatch.setattr(ingest, "run_isolated", lambda *job: shown_when_indexed.append(late_and_shown()))
    ingest._catch_up(silent)
    assert shown_when_indexed == [[]]
    assert (run_jobs(), late_and_shown()) == ([], [gallery[21]])


def test_deleting_a_tag_shows_what_it_hid_unless_a_study_uses_it(lesson, admin, make_study):
    lesson.act("train")
    lesson.act("tag:nude")
    study, deletion = make_study(tag=Tag.objects.get(), draft=True), {"tag": Tag.objects.get().pk, "action": "delete"}
    tags.set_hides(Tag.objects.get(), hides=True)
    assert "chooses its anchors by this tag" in admin.post(reverse("admin:tag"), deletion, follow=True).text
    study.delete()
    admin.post(reverse("admin:tag"), deletion)
    assert (Tag.objects.count(), Painting.objects.filter(hidden=True).count()) == (0, 0)
