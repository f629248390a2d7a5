"""The strings of the participant's pages: those that ship, and those that a researcher loads."""

import ast
import csv
import io
import re

import jinja2
import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.collecting.studies import change_settings
from collector.core.errors import InputError
from collector.labels.configuring import configure
from collector.labels.presets import PRESETS
from collector.labels.translations import load_strings, strings_file
from collector.languages.phrasebook import PLACEHOLDER, Phrasebook, english_strings, shipped_languages, shipped_strings
from collector.models import Annotation, Translation
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.gallery import write_csv
from tests.support.site import ROOT

HEADER = ["english", "text"]
PRESET_NAMES = {entry["key"].capitalize() for entries in PRESETS.values() for entry in entries}
ART = {
    "en": r"paint|\bart(ist)?s?\b|museum",
    "ar": "لوح(?!ة المفاتيح)|فنان|متحف",
    "de": "gemälde|kunst|künstler|museum|gemalt",
    "es": r"pintur|cuadro|\barte\b|artista|museo",
    "fr": r"tableau|peint|\bart\b|artiste|musée",
    "hi": "पेंटिंग|कलाकार|संग्रहालय",
    "ja": "絵|芸術|美術|画家",
    "ko": "그림|미술|예술|화가",
    "pt": r"pintur|quadro|\barte\b|artista|museu",
    "ru": r"картин(?!к)|искусств|художник|музе",
    "zh": "画作|绘画|幅画|艺术|画家",
}


def literals_in_the_source():
    for path in (ROOT / "annotation_ui/jinja2").rglob("*.html"):
        for call in jinja2.Environment().parse(path.read_text()).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", "") == "_" and isinstance(call.args[0], jinja2.nodes.Const):
                yield call.args[0].value
    for path in [*(ROOT / "annotation_ui").rglob("*.py"), *(ROOT / "collector").rglob("*.py")]:
        for call in ast.walk(ast.parse(path.read_text())):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in ("_", "to_translate"):
                yield call.args[0].value if isinstance(call.args[0], ast.Constant) else "Submit"


def downloaded(language):
    return list(csv.reader(io.StringIO(strings_file(language).decode("utf-8-sig"), newline="")))[1:]


def test_the_list_of_strings_is_what_the_pages_use():
    assert set(english_strings()) == set(literals_in_the_source())


@pytest.mark.parametrize("language", shipped_languages())
def test_a_shipped_language_is_whole_and_says_nothing_of_art_about_images(language):
    strings = shipped_strings(language)
    assert strings.keys() | PRESET_NAMES == shipped_strings("en").keys() | PRESET_NAMES
    for english, text in strings.items():
        assert sorted(PLACEHOLDER.findall(text)) == sorted(PLACEHOLDER.findall(english))
        assert text.count("*") == english.count("*")
    assert language == "en" or len({strings[name] for name in PRESET_NAMES}) == len(PRESET_NAMES)
    for of_images in (False, True):
        phrasebook = Phrasebook(language, {}, of_images=of_images)
        assert (
            bool([text for text in english_strings() if re.search(ART[language], phrasebook(text), re.I)]) != of_images
        )


def test_with_images_no_page_of_a_visit_speaks_of_paintings(gallery, make_study, person):
    configure({"subject": "image"})
    for kind in ("contrastive", "first-impression"):
        study, someone = make_study(kind=kind, checks=True, tasks_per_visit=3), person()
        pages = [someone.open(study.link), someone.send(), someone.join(study.link), someone.send(choice="0")]
        pages += [someone.answer(), someone.work(), someone.open(f"{study.link}about/")]
        for page in pages:
            shown = re.sub(
                r"<[^>]*>", lambda tag: " ".join(re.findall(r'(?:alt|aria-label)="[^"]*"', tag[0])), page.text
            )
            assert not re.search(ART["en"], shown, re.I)


