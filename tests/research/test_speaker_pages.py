"""Speakers from the console and the command."""

import io
import json

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from PIL import Image

from collector.core import jobs
from collector.core.errors import InputError
from collector.models import Comparison, Evaluation, Job, Lesson, Release, Speaker
from collector.releases.retraction import retract
from collector.research import detector, features
from collector.research.speakers import definitions, training, verdicts
from collector.research.teaching import lessons, predictions
from collector.research.teaching.texts import train_texts


def command(*arguments):
    output = io.StringIO()
    call_command("speaker", *arguments, stdout=output)
    return output.getvalue()


def trained(name, **settings):
    return training.train(definitions.define_speaker(name, release=Release.objects.get(), **settings).pk)


def test_a_speaker_is_scored_beside_three_baselines_and_a_borrowed_caption_is_called_so(captioned, tab):
    command("train", "mine", "--model", "nn")
    found = json.loads(command("evaluate", "mine", "--set", "test_ref", "--json"))
    own = verdicts.headline(found["scores"][0]["metrics"])["value"]
    scores = {name: verdicts.headline(each["metrics"])["value"] for name, each in found["baselines"].items()}
    assert max(scores["fixed_sentence"], scores["shuffled_pictures"]) < 0.5 * own < scores["human"]
    assert found["conclusion"].startswith("It describes the picture: by CIDEr, it beats the best fixed sentence and")
    assert "\t[borrowed] " in command("caption", "mine", "Baroque/p0")
    page = tab("speaker", Speaker.objects.get().pk).text
    assert (found["conclusion"] in page, "borrowed" in page, "generated" in page) == (True, True, False)

    assert found["fixed_sentences"]["any"] in page
    assert "retracted" not in command("list")
    retract(Release.objects.get(), "A mistake")
    assert command("list").endswith(", release retracted\n")
    assert found["fixed_sentences"]["any"] not in tab("speaker", Speaker.objects.get().pk).text


def scored(paintings=100, fixed=(0.1, 0.2), shuffled=(0.1, 0.2)):
    def lead(ends):
        return {"paintings": paintings, "speaker_lead": cider(*ends)}

    baselines = {"fixed_sentence": lead(fixed), "shuffled_pictures": lead(shuffled), "human": None}
    return Evaluation(scores=[{"paintings": paintings}], baselines=baselines)


def cider(low, high):
    return [{"metric": "CIDEr", "value": (low + high) / 2, "low": low, "high": high}]


@pytest.mark.parametrize(
    ("evaluation", "difference", "of_speaker", "of_comparison"),
    [
        (scored(), (0.01, 0.05), "It describes", "Yes"),
        (scored(), (-0.05, -0.01), "It describes", "No"),
        (scored(), (-0.01, 0.05), "It describes", "could be chance"),
        (scored(fixed=(-0.01, 0.02)), (0.01, 0.05), "cannot be told from the best fixed", "neither speaker beats"),
        (scored(shuffled=(-0.2, -0.1)), (0.01, 0.05), "not been shown", "neither speaker beats"),
        (scored(paintings=8), (0.01, 0.05), "too little data", "8 test paintings"),
        (Evaluation(test_set="old_full"), (0.01, 0.05), "may have memorised", "compare on a test set"),
        (Evaluation(), (0.01, 0.05), "score the speaker again", "run it again"),
    ],
)
def test_a_verdict_claims_no_more_than_the_intervals_show(evaluation, difference, of_speaker, of_comparison):
    assert of_speaker in verdicts.of_speaker(evaluation)
    assert of_comparison in verdicts.of_comparison(Comparison(differences=cider(*difference)), [evaluation] * 2)


def test_an_empty_set_is_refused_before_anything_is_trained(captioned, tab):
    page = tab("speakers")
    assert '<th>test_new</th><td>Contrastive test rows</td><td class="n">empty' in page.text
    assert "the set combined of release 1 is empty" in page.press("Compare").said("error")[0]
    assert (
        "the set test_new of release 1 is empty" in page.press("Train and score", test_set="test_new").said("error")[0]
    )
    with pytest.raises(InputError, match="has 0 whose picture is here, in the language es"):
        trained("spanish", language="es")
    assert (Speaker.objects.count(), Job.objects.filter(kind__endswith="speaker").count()) == (0, 0)
    assert json.loads(command("sets", "--json"))["sets"]["old_full"]["rows"] == 144


