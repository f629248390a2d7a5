import unicodedata
from collections import Counter

import pandas as pd
import pytest
import yaml

from collector.annotations import importing
from collector.annotations.importing import import_annotations
from collector.annotations.tallies import in_dataset
from collector.balance.statistics import current_figures
from collector.core.errors import InputError
from collector.imports.paintings import undo_import
from collector.imports.reports import describe_annotations
from collector.models import Annotation, Painting, Source
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.audit import assert_consistent
from tests.support.gallery import V1 as HEADER
from tests.support.gallery import import_rows, write_csv
from tests.support.site import ROOT

V1, COMBINED = ROOT / "fixtures/artemis_v1.csv", ROOT / "fixtures/combined.csv"


def held():
    return list(in_dataset().order_by("pk").values_list("painting__key", "emotion", "utterance", "anchor__key"))


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("art_style,painting,emotion,utterance,repetition", "S,p,awe,why,1", (False, None, "en", "")),
        (
            "emotion,utterance,art_style,painting,anchor_art_style,anchor_painting,repetition",
            "awe,why,S,p,T,q,1",
            (True, "T/q", "en", ""),
        ),
        (
            "emotion,utterance,art_style,painting,anchor_art_style,anchor_painting,repetition,version",
            "awe,why,S,p,,,1,old",
            (False, None, "en", ""),
        ),
        (
            "art_style,emotion,language,painting,split,utterance",
            "S,awe,arabic,p,val,why",
            (False, None, "ar", "val"),
        ),
        (
            "image_id,genre,emotion,caption,art_style,painting,language,image_name,split",
            "7,landscape,awe,why,S,p,Hausa,S/p.jpg,test",
            (False, None, "ha", "test"),
        ),
    ],
)
def test_every_published_header_is_read(db, tmp_path, header, row, expected):
    (tmp_path / "a.csv").write_text(f"{header}\n{row}\n")
    import_annotations([tmp_path / "a.csv"])
    columns = ("painting__key", "emotion", "utterance", "contrastive", "anchor__key", "language", "split")
    assert list(Annotation.objects.values_list(*columns)) == [("S/p", 1, "why", *expected)]


def test_the_combined_file_as_pandas_writes_it_keeps_its_first_impressions(db, tmp_path):
    old = pd.read_csv(V1).assign(version="old")
    new = pd.read_csv(COMBINED).query("version == 'new'")
    combined = pd.concat([new, old])
    combined["anchor_painting"] = [str(name) for name in combined["anchor_painting"]]
    combined.to_csv(tmp_path / "a.csv", index=False)
    assert ",,nan," in (tmp_path / "a.csv").read_text()
    assert import_annotations([tmp_path / "a.csv"])["files"][0]["added"] == 9
    assert Counter(in_dataset().values_list("contrastive", flat=True)) == {False: 7, True: 2}
    assert import_annotations([V1])["files"][0]["added"] == 0


@pytest.mark.parametrize(
    ("style", "name", "anchor"), [("", "nan", None), ("NA", "NA", None), ("nan", "NaN", None), ("T", "nan", "T/nan")]
)
def test_a_missing_value_is_no_anchor_but_a_painting_may_be_called_so(db, style, name, anchor):
    import_rows(
        [["S", "p", "awe", "NA", style, name, "NA"]], [*HEADER[:4], "anchor_art_style", "anchor_painting", "split"]
    )
    assert held() == [("S/p", 1, "NA", anchor)]


def test_languages_get_codes_from_their_names_and_reach_the_datasheet(db, tmp_path):
    codes = {
        "Igbo": "ig",
        "isiXhosa": "xh",
        "TAGALOG": "tl",
        "Darija": "ary",
        "Emakhuwa": "vmw",
        "Deutsch": "de",
        "Brazilian Portuguese": "pt-br",
        "zh_Hant": "zh-hant",
        "eng": "en",
        "nan": "nan",
        "Hausa-like": "hausa-like",
    }
    report = import_rows([["S", "p", "awe", name, name] for name in codes], [*HEADER[:4], "language"])
    assert dict(in_dataset().values_list("utterance", "language")) == codes
    assert report["languages"] == dict.fromkeys(codes.values(), 1)
    export(tmp_path, Options())
    header = yaml.safe_load((tmp_path / "README.md").read_text().split("---")[1])
    assert header["language"] == ["ary", "de", "en", "ig", "nan", "pt", "tl", "vmw", "xh", "zh"]