def test_a_language_is_downloaded_translated_in_a_workbook_and_used_at_once(gallery, make_study, person, tmp_path):
    with pytest.raises(InputError, match="he lacks"):
        make_study(languages=["he"])
    workbook = openpyxl.Workbook()
    for row in [HEADER, *([english, f"א <i>{english}"] for english, _ in downloaded("he"))]:
        workbook.active.append(row)
    workbook.save(tmp_path / "he.xlsx")
    assert load_strings("HE", tmp_path / "he.xlsx")["missing"] == 0
    study, someone = make_study(languages=["he"], kind="first-impression"), person()
    consent = someone.open(study.link)
    assert ('<html lang="he" dir="rtl">' in consent.text, "language model" in consent.text) == (True, False)
    task = someone.join(study.link)
    assert ("א <i>Task 1 of 10" in task.text, "א <i>Awe" in task.text, "<i>" in task.response.text) == (
        True,
        True,
        False,
    )
    someone.answer(utterance="השמיים הכהים גורמים לי להרגיש עצוב מאוד")
    assert Annotation.objects.get(source=None).language == "he"


def test_a_region_takes_its_languages_strings_unless_the_script_differs(gallery, make_study, person, tmp_path):
    study, someone = make_study(languages=["en", "pt-BR"]), person(**{"Accept-Language": "pt-PT,en;q=0.5"})
    assert (study.languages, f">{shipped_strings('pt')['Submit']}<" in someone.join(study.link).text) == (
        ["en", "pt-br"],
        True,
    )
    load_strings("pt-BR", write_csv(tmp_path / "one.csv", [["Submit", "Manda ver"]], HEADER))
    assert ">Manda ver<" in someone.open(study.link).text
    assert dict(downloaded("pt"))["Submit"] != "Manda ver"
    with pytest.raises(InputError, match="zh-tw lacks"):
        change_settings(study, {"languages": ["en", "zh-TW"]})


def test_loading_a_download_changes_nothing_and_an_older_file_erases_nothing(db, tmp_path):
    (unchanged := tmp_path / "fr.csv").write_bytes(strings_file("fr"))
    assert load_strings("fr", unchanged) | {"name": ""} == {
        "language": "fr",
        "name": "",
        "own": 0,
        "missing": 0,
        "model_translated": True,
        "changed": 0,
    }
    load_strings("yo", write_csv(tmp_path / "newer.csv", [["Submit", "Fi ránṣẹ́"]], HEADER))
    load_strings("yo", write_csv(tmp_path / "older.csv", [["Submit", ""], ["Help", "Ìrànlọ́wọ́"]], HEADER))
    assert Translation.objects.get(language="yo").strings == {"Submit": "Fi ránṣẹ́", "Help": "Ìrànlọ́wọ́"}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["Task {number} of {total}", "Tâche {numéro} sur {total}"], "line 3: the text must have {number} and {total}"),
        (["Envoyer", "Envoyer"], "line 3: no string reads"),
        (["Help", "Au secours"], "line 3: an earlier row"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_loaded(db, tmp_path, row, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_strings("fr", write_csv(tmp_path / "fr.csv", [["Help", "À l'aide"], row], HEADER))
    assert not Translation.objects.exists()


def test_english_is_reworded_in_the_console_and_a_visit_keeps_its_consent(gallery, make_study, person, tab):
    study, earlier = make_study(), person()
    earlier.join(study.link)
    consent = next(text for text in english_strings() if text.startswith("This research"))
    file = SimpleUploadedFile("en.csv", f'english;text\nHelp;100% {{}} help\n"{consent}";Our terms\n'.encode())
    assert tab("setup").press("Load", language="en", file=file).said("success")
    assert "Our terms" in person().open(study.link).text
    about = earlier.open(f"{study.link}about/").text
    assert ("100% {} help" in about, "Our terms" in about) == (True, False)
    assert tab("setup").press("Download its strings", language="no such").said("error")


def test_an_export_holds_the_loaded_strings_in_a_form_that_loads(gallery, make_study, tmp_path):
    make_study(completion_code="SECRET")
    load_strings("yo", write_csv(tmp_path / "yo.csv", [["Awe", "Ìyanu"], ["Help", "Kọ SECRET"]], HEADER))
    export(tmp_path / "out", Options())
    Translation.objects.all().delete()
    configure({"subject": "painting"})
    load_strings("yo", tmp_path / "out/strings/yo.csv")
    assert Translation.objects.get().strings == {"Awe": "Ìyanu", "Help": "Kọ [removed]"}


def test_with_no_study_an_export_holds_the_loaded_strings_unchanged(gallery, tmp_path):
    load_strings("yo", write_csv(tmp_path / "yo.csv", [["Awe", "Ìyanu"]], HEADER))
    export(tmp_path / "out", Options())
    assert (tmp_path / "out/strings/yo.csv").read_bytes() == strings_file("yo")
