from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from django.db import connection, transaction
from django.db.models import F
from django.urls import reverse

from collector.annotations.tallies import in_dataset
from collector.core.database import on_postgres
from collector.crowd.flags import screening
from collector.crowd.flags.registry import DETECTORS
from collector.crowd.flags.relevance import score_relevance, unscored
from collector.crowd.flags.screening import screen
from collector.models import Annotation, Assignment, Flag, Shingle
from tests.support.gallery import import_rows

SENTENCE = "The widow stares at an empty chair as if somebody might still come home from the sea"


@pytest.fixture
def worker(gallery, make_study, person):
    """Does a visit, taking `seconds` over each task; `fields(n, page)` says how it answers."""
    study = make_study(tasks_per_visit=8, per_anchor=10)

    def work(fields=lambda n, page: {}, seconds=60, link=study.link):
        someone = person()
        someone.join(link)
        for number in range(8):
            Assignment.objects.filter(status="leased").update(leased_at=F("leased_at") - timedelta(seconds=seconds))
            assert (
                someone.answer(**{"choice": someone.page.candidates[number]} | fields(number, someone.page)).status
                == 200
            )
        screen()
        return someone

    work.study = study
    return work


def kinds():
    return set(Flag.objects.values_list("kind", flat=True))


def test_ordinary_work_raises_no_flag_whatever_emotion_it_names(worker):
    worker()
    worker(lambda n, page: {"emotion": page.values("emotion")[3]})
    assert kinds() == set()
    assert not Assignment.objects.filter(screened=False).exists()


@pytest.mark.parametrize(
    ("behaviour", "kind", "evidence"),
    [
        ({"seconds": 1}, "speed", "a very fast person needs"),
        ({"fields": lambda n, page: {"choice": page.candidates[4]}}, "position", "position 5 in 8 of 8"),
        ({"fields": lambda n, page: {"choice": "none"}}, "no-image", "Found none in 8 of 8"),
        ({"fields": lambda n, page: {"pasted": "4"}}, "pasted", "About 100%"),
        (
            {
                "fields": lambda n, page: {
                    "utterance": f"I feel it in the {'sky sea hat dog sun red cup wig'.split()[n]} here"
                }
            },
            "template",
            "with 7 others of theirs",
        ),
    ],
)
def test_each_habit_is_flagged_with_its_evidence_and_only_sorts_the_queue(worker, behaviour, kind, evidence):
    worker(**behaviour)
    assert kinds() == {kind}
    assert evidence in Flag.objects.first().evidence
    assert set(Assignment.objects.values_list("suspicion", "dropped", "review")) == {(1, False, "unreviewed")}


def test_finding_none_where_others_do_too_is_not_flagged(worker):
    worker.study.anchors.update(stride=0)
    for _ in range(4):
        worker(lambda n, page: {"choice": "none"})
    assert not Flag.objects.filter(assignment__visit=Assignment.objects.last().visit).exists()


def test_a_near_copy_flags_the_later_writer_and_is_no_longer_quoted_once_the_first_withdraws(worker, admin):
    first = worker(lambda n, page: {"utterance": SENTENCE} if n == 0 else {})
    worker(lambda n, page: {"utterance": SENTENCE.replace("chair", "stool")} if n == 5 else {})
    flag, queue = Flag.objects.get(), reverse("admin:review", args=[worker.study.pk])
    assert (flag.kind, flag.assignment.position, SENTENCE in admin.get(queue).text) == ("copy", 6, True)
    first.send(first.open(f"{worker.study.link}withdraw/"))
    assert SENTENCE not in admin.get(queue).text
    assert in_dataset().filter(source=None).count() == 8


def test_one_short_sentence_in_common_is_chance_and_two_are_not(worker):
    short = ["The dark clouds make the whole town look sad", "Her tired eyes remind me of my grandmother"]
    worker(lambda n, page: {"utterance": short[n]} if n < 2 else {})
    worker(lambda n, page: {"utterance": short[n]} if n < 1 else {})
    assert kinds() == set()
    worker(lambda n, page: {"utterance": short[n]} if n < 2 else {})
    assert list(Flag.objects.values_list("kind", flat=True)) == ["copy"] * 2


def test_copying_an_imported_explanation_is_flagged(worker, gallery):
    import_rows([painting.art_style, painting.name, "fear", SENTENCE, 1] for painting in gallery)
    worker(lambda n, page: {"utterance": SENTENCE.upper()} if n == 0 else {})
    assert kinds() == {"copy"}