def test_a_missing_language_is_the_default_and_a_wrong_one_is_corrected_by_undoing(db, tmp_path):
    rows = [["S", "p", "awe", cell, cell] for cell in ("NA", "NaN", "None", "NULL", "")]
    path = write_csv(tmp_path / "a.csv", rows, [*HEADER[:4], "language"])
    [report] = import_annotations([path])["files"]
    assert report["languages"] == {"en": 5}
    with pytest.raises(InputError, match=f"with the language en. To change that, undo import {report['source']} first"):
        import_annotations([path], language="Spanish")
    undo_import(report["source"])
    assert import_annotations([path], language="Spanish")["files"][0]["languages"] == {"es": 5}


def test_a_file_with_no_text_column_is_votes_and_the_report_names_what_it_left(db):
    report = import_rows([["S", "p", "awe", "why", 1]], ["art_style", "painting", "emotion", "My reason", "repetition"])
    assert held() == [("S/p", 1, "", None)]
    lines = describe_annotations({"files": [report], "dry_run": True})
    assert {"  No column is called utterance, so the rows are votes with no text."} < set(lines)
    assert "  Columns that were not used: My reason" in lines


def test_rows_already_held_add_nothing_but_equal_answers_stay_two(db):
    [first] = import_annotations([V1])["files"]
    [again] = import_annotations([V1])["files"]
    [combined] = import_annotations([COMBINED])["files"]
    assert (first["added"], first["without_text"], first["without_picture"]) == (7, 2, 7)
    assert (again["added"], again["already_held"], again["source"]) == (0, 7, None)
    assert (combined["added"], combined["already_held"]) == (2, 2)
    assert held().count(("Baroque/sample_storm-1650", 6, "", None)) == 2
    assert_consistent()


def test_two_overlapping_files_in_one_command_add_each_row_once(db):
    assert [file["added"] for file in import_annotations([V1, COMBINED, V1])["files"]] == [7, 2, 0]


def test_names_match_across_unicode_forms_and_keep_the_imported_spelling(db):
    composed, decomposed = (unicodedata.normalize(form, "dürer_hare") for form in ("NFC", "NFD"))
    painting = Painting.objects.create(key=f"S/{composed}", art_style="S", name=composed, digest="0" * 32)
    assert import_rows([["S", decomposed, "awe", "fur", 1]])["without_picture"] == 0
    assert import_rows([["S", composed, "awe", "fur", 1]])["added"] == 0
    assert list(Painting.objects.values_list("pk", "name")) == [(painting.pk, decomposed)]


BAD = [
    ["S", "p", "awe", "two\nlines", 1],
    ["S", "p", "hungry", "", 1],
    ["S", "", "awe", "", 1],
    ["S", "p", "awe", "a", "b", 1],
]


def test_bad_rows_refuse_every_file_and_are_listed_by_line(db, tmp_path):
    with pytest.raises(InputError) as refusal:
        import_annotations([V1, write_csv(tmp_path / "bad.csv", BAD)])
    lines = str(refusal.value).splitlines()
    assert lines[1].startswith('  line 4: "hungry" is not an emotion')
    assert lines[2] == "  line 5: the painting is empty"
    assert lines[3].startswith("  line 6: has 6 cells where the header has 5")
    assert (Annotation.objects.count(), Painting.objects.count(), Source.objects.count()) == (0, 0, 0)


def test_skipping_bad_rows_takes_the_rest(db):
    report = import_rows(BAD, skip_bad_rows=True)
    assert [row["line"] for row in report["skipped"]] == [4, 5, 6]
    assert held() == [("S/p", 1, "two\nlines", None)]


def test_a_preview_reports_the_same_and_changes_nothing(db):
    preview = import_annotations([V1, COMBINED], dry_run=True)["files"]
    assert (Annotation.objects.count(), Painting.objects.count()) == (0, 0)
    real = import_annotations([V1, COMBINED])["files"]
    assert preview == [file | {"source": None} for file in real]


def test_undoing_an_import_restores_what_was_there(db):
    import_annotations([V1])
    before = held(), current_figures()
    undo_import(import_annotations([COMBINED])["files"][0]["source"])
    assert (held(), current_figures()) == before
    assert import_annotations([COMBINED])["files"][0]["added"] == 2


@pytest.mark.parametrize(("dies_in", "visible"), [("_switch", 0), ("_settle", 7)])
def test_an_import_that_dies_is_all_or_nothing(db, monkeypatch, dies_in, visible):
    with monkeypatch.context() as patch:
        patch.setattr(importing, dies_in, lambda *arguments, **named: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            import_annotations([V1])
    assert current_figures()["annotations"] == len(held()) == visible
    import_annotations([V1])
    assert current_figures()["annotations"] == Annotation.objects.count() == 7
    assert_consistent()