@pytest.mark.slow
def test_a_lesson_keeps_its_speaker_and_its_predictions_until_a_person_says_otherwise(
    captioned, tab, run_jobs, monkeypatch
):
    def predicted():
        lesson.refresh_from_db()
        return [(pk, lesson.outcome["texts"][text], sure) for pk, text, sure in predictions.unpack(lesson).tolist()]

    monkeypatch.setattr(lessons, "FIRST_REACH", 10)
    monkeypatch.setattr(lessons, "MORE_REACH", 15)
    first, lesson = trained("first", architecture="sat", epochs=1), Lesson.objects.create(name="L", mode="text")
    texts = ["a boat with a sail", "a lot of petals"]
    lessons.set_examples(lesson, {captioned[n].pk: texts[n % 4] for n in (0, 1, 4, 5)}, {})
    tab("lesson", lesson.pk).press("Train")
    assert run_jobs() == []
    earlier = predicted()
    assert {word for word, *_ in lesson.outcome["frequent"]} == {"boat", "sail", "lot", "petals"}

    second = trained("second", architecture="sat", epochs=1, seed=1)
    lessons.set_examples(lesson, {captioned[2].pk: "zeppelin", captioned[6].pk: "zeppelin"}, {})
    older = tab("lesson", lesson.pk)
    older.press("Generate for 2,000 more")
    assert run_jobs() == []
    assert (len(earlier), predicted()[:10], len(predicted()), lesson.speaker) == (10, earlier, 25, first)
    assert "zeppelin" not in lesson.outcome["texts"]
    assert older.value("speaker") == str(first.pk)

    tab("lesson", lesson.pk).press("Your examples", speaker=second.pk).press("Train")
    assert (run_jobs(), len(predicted()), lesson.speaker) == ([], 10, second)
    older, speaker_page = tab("lesson", lesson.pk), tab("speaker", second.pk)
    assert tab("speaker", second.pk).press("Delete this speaker").said("success") == ["second is deleted."]
    assert (len(predicted()), default_storage.exists(second.weights)) == (10, False)
    for page, button in ((older, "Generate for 2,000 more"), (older, "Train"), (speaker_page, "Score it")):
        assert "been deleted" in page.press(button).said("error")[0]


@pytest.mark.slow
def test_text_that_gives_way_to_a_search_is_finished_afterwards(captioned):
    trained("mine", architecture="sat", epochs=1)
    lesson = Lesson.objects.create(name="L", mode="text", reach=30)
    lessons.set_examples(lesson, {captioned[0].pk: "a boat", captioned[1].pk: "petals"}, {})
    jobs.request(jobs.Kind.TEACH_SEARCH, lesson_id=lesson.pk, query="a ship")
    train_texts(lesson_id=lesson.pk)
    assert len(predictions.unpack(Lesson.objects.get())) == 24
    train_texts(**Job.objects.get(kind=jobs.Kind.TEACH_TEXTS).arguments)
    assert len(predictions.unpack(Lesson.objects.get())) == 30


@pytest.mark.slow
def test_deleting_a_speaker_stops_its_training_and_leaves_no_file(captioned):
    speaker = definitions.define_speaker("gone", release=Release.objects.get(), architecture="sat")

    def progress(step, done, total):
        if step.startswith("Training") and done == 7:
            assert command("delete", "gone") == "Deleted gone.\n"

    with pytest.raises(InputError, match="deleted while it was training"):
        training.train(speaker.pk, progress=progress)
    assert (command("list"), default_storage.listdir("checkpoints")) == ("There are no speakers.\n", ([], []))


@pytest.mark.slow
def test_a_speaker_on_objects_reads_the_detectors_features_and_not_the_grid(captioned):
    for number, painting in enumerate(captioned):
        features.store(detector.MODEL, painting.digest, np.tile(np.eye(600, dtype=np.float16)[number % 4], (16, 1)))
    command("train", "mine", "--features", "objects", "--epochs", 8)
    assert Speaker.objects.get().shape["features"] == 600
    assert command("caption", "mine", "Cubism/p1").endswith(" vase of red flowers\n")
    assert lessons.usable_speakers() == []
    with pytest.raises(InputError, match="cannot use detected objects"):
        trained("other", architecture="nn", features="objects")


def test_the_detector_finds_what_a_photograph_shows(real_data):
    from collector.research.things import things

    photos = map(json.loads, (real_data / "coco/images.jsonl").read_text().splitlines())
    photo = next(each for each in photos if list(each["objects"]) == ["giraffe"])
    model = detector.Detector("cpu")
    [found] = model.objects([Image.open(real_data / "coco" / photo["file"])])
    assert found.shape == (16, 512)
    queries = model.queries / model.queries.norm(dim=1, keepdim=True)
    assert "giraffe" in [things()[best] for best in (found[:3] @ queries.numpy().T).argmax(1)]
