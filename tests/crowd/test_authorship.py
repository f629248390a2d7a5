"""Typing evidence: consent to it, storing it, the flags that it raises, and their way into the exports."""

import io
import itertools
import json
import random

import polars as pl
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from collector.collecting.studies import change_settings
from collector.collecting.study_texts import TYPING_NOTICE, current_texts
from collector.collecting.typing_evidence import Typing, read_typing
from collector.core.errors import InputError
from collector.crowd.erasure import withdraw
from collector.crowd.flags import screening
from collector.crowd.flags.assistant_phrases import assistant_phrase
from collector.crowd.flags.registry import DETECTORS
from collector.crowd.flags.screening import screen
from collector.crowd.flags.work import Answer, Work
from collector.labels.setup import changing_setup
from collector.languages.phrasebook import english_strings
from collector.models import Assignment, Flag, Translation, Visit
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.typing import FILLED, IN_ONE_PIECE, NO_KEYS, TYPIST, posted

NOTICE, OWN_WORDS = "No record of your keys leaves your browser", "without AI tools such as ChatGPT"
TEXT = "The widow stares at an empty chair as if somebody might still come home"
REFUSAL = "As an AI language model, I don't have personal feelings"


def stored():
    return list(Assignment.objects.filter(ended_at__isnull=False).order_by("pk").values_list("typing", flat=True))


def raised(*changes):
    """The authorship flags of each of one person's answers."""
    unused = dict.fromkeys(["seconds", "position", "pasted", "relevance", "resembles"])
    zero = dict.fromkeys(["grid_size", "found_none", "failed_checks", "others_answered", "others_found_none"], 0)
    typings = [None if each is None else Typing(**TYPIST | each) for each in changes]
    work = Work([Answer(pk, TEXT, TEXT.split(), typing=each, **unused, **zero) for pk, each in enumerate(typings)])
    found = {kind: dict(DETECTORS[kind](work)) for kind in Flag.OF_AUTHORSHIP}
    return [" ".join(kind for kind in found if pk in found[kind]) for pk in range(len(changes))]


def test_a_new_study_asks_for_own_words_and_adds_the_paragraph_to_any_consent_text(gallery, make_study, person):
    someone = person()
    assert all(words in someone.open(make_study().link).text for words in (NOTICE, OWN_WORDS))
    consent = someone.open(make_study(texts={"en": {"consent": "Our own text\n\n```\n<!--"}}).link).text
    assert ("<strong>How you write.</strong>" in consent, OWN_WORDS in consent) == (True, False)
    assert OWN_WORDS in someone.send().text
    assert NOTICE in someone.open(someone.page.link("Help")).text


def test_a_visit_keeps_what_it_agreed_to_whichever_way_the_setting_changes(gallery, make_study, person):
    study, early, reading, late = make_study(typing_evidence=False), person(), person(), person()
    assert NOTICE not in reading.open(study.link).text
    early.join(study.link)
    change_settings(study, {"typing_evidence": True})
    assert (reading.send().status, NOTICE in reading.page.text, Visit.objects.count()) == (422, True, 1)
    late.join(study.link)
    assert "typing.js" not in early.answer(typing=posted()).text
    change_settings(study, {"typing_evidence": False})
    assert "typing.js" in late.answer(typing=posted()).text
    assert stored() == [None, TYPIST]


def test_it_cannot_be_switched_on_in_a_language_that_lacks_the_paragraph(gallery, make_study):
    with changing_setup():
        strings = Translation.objects.create(language="sw", strings={text: text for text in english_strings()})
    study = make_study(languages=["sw"], votes_from=["all"], typing_evidence=False)
    with changing_setup():
        del strings.strings[TYPING_NOTICE]
        strings.save()
    with pytest.raises(InputError, match="sw lacks the paragraphs"):
        change_settings(study, {"typing_evidence": True})
    study.refresh_from_db()
    assert "typing_notice" not in current_texts(study)["sw"]


def test_forged_numbers_are_no_evidence_and_cost_nobody_their_answer(gallery, make_study, person):
    forged = [
        "[" * 900,
        "\0",
        posted() + " " * 1000,
        posted(spread=float("nan")),
        posted(away=2**31),
        posted(pace=-1),
        posted(typed="100"),
        posted(pasted=100),
        posted(pace=None),
        posted(keys="my name is"),
    ]
    someone = person()
    someone.join(make_study(tasks_per_visit=20).link)
    assert {someone.answer(typing=each).status for each in forged} == {200}
    someone.answer(choice="none", utterance="", typing=posted())
    assert stored() == [None] * 11


@given(st.dictionaries(st.sampled_from(list(TYPIST)), st.none() | st.booleans() | st.integers() | st.floats()))
def test_no_numbers_that_are_accepted_can_stop_the_screening(changes):
    if typing := read_typing(posted(**changes)):
        assert len(raised(*[typing.model_dump()] * 3)) == 3


