import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from collector.languages.codes import language_code
from collector.languages.detection import COUNTS_AS, NO_LANGUAGE, language_of, load_model

ANSWERS = {
    "en": "The dark sky over the empty field makes me feel lonely.",
    "es": "El cielo oscuro sobre el campo vacío me hace sentir muy solo.",
    "ar": "السماء المظلمة فوق الحقل الفارغ تجعلني أشعر بالوحدة.",
    "zh": "空旷田野上的黑暗天空让我感到很孤独。",
    "hi": "खाली खेत के ऊपर काला आसमान देखकर मुझे अकेलापन महसूस होता है।",
    "fr": "Le ciel sombre au-dessus du champ vide me rend triste.",
    "de": "Der dunkle Himmel über dem leeren Feld macht mich traurig.",
    "pt": "O céu escuro sobre o campo vazio me dá uma sensação de solidão.",
    "ja": "誰もいない野原の上の暗い空を見ると寂しくなります。",
    "ko": "텅 빈 들판 위의 어두운 하늘이 나를 외롭게 만든다.",
    "ru": "Тёмное небо над пустым полем вызывает у меня чувство одиночества.",
    "pl": "Ciemne niebo nad pustym polem sprawia, że czuję się samotny.",
    "he": "השמיים הכהים מעל השדה הריק גורמים לי להרגיש בודד.",
    "tl": "Nalulungkot ako dahil sa madilim na langit sa ibabaw ng bukid.",
}
DARIJA = "هاد اللوحة زوينة بزاف وكتخليني نحس بالراحة"


@pytest.mark.parametrize("language", ANSWERS)
def test_an_answer_on_an_english_page_gets_its_own_language(language):
    assert language_of(ANSWERS[language], "en") == language


@pytest.mark.parametrize("page", [*ANSWERS, "en-gb", "pt-br", "es-419", "zh-hant", "ar-eg"])
def test_an_answer_in_the_language_of_the_page_keeps_the_whole_tag(page):
    assert language_of(ANSWERS[page.partition("-")[0]], page) == page


@pytest.mark.parametrize(
    ("text", "page", "language"),
    [
        (ANSWERS["en"], "es", "en"),
        (ANSWERS["en"], "ar", "en"),
        (ANSWERS["fr"], "ar", "fr"),
        (ANSWERS["zh"], "ja", "zh"),
        (ANSWERS["ja"], "zh", "ja"),
        (ANSWERS["pl"].upper(), "en", "pl"),
        (f'"{ANSWERS["pl"]}"', "en", "pl"),
        (DARIJA, "en", "ar"),
        ("這幅畫的顏色讓我覺得非常平靜。", "en", "zh"),
        ("이 그림은 Starry Night 같아서 마음이 편안해져요", "en", "ko"),
    ],
)
def test_another_language_is_noticed(text, page, language):
    assert language_of(text, page) == language


@pytest.mark.parametrize(
    ("text", "page"),
    [
        ("It reminds me of Le Déjeuner sur l'herbe", "en"),
        ('Sad, like "Der Wanderer über dem Nebelmeer und die Sehnsucht"', "en"),
        ("The wave in 神奈川沖浪裏 looks scary", "en"),
        ("The sign says Добро пожаловать в наш город", "en"),
        ("Looks like Zdzisław Beksiński or Stanisław Wyspiański", "en"),
        ("teh colrs r so brite n hapy lol", "en"),
        ("ＴＨＥ ＤＡＲＫ ＳＫＹ ＭＡＫＥＳ ＭＥ ＳＡＤ", "en"),
        ("ha ha ha ha ha ha ha ha ha", "en"),
        ("Me recuerda a The Girl with the Pearl Earring", "es"),
        ("me da tristeza porque esta sola", "es"),
        ("The Starry Night over the Rhone 같아요", "ko"),
        ("让我想起 The Girl with the Pearl Earring", "zh"),
        ("静寂、孤独、絶望、悲哀、郷愁", "ja"),
        ("呢幅畫嘅顏色令我覺得好舒服", "zh"),
        ("الصورة دي حلوة أوي وبتخليني مبسوط", "ar"),
        (DARIJA, "ar"),
        (DARIJA, "ary"),
        ("el sora di 7elwa awi w betkhalini mabsoot", "ar"),
        ("yeh painting dekh kar mujhe bahut shanti milti hai", "hi"),
        ("eta kartina vyzyvaet u menya chuvstvo grusti", "ru"),
        ("Den mørke himmelen over jordet gjør meg trist.", "nb"),
        (ANSWERS["tl"], "fil"),
    ],
)
def test_titles_names_dialects_and_romanised_text_stay(text, page):
    assert language_of(text, page) == page


@pytest.mark.parametrize("text", ["", "   ", "muy bonito", "😀" * 30, "12345 67890 " * 5])
def test_too_little_to_judge_stays(text):
    assert language_of(text, "en") == "en"


def test_text_that_fits_several_other_languages_is_undetermined():
    assert language_of("Ova slika me čini jako tužnim i usamljenim", "en") == "und"  # Bosnian, Croatian or Serbian


@pytest.mark.parametrize("page", ["tn", "vmw", "own-code"])
def test_only_english_is_noticed_on_a_page_whose_language_the_model_lacks(page):
    assert language_of("Setshwantsho se se dira gore ke ikutlwe ke itumetse thata.", page) == page
    assert language_of(ANSWERS["pl"], page) == page
    assert language_of(ANSWERS["en"], page) == "en"


def test_codes_are_those_that_an_import_gives():
    codes = {COUNTS_AS.get(label, label) for label in load_model().labels} - {NO_LANGUAGE}
    assert {language_code(code) for code in codes} == codes
    assert {language_code(name) for name in ("Hebrew", "Chinese", "Tagalog", "Norwegian", "Kikuyu")} <= codes


@settings(max_examples=200)
@given(
    st.lists(st.text(st.characters(exclude_categories=())) | st.sampled_from(list(ANSWERS.values()))).map("".join),
    st.sampled_from([*ANSWERS, "pt-br", "vmw"]) | st.text(),
)
@example("\x00\ud800\n" + ANSWERS["pl"], "en")
@example("ﷺ" * 5000, "en")
@example("«'" * 2500, "")
def test_no_text_raises(text, page):
    found = language_of(text, page)
    assert found == page or (found.isalpha() and found.islower() and len(found) <= 3)


def test_threads_get_the_same_answers():
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda text: language_of(text, "en"), [*ANSWERS.values()] * 20)) == [*ANSWERS] * 20


def test_importing_does_not_load_the_model():
    script = "import sys, collector.languages.detection; sys.exit('py3langid' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_english_captions_stay_english(real_data):
    photographs = map(json.loads, (real_data / "coco/images.jsonl").read_text().splitlines())
    captions = [caption for photograph in photographs for caption in photograph["captions"]]
    assert sum(language_of(caption, "en") != "en" for caption in captions) < len(captions) / 1000