def test_doubtful_text_is_saved_and_flagged(gallery, make_study, person):
    someone = person()
    someone.join(make_study().link)
    for text in ("xkqpz wmvbt rjdkw plgfh nzxcq", "exquisite brushstrokes wouldn't suit 19th"):
        assert someone.answer(utterance=text).status == 200
    screen()
    assert [flag.assignment.annotation_set.get().utterance[:5] for flag in Flag.objects.filter(kind="gibberish")] == [
        "xkqpz"
    ]


def before_storing(monkeypatch, change):
    """Makes the change once, after a screening has read the answers."""
    store = screening._store

    def change_and_store(*arguments):
        monkeypatch.setattr(screening, "_store", store)
        change()
        store(*arguments)

    monkeypatch.setattr(screening, "_store", change_and_store)


@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_a_failed_attention_check_flags_its_visit_whenever_the_screening_runs(
    gallery, make_study, person, monkeypatch, when
):
    study, someone, attentive = make_study(checks=True, tasks_per_visit=9), person(), person()
    someone.join(study.link)
    while someone.page.is_task:
        someone.answer()
    fail = partial(someone.send, reply="red")
    if when == "during":
        before_storing(monkeypatch, fail)
    if when != "after":
        screen()
    if when != "during":
        fail()
    screen()
    flagged = Flag.objects.filter(kind="attention").values_list("assignment", flat=True)
    given = set(Assignment.objects.filter(status="answered").values_list("pk", flat=True))
    assert (set(flagged.all()), len(given)) == (given, 3)
    someone.answer(choice="none")
    attentive.join(study.link)
    attentive.work()
    screen()
    assert set(flagged.all()) == given | {Assignment.objects.get(status="no-image").pk}


def test_every_kind_of_flag_has_a_detector():
    assert set(DETECTORS) == set(Flag.Kind)


@pytest.fixture
def encoder(monkeypatch):
    """Stands in for CLIP, and gives each text a random vector."""
    rng = np.random.default_rng(0)
    fake = SimpleNamespace(texts=lambda texts: rng.normal(size=(len(texts), 512)))
    monkeypatch.setattr("collector.similarity.embedding.configured_encoder", lambda: fake)
    return fake


@pytest.fixture
def answers(gallery, make_study, person):
    """Five answers of one person, which have not been screened."""
    someone = person()
    someone.join(make_study(tasks_per_visit=5).link)
    for number in range(5):
        someone.answer(choice=someone.page.candidates[number])
    Assignment.objects.update(seconds=60)
    return Assignment.objects.filter(status="answered").order_by("pk")


def test_answers_without_an_explanation_get_no_score_no_shingles_and_no_flag(answers, encoder):
    Annotation.objects.filter(source=None).update(utterance="")
    answers.update(text_hash=None, pasted=4)
    assert not unscored().exists()
    assert (score_relevance(), screen(), screen()) == (0, 5, 0)
    assert set(answers.values_list("relevance", "resembles")) == {(None, None)}
    assert (Shingle.objects.count(), kinds()) == (0, set())


def test_a_relevance_score_that_comes_during_a_screening_is_judged_by_the_next(answers, monkeypatch):
    before_storing(monkeypatch, lambda: answers.update(relevance=0.1, screened=False))
    assert (screen(), screen(), screen()) == (5, 5, 0)
    assert Flag.objects.filter(kind="unrelated").count() == 5


def test_relevance_is_scored_for_english_and_its_regions_only(answers, encoder):
    for answer, language in zip(answers, ["en", "en-gb", "enm", "eo", "fr"], strict=True):
        answers.filter(pk=answer.pk).update(language=language)
    assert (score_relevance(), unscored().exists()) == (2, False)
    assert list(answers.exclude(relevance=None).values_list("language", flat=True)) == ["en", "en-gb"]


def test_unscored_answers_are_found_by_their_index(db):
    if on_postgres():
        pytest.skip("PostgreSQL reads a small table whole")
    for query in (unscored(), unscored().order_by("language", "pk")):
        assert "USING INDEX assignment_unscored (language>? AND language<?)" in query.explain()


@pytest.mark.django_db(transaction=True)
def test_an_answer_whose_text_is_locked_waits_for_the_next_run(answers):
    if not on_postgres():
        pytest.skip("SQLite has no row locks")

    def screen_on_another_connection():
        try:
            return screen()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        locked = Annotation.objects.select_for_update().get(assignment=answers[0])
        assert pool.submit(screen_on_another_connection).result(timeout=30) == 4
    assert screen() == 1
    assert Shingle.objects.filter(annotation=locked).exists()
