"""Choosing the labels and the subject, and what may change afterwards."""

import io
import re
import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from collector.balance.statistics import current_figures
from collector.core.errors import InputError
from collector.crowd.study_state import set_state
from collector.labels.configuring import configure
from collector.labels.dataset_file import current_settings
from collector.labels.presets import PRESETS
from collector.labels.setup import current_labels
from collector.models import Annotation, Job
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.audit import assert_consistent
from tests.support.gallery import LABELS, import_rows, make_gallery, write_csv
from tests.support.labels import entries, use_preset
from tests.support.site import ROOT, read_csv

NOSTALGIA = {"key": "nostalgia", "pole": "positive"}


def run(*arguments):
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed)
    return printed.getvalue()


def test_a_new_installation_has_the_artemis_preset_under_the_authors_numbers(db):
    assert current_settings() == {"subject": "painting", "labels": PRESETS["artemis"]}
    assert current_labels().keys == LABELS


def test_the_manuals_file_is_applied_and_what_is_printed_can_be_applied_again(db, tmp_path):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/labels.md").read_text(), re.S)[1]
    (path := tmp_path / "dataset.toml").write_bytes(example.replace("\n", "\r\n").encode("utf-8-sig"))
    printed = run("configure", path)
    assert tomllib.loads(printed) == tomllib.loads(example)
    path.write_text(printed + '\n[[labels]]\nkey = "calm"\npole = "neither"\n')
    run("configure", path)
    assert current_labels().keys == ["nostalgia", "unease", "calm"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"subjet": "image"}, "subjet: There is no such key. Is it subject?"),
        ({"labels": entries(a="positive", b="good")}, "labels[2].pole"),
        ({"labels": entries(a_b="positive", **{"A b": "negative"})}, "labels[2]: The key A b is taken by labels[1]"),
        ({"labels": entries(**{"=1+1": "positive"}, b="negative")}, "labels[1].key"),
        ({"labels": [NOSTALGIA | {"names": {"f r!": "x"}}, *entries(b="negative")]}, "not a language tag"),
        ({"labels": entries(a="positive")}, "at least 2"),
        ({"labels": entries(**{f"l{n}": "positive" for n in range(65)})}, "at most 64"),
    ],
)
def test_a_wrong_file_is_named_with_its_place_and_changes_nothing(db, settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        configure(settings)
    assert current_labels().keys == LABELS


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (PRESETS["mikels"], "missing: something else"),
        ([{"key": "amusement", "pole": "neither"}, *PRESETS["artemis"][1:]], "amusement must stay positive"),
        ([{"key": "awe", "pole": "positive", "other_keys": ["amusement"]}, *PRESETS["artemis"][2:]], "cannot take"),
    ],
)
def test_with_annotations_no_label_is_removed_merged_or_moved_to_another_pole(gallery, labels, message):
    with pytest.raises(InputError, match=message):
        configure({"labels": labels, "subject": "image"})
    assert current_settings() == {"subject": "painting", "labels": PRESETS["artemis"]}


def test_an_added_label_reaches_new_studies_and_no_open_one(gallery, make_study, person, admin, run_jobs):
    earlier, someone = make_study(kind="first-impression"), person()
    make_study()
    someone.join(earlier.link)
    run_jobs()
    configure({"labels": [NOSTALGIA, *PRESETS["artemis"]]})
    assert admin.get("/console/").status_code == 200  # while the figures still lack it
    assert someone.answer(emotion="nostalgia").status == 422
    assert someone.page.values("emotion") == LABELS
    assert someone.join(make_study(kind="first-impression").link).values("emotion") == ["nostalgia", *LABELS]
    someone.answer()
    import_rows([["Cubism", "p1", "Nostalgia", "It is like home", 1]])
    assert (run_jobs(), current_figures()["emotions"]["nostalgia"]) == ([], 2)
    assert_consistent()


