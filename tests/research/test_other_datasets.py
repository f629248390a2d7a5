"""The research tools with other labels than ArtEmis's, with images, and with answers in several languages."""

import json
import re

import numpy as np
import polars as pl
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from collector.core import results
from collector.core.errors import InputError
from collector.labels.configuring import configure
from collector.labels.dataset_file import current_settings
from collector.labels.label_set import LabelSet
from collector.labels.presets import PRESETS
from collector.labels.setup import current_labels
from collector.models import Label, Lesson, Release, Speaker
from collector.releases.freezing import freeze
from collector.research.disagreement import analysis as disagreement
from collector.research.disagreement.classes import signs
from collector.research.explanations import english_explanations
from collector.research.reporting_bias import analysis as reporting_bias
from collector.research.semantics import analysis as semantics
from collector.research.speakers import definitions, training
from collector.research.speakers.corpus import load_set
from collector.research.teaching import lessons, predictions
from collector.research.teaching.texts import train_texts
from tests.research.test_speaker_pages import command, trained
from tests.support.gallery import import_rows, make_gallery

HEADER = ["art_style", "painting", "emotion", "utterance", "language", "split"]
# The poles are mixed and none is neutral. The last two keys are also names that stored scores use.
TWENTY = [
    {"key": key, "pole": ("negative", "positive")[number % 2]}
    for number, key in enumerate([*(f"feeling {number}" for number in range(18)), "overall", "any"])
]
DATASETS = {"ekman": (PRESETS["ekman"], "happiness", "fear"), "twenty": (TWENTY, "any", "overall")}


@pytest.fixture(params=DATASETS)
def dataset(request, db):
    """Sets the labels and the subject `image`, and returns a positive label and a negative one."""
    entries, positive, negative = DATASETS[request.param]
    configure({"subject": "image", "labels": entries})
    return positive, negative


def art_words(text):
    return re.findall(r"(?i)\b(?:paint\w*|art|artwork\w*)\b", text)


def shown(page):
    """The text of the page's own part, with that of the attributes which people see or hear."""
    main = page.response.text.partition("<main")[2].partition("</main>")[0]
    spoken = re.findall(r'(?:aria-label|placeholder|data-confirm|data-link)="([^"]*)"', main)
    return " ".join([re.sub(r"<[^>]*>", " ", main), *spoken])


def table_of(name):
    return pl.read_csv(default_storage.open(results.latest(name).data["files"]["table"]).read())


class TreeClassifier:
    labels = ["joy", "grief"]

    def __init__(self, name, device):
        pass

    def score(self, texts, progress):
        return np.array([[0.9, 0.1] if "tree" in text else [0.2, 0.3] for text in texts])


def test_each_analysis_follows_the_labels_the_subject_and_the_language(dataset, tab, monkeypatch, capsys):
    positive, negative = dataset
    paintings = make_gallery(100, annotated=False)
    with pytest.raises(InputError, match="needs 50 images"):
        disagreement.analyse()
    with pytest.raises(InputError, match="needs 100 images"):
        reporting_bias.analyse()
    with_tree = {each.pk for each in paintings[:50]}
    import_rows(
        (
            [each.art_style, each.name, *answer, ""]
            for each in paintings
            for answer in [
                (positive, "a tall tree" if each.pk in with_tree else "so tall", "en"),
                (positive, "a grey tree" if each.pk in with_tree else "so grey", "en-GB"),
                (negative, "gloomy", "en"),
                (negative, "un tree", "fr"),
                (positive if each.pk in with_tree else negative, "", "en"),
            ]
        ),
        HEADER,
    )
    assert english_explanations().count() == 300

    found = disagreement.analyse()["first_impressions"]
    assert (found["annotations"], found["alpha_sign"]) == (500, pytest.approx(found["alpha_emotion"]))
    assert table_of("disagreement")["label"].to_list() == ["positive"] * 50 + ["negative"] * 50
    disagreement.analyse(labels="emotion")
    assert table_of("disagreement")["label"].to_list() == [positive] * 50 + [negative] * 50

    def evidence_for(ids, wanted, progress):
        return np.array([[1.0 if pk in with_tree else -5.0] for pk in ids])

    monkeypatch.setattr(reporting_bias, "evidence_for", evidence_for)
    found = reporting_bias.analyse()
    assert [found["explanations_by_group"][sign] for sign in ("positive", "negative")] == [200, 100]
    assert [found["words"][0]["mentions"][sign] for sign in ("positive", "negative")] == [100, 0]

    monkeypatch.setattr(semantics, "Classifier", TreeClassifier)
    assert semantics.analyse()["sets"]["first_impressions"]["explanations"] == 300

    for name in ("disagreement", "reporting-bias", "semantic-space"):
        page = tab("analysis", name)
        call_command("analyse", name)
        assert "Download the table" in page.text
        assert art_words(shown(page) + capsys.readouterr().out) == []


@pytest.mark.parametrize(
    ("poles", "names", "of_label"),
    [
        ([1, 1, -1, 0], ["positive", "negative", "key 3"], [0, 0, 1, 2]),
        ([0, -1, 1], ["positive", "negative", "key 0"], [2, 1, 0]),
        ([-1, 1, -1], ["positive", "negative"], [1, 0, 1]),
        ([0, -1, 0], ["negative", "neither"], [1, 0, 1]),
    ],
)
def test_only_poles_that_have_a_label_are_signs(poles, names, of_label):
    found = signs(LabelSet(Label(number, f"key {number}", pole, number) for number, pole in enumerate(poles)))
    assert (found.names.to_list(), found.of_label.tolist()) == (names, of_label)