@pytest.mark.parametrize(
    ("numbers", "kind"),
    [
        (FILLED, "not-typed"),
        (IN_ONE_PIECE | {"pasted": 80, "typed": 20}, "pasted"),
        (IN_ONE_PIECE | {"pasted": 50, "inserted": 50}, "not-typed"),
        ({"pace": 3, "longest": 40, "pauses": 0}, "automated"),
        ({"pace": 3, "longest": 900, "pauses": 13}, "automated"),  # a word at a time
        ({"pace": 500, "spread": 0.03, "corrections": 0}, "automated"),
        (NO_KEYS | {"dictated": 100, "gaps": 13, "pace": 400, "spread": 0.02, "pauses": 0}, "automated"),
        ({"instant": 100}, "automated"),
        ({"gaps": 90, "spread": 0.35, "corrections": 0, "overlaps": 0}, "automated"),
        (NO_KEYS | {"dictated": 100, "gaps": 13, "pace": 50, "longest": 140}, "automated"),  # a model's tokens
        ({"hold_spread": 3, "spread": 0.4}, "automated"),
        ({"pauses": 0}, "automated"),
        ({"unshifted": True}, "automated"),
        ({"webdriver": True}, "automated"),
        ({"away": 20}, "left-page"),
        ({}, ""),
        ({"gaps": 90, "spread": 0.35, "overlaps": 0}, ""),
        ({"gaps": 90, "spread": 0.35, "corrections": 0}, ""),  # as the steadiest real typists
        (NO_KEYS | {"dictated": 100, "gaps": 13, "pace": 5, "longest": 1500}, ""),  # dictated phrases, word by word
        ({"hold_spread": 9}, ""),  # as one real typist's keyboard
        (None, ""),
        (IN_ONE_PIECE | {"dictated": 100}, ""),
        ({"pace": 3, "longest": 1500, "pauses": 2, "instant": 100}, ""),  # dictation that sends keys
        ({"pace": 1100, "spread": 0.25, "pauses": 0, "instant": 100, "hold_spread": 0}, ""),  # a gaze keyboard
        (NO_KEYS | {"composed": 100, "spread": 0.04, "pauses": 0}, ""),
    ],
    ids=str,
)
def test_three_answers_with_these_numbers_raise_this_flag(numbers, kind):
    assert raised(numbers, numbers, numbers) == [kind] * 3


def test_a_slip_is_no_habit_and_a_habit_flags_only_the_answers_that_show_it():
    assert raised(FILLED, {}, {"instant": 100}, {"away": 60}) == [""] * 4
    assert raised(FILLED, {}, None, FILLED) == ["not-typed", "", "", "not-typed"]
    assert raised(*[{"away": 60}, {}] * 4) == [""] * 8


def test_a_flag_stays_when_the_start_of_its_habit_is_too_far_back_to_be_read(gallery, make_study, person, monkeypatch):
    monkeypatch.setattr(screening, "STRETCH", 2)
    agent = person()
    agent.join(make_study().link)
    for typing in [posted(**FILLED)] * 2 + [posted()] * 4:
        agent.answer(typing=typing)
        screen()
    assert Flag.objects.filter(kind="not-typed").count() == 2


def test_honest_work_before_a_habit_does_not_hide_it(gallery, make_study, person, monkeypatch):
    monkeypatch.setattr(screening, "STRETCH", 4)
    someone = person()
    someone.join(make_study().link)
    for typing in [posted()] * 4 + [posted(away=60)] * 4:
        someone.answer(typing=typing)
    screen()
    assert list(Flag.objects.filter(kind="left-page").values_list("assignment__typing__away", flat=True)) == [60] * 4


def test_the_flags_do_not_depend_on_when_the_screening_ran(gallery, make_study, person, monkeypatch):
    monkeypatch.setattr(screening, "STRETCH", 3)
    someone = person()
    someone.join(make_study(tasks_per_visit=13).link)
    for _ in range(13):
        someone.answer()
    ids = list(Assignment.objects.order_by("pk").values_list("pk", flat=True))

    def flags_after(numbers, batches):
        Flag.objects.all().delete()
        Assignment.objects.update(status="expired", screened=True)
        for batch in batches:
            for place in batch:
                typing = TYPIST | numbers[place]
                Assignment.objects.filter(pk=ids[place]).update(status="answered", screened=False, typing=typing)
            screen()
        return set(Flag.objects.values_list("assignment", "kind", "evidence"))

    kinds = set()
    for rng in map(random.Random, range(8)):
        numbers = rng.choices([{}, FILLED, {"away": 60}, {"away": 60}], k=13)
        at_once = flags_after(numbers, [range(13)])
        order = rng.choice([list(range(13)), rng.sample(range(13), 13)])  # an old tab's answer comes late
        assert flags_after(numbers, itertools.batched(order, rng.randint(1, 4))) == at_once
        kinds |= {kind for _, kind, _ in at_once}
    assert {"not-typed", "left-page"} <= kinds