def test_a_renamed_key_keeps_its_answers_its_open_pages_and_its_old_exports(gallery, make_study, person, tmp_path):
    someone = person()
    someone.join(make_study(kind="first-impression").link)
    export(tmp_path / "old", Options(), only="combined")
    renamed = {"key": "fun", "pole": "positive", "other_keys": ["amusement"], "names": {"en": "Good fun"}}
    configure({"labels": [renamed, *PRESETS["artemis"][1:]]})
    assert "Good fun" in someone.answer(emotion="amusement").text
    configure({"labels": [{"key": "fun", "pole": "positive"}, *PRESETS["artemis"][1:]]})
    assert ", 0 added" in run("import_annotations", tmp_path / "old/combined_artemis.csv")
    export(tmp_path / "new", Options(), only="combined")
    assert [row["emotion"] for row in read_csv(tmp_path / "new/combined_artemis.csv")].count("fun") == 16


def test_the_subject_waits_for_open_studies(gallery, make_study):
    make_study(slug="pilot")
    with pytest.raises(InputError, match="pilot"):
        configure({"subject": "image"})


def test_unknown_labels_are_listed_and_mapped_once(db, tmp_path):
    use_preset("ekman")
    make_gallery(4, annotated=False)
    rows = [["Cubism", "p1", emotion, f"text {n}", 1] for n, emotion in enumerate(["Joy", "joy ", "Happiness", "meh"])]
    path = write_csv(tmp_path / "theirs.csv", rows)
    with pytest.raises(CommandError, match=re.escape('"joy" (2), "meh" (1)')):
        run("import_annotations", path)
    run("import_annotations", path, "--label", "happiness=JOY", "--label", "surprise=meh")
    with pytest.raises(CommandError, match='"meh" as surprise'):
        run("import_annotations", path, "--label", "happiness=joy", "--label", "sadness=meh")
    assert {key: count for key, count in current_figures()["emotions"].items() if count} == {
        "happiness": 3,
        "surprise": 1,
    }


def test_the_console_asks_what_unknown_labels_mean(gallery, tab, run_jobs):
    file = SimpleUploadedFile(
        "theirs.csv", b"art_style,painting,emotion\nCubism,p1,<b>joy\nCubism,p1,<b>joy\nCubism,p1,meh\n"
    )
    tab("data").press("Import annotations", file=file)
    assert len(run_jobs()) == 1
    page = tab("data")
    assert "<b>joy" not in page.response.text
    assert page.press("Import with these labels", **{"label-0": "awe"}).said("error")
    page.press("Import with these labels", **{"label-0": "awe", "label-1": "something else"})
    run_jobs()
    assert Job.objects.filter(kind="import_annotations").latest("pk").state == "done"
    assert list(Annotation.objects.filter(utterance="").order_by("pk").values_list("emotion", flat=True)) == [1, 1, 8]


def test_an_old_setup_tab_does_not_undo_a_newer_choice(tab):
    older = tab("setup")
    assert tab("setup").press("Save", preset="ekman", subject="image").said("success")
    assert older.press("Save", preset="valence").said("error")
    assert current_settings() == {"subject": "image", "labels": PRESETS["ekman"]}


def test_a_study_does_not_reopen_under_another_subject(gallery, make_study):
    set_state(study := make_study(), "closed")
    configure({"subject": "image"})
    with pytest.raises(InputError, match="subject has changed"):
        set_state(study, "open")


def test_naming_the_preset_again_keeps_the_words_that_its_labels_were_given(gallery):
    own = {"key": "دل‌خوشی", "pole": "positive", "other_keys": ["amusement"], "names": {"fr": "Gaieté"}}
    configure({"labels": [own, *PRESETS["artemis"][1:]]})
    assert tomllib.loads(run("configure", "--labels", "artemis"))["labels"][0] == own


def test_a_presets_translated_names_import_and_one_label_cannot_be_mapped_twice(gallery):
    import_rows([["Cubism", "p1", "Tristesse", "Il pleut", 1]], language="fr")
    assert Annotation.objects.get(language="fr").emotion == LABELS.index("sadness")
    with pytest.raises(InputError, match="both awe and fear"):
        import_rows([["Cubism", "p1", "wow", "", 1]], label_mapping=[("wow", "awe"), ("Wow", "fear")])