def test_labels_of_one_sign_are_predicted_themselves(db):
    configure({"labels": [{"key": key, "pole": "neither"} for key in ("calm", "busy")]})
    paintings = make_gallery(50, annotated=False)
    import_rows([each.art_style, each.name, key, "", 3] for each in paintings for key in ("calm", "calm", "busy"))
    found = disagreement.analyse()
    assert (found["labels"], found["first_impressions"]["alpha_sign"]) == ("emotion", None)


def test_a_speaker_says_what_each_label_asks_for(dataset, pictured, tab):
    positive, negative = dataset
    import_rows(
        (
            [each.art_style, each.name, *answer, "test" if number < 24 else "train"]
            for number, each in enumerate(pictured)
            for answer in [
                (positive, "what a lovely day", "en"),
                (negative, "this is grim", "en-gb"),
                (negative, "", "en"),
            ]
        ),
        HEADER,
    )
    freeze()
    speaker = trained("mine", architecture="sat", with_emotion=True, epochs=6)
    assert (speaker.captions, speaker.shape["labels"]) == (96, len(current_labels()))
    assert command("caption", "mine", "Baroque/p0", "--emotion", positive).endswith("] what a lovely day\n")
    assert command("caption", "mine", "Baroque/p0", "--emotion", negative.upper()).endswith("] this is grim\n")
    with pytest.raises(CommandError, match=f"awe is not a label. There are: {current_labels()}"):
        command("caption", "mine", "Baroque/p0", "--emotion", "awe")
    with pytest.raises(CommandError, match="mine never saw the label"):
        command("caption", "mine", "Baroque/p0", "--emotion", current_labels().keys[1])

    found = json.loads(command("evaluate", "mine", "--set", "test_ref", "--json"))
    in_order = sorted(dataset, key=current_labels().keys.index)
    assert [each["group"] for each in found["scores"]] == ["overall", *in_order]

    lesson = Lesson.objects.create(name="L", mode="text", reach=4)
    lessons.set_examples(lesson, {pictured[0].pk: "a boat", pictured[1].pk: "petals"}, {})
    train_texts(lesson_id=lesson.pk)
    assert len(predictions.unpack(Lesson.objects.get())) == 4

    pages = [tab("speakers"), tab("speaker", speaker.pk), tab("lessons"), tab("lesson", lesson.pk)]
    assert art_words(" ".join([*map(shown, pages), command("sets"), found["conclusion"]])) == []


def add_nostalgia_and_rename_awe():
    entries = [
        entry | {"key": "wonder", "other_keys": ["awe"]} if entry["key"] == "awe" else entry
        for entry in current_settings()["labels"]
    ]
    configure({"labels": [{"key": "nostalgia", "pole": "neither"}, *entries]})


def forget_labels(speaker):
    """Leave the speaker as those were stored that could have only ArtEmis's labels."""
    speaker.refresh_from_db()
    speaker.shape = {name: value for name, value in speaker.shape.items() if not name.startswith("labels")}
    speaker.save()


def test_an_older_speaker_and_its_scores_outlast_a_new_label_and_a_new_key(captioned, tab):
    speaker = trained("old", architecture="sat", with_emotion=True, epochs=2)
    forget_labels(speaker)
    before = command("caption", "old", "Baroque/p0", "--emotion", "awe")
    scores = json.loads(command("evaluate", "old", "--set", "test_ref", "--json"))["scores"]

    add_nostalgia_and_rename_awe()
    assert {command("caption", "old", "Baroque/p0", "--emotion", key) for key in ("awe", "wonder")} == {before}
    with pytest.raises(CommandError, match=r"old never saw the label nostalgia\. It knows: amusement, wonder, "):
        command("caption", "old", "Baroque/p0", "--emotion", "nostalgia")
    page = shown(tab("speaker", speaker.pk))
    assert ("wonder (24)" in page, "awe" in page) == (True, False)
    assert set(load_set(Release.objects.get(), "old_full", "en")["emotion"]) == {1}
    again = json.loads(command("evaluate", "old", "--set", "test_ref", "--json"))["scores"]
    assert again == [scores[0], scores[1] | {"group": "wonder"}]


def test_training_resumes_after_a_label_has_been_added(captioned):
    speaker = definitions.define_speaker("slow", release=Release.objects.get(), architecture="sat", epochs=2)
    steps = []

    def interrupt(step, done, total):
        if step.startswith("Training") and done == 7:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        training.train(speaker.pk, progress=interrupt)
    forget_labels(speaker)
    add_nostalgia_and_rename_awe()
    training.train(speaker.pk, progress=lambda step, done, total: steps.append(done))
    assert (steps, Speaker.objects.get().shape["labels"]) == ([6, 7, 8, 9, 10], 9)


def test_a_users_own_words_are_not_reworded(pictured, tab, run_jobs):
    configure({"subject": "image"})
    lesson = Lesson.objects.create(name="L")
    lessons.set_examples(lesson, {pictured[0].pk: "a painting {0}", pictured[1].pk: "other"}, {})
    lessons.request_tag(lesson, "a painting {0}")
    assert run_jobs() == []
    assert re.search(r"The tag a painting \{0\} is now on \d+ of the images", tab("lesson", lesson.pk).text)
    assert tab("lessons").press("Hide them").said("success") == ["a painting {0} now hides its images."]