@pytest.mark.parametrize(
    "text",
    [
        REFUSAL,
        "As an AI, I find the red field menacing",
        "I don’t have personal feelings, but the sky looks calm",
        "I'm unable to view images directly.",
        "Sure! Here’s a short, heartfelt sentence: the boat is alone",
        "The boat is alone.\nWould you like me to make it shorter?",
        "As an AI developed by OpenAI, I cannot feel emotions.",
        "I'm sorry, but I can't help with that.",
        "I'm sorry, but I can't see the image you are referring to.",
        "I cannot see images.",
        "I don’t have personal feelings or emotions like humans do",
        "Certainly! Here is a description of the painting: a boat",
        "Como IA, no tengo sentimientos",
        "En tant qu’IA, je ne ressens pas d'émotions",
        "作为一个人工智能，我没有感情",
        "AIとして、私には感情がありません",
        "Как языковая модель, я не испытываю эмоций",
    ],
)
def test_a_chatbots_phrase_is_found(text):
    assert assistant_phrase(text)


@pytest.mark.parametrize(
    "text",
    [
        "As an AI researcher I am bored by this",
        "It looks as if an AI had made it, which disgusts me",
        "I don't have personal feelings about this old man",
        "I can't see the image without thinking of my mother",
        "I can't help with the sorrow that she shows",
        "Here is a woman whose answer has come too late",
        "It looks as fake as an AI, so it disgusts me",
        "Parece hecho como IA, no me gusta nada",
        "Выглядит как ИИ, я не чувствую ничего",
        "I can't process images like this, too much blood",
        "I do not have personal experiences, but war looks terrible",
        "Here is an answer for my loneliness, a warm house",
        "The intricate tapestry of hues evokes a profound sense of serenity",
        "这幅画像是人工智能画的，让我不舒服",
    ],
)
def test_talk_of_ai_and_a_fluent_style_are_not_such_phrases(text):
    assert assistant_phrase(text) == ""


def test_flags_and_numbers_reach_the_reviewer_and_every_full_table_until_a_withdrawal(
    gallery, make_study, person, admin, api, tmp_path
):
    study, agent, reader = make_study(), person(), api("read")
    agent.join(study.link)
    agent.answer(typing=posted(**FILLED))
    agent.answer(typing=posted(**FILLED), utterance=REFUSAL, choice=agent.page.candidates[1])
    agent.answer(choice=agent.page.candidates[2])
    agent.answer(choice="none")

    def live():
        download = reader.get("annotations.parquet").streaming_content
        return pl.read_parquet(io.BytesIO(b"".join(download))).filter(study=study.slug)

    assert live().select("flags", "screened").rows() == [([], False)] * 3
    export(tmp_path, Options())
    flags = [["not-typed", "speed"], ["assistant-text", "not-typed", "speed"], ["speed"]]
    expected = list(zip(flags, [TYPIST | FILLED] * 2 + [None], [True] * 3, ["unreviewed"] * 3, strict=True))
    rows = pl.read_parquet(tmp_path / "annotations.parquet")
    assert rows.select("flags", "typing", "screened", "review").unique().sort("screened").row(0) == ([], *[None] * 3)
    for table in (rows.filter(study=study.slug), live()):
        assert table.select("flags", "typing", "screened", "review").rows() == expected
    assert json.loads((tmp_path / "no_image.jsonl").read_text())["flags"] == ["speed"]
    sheet = pl.read_csv(tmp_path / "combined_for_spreadsheets.csv", infer_schema_length=None).tail(3)
    assert sheet.select("flags", "typing_inserted").rows() == list(
        zip(map(" ".join, flags), [100, 100, None], strict=True)
    )
    assert (Assignment.objects.filter(dropped=True).count(), Visit.objects.get().payment) == (0, "not-due")

    queue = reverse("admin:review", args=[study.pk])
    assert "100% inserted at once" in admin.get(queue).text
    assert "The page sent no typing numbers" in admin.get(f"{queue}?at=2").text
    withdraw(Visit.objects.get())
    assert (set(Assignment.objects.values_list("typing", flat=True)), Flag.objects.count()) == ({None}, 0)
    assert not Assignment.objects.filter(typing__isnull=False).exists()


def test_a_flag_that_comes_later_is_on_an_early_page_of_the_live_rows(gallery, make_study, person, api):
    study, agent, reader = make_study(), person(), api("read")
    agent.join(study.link)
    agent.answer(typing=posted(**FILLED))
    agent.answer(choice=agent.page.candidates[1])
    screen()

    def first_flags():
        return reader.get("annotations", {"study": study.slug, "limit": 1}).json()["rows"][0]["flags"]

    assert first_flags() == ["speed"]
    agent.answer(typing=posted(**FILLED), choice=agent.page.candidates[2])
    screen()
    assert first_flags() == ["not-typed", "speed"]
