"""Every table of annotations that Diptych writes imports again, and no CSV holds a live formula."""

import json
import re
from collections import Counter
from contextlib import contextmanager

import polars as pl
import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from collector.annotations.importing import import_annotations
from collector.annotations.tallies import in_dataset
from collector.core.spreadsheets import defused, defused_columns, restored, restored_columns
from collector.labels.presets import PRESETS
from collector.models import Annotation, Installation, Source
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.gallery import import_rows
from tests.support.site import read_csv

LABELS = [entry["key"] for entry in PRESETS["artemis"]]
HEADER = ["emotion", "utterance", "art_style", "painting", "anchor_art_style", "anchor_painting", "language", "split"]
ROW = ("emotion", "utterance", "painting__art_style", "painting__name", "anchor__key", "contrastive", "language")
# Each of these holds every row once.
WHOLES = [
    ["annotations.parquet"],
    ["annotations.jsonl"],
    ["combined_for_spreadsheets.csv"],
    ["**/combined_artemis.csv"],
    ["**/artemis_dataset_release_v0.csv", "**/Contrastive.csv"],
    ["splits/*.parquet"],
]
anything = st.text(
    st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("\"',;\r\n\t \\\ufeff=+-@(a")
)
name = st.sampled_from(["a", "é.1", "o\u0301", 'q"uo,te', "NA", "nan", "before/after", "007", "-p", "'=p"])
rows = st.lists(
    st.tuples(
        st.sampled_from(LABELS),
        anything,
        name,
        st.none() | name,
        st.sampled_from(["en", "ha"]),
        st.sampled_from(["", "train", "test", "rest"]),
    ),
    min_size=1,
    max_size=12,
)
ODD = ("\\.", "\\N", "None", " ", "\r", "a\r\nb", '""', "\u2028", "", "=1", "'=1", "a;\t-1+2", "x\ufeff")


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def held():
    return Counter(in_dataset().values_list(*ROW))


def files(folder, patterns):
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))]


def check_imports(folder, empty_the_installation):
    expected = held()
    for patterns in [*WHOLES, ["sets/*.parquet"]]:
        reports = import_annotations(files(folder, patterns), dry_run=True)["files"]
        assert {(report["added"], report["filled_in"]) for report in reports} == {(0, 0)}, patterns
    empty_the_installation()
    for patterns in WHOLES:
        with rolled_back():
            import_annotations(files(folder, patterns))
            assert held() == expected, patterns
    import_annotations(files(folder, ["sets/*.parquet"]))
    assert held() <= expected


def empty():
    Annotation.objects.all().delete()
    Source.objects.all().delete()


@pytest.mark.slow
@settings(max_examples=8)
@given(rows=rows)
@example(rows=[("awe", text, "a", anchor, "en", "rest") for text in ODD for anchor in (None, "nan")])
def test_every_table_adds_nothing_at_home_and_gives_the_same_rows_elsewhere(db, tmp_path, rows):
    with rolled_back():
        table = [
            [emotion, text and text + code.removeprefix("en"), "=S", painting, anchor and "S", anchor, code, split]
            for emotion, text, painting, anchor, code, split in rows
        ]
        import_rows([[defused(cell or "") for cell in row] for row in table], HEADER)
        assert Counter(in_dataset().values_list("utterance", flat=True)) == Counter(row[1] for row in table)
        export(tmp_path, Options())
        check_imports(tmp_path, empty)


def test_so_do_collected_answers_and_a_demo_stays_marked(collected, tmp_path):
    Installation.objects.update(demo=True)
    export(tmp_path, Options())
    check_imports(tmp_path, empty)
    assert Source.objects.get(pk=import_annotations([tmp_path / "annotations.jsonl"])["files"][0]["source"]).synthetic


def test_a_participants_formula_is_text_in_every_csv_and_exact_elsewhere(gallery, make_study, person, tmp_path):
    formula, someone = '=HYPERLINK("http://example.org", "the dark sky makes me feel alone")', person()
    someone.join(make_study().link)
    someone.answer(utterance=formula)
    export(tmp_path, Options(collected_only=True))
    for name in ("Contrastive.csv", "combined_artemis.csv", "combined_for_spreadsheets.csv"):
        assert [row["utterance"] for row in read_csv(tmp_path / name)] == [f"'{formula}"]
    assert pl.read_parquet(tmp_path / "annotations.parquet")["utterance"].item() == formula
    assert json.loads((tmp_path / "annotations.jsonl").read_text())["utterance"] == formula


@pytest.mark.parametrize(
    ("text", "written"),
    [
        *((text, f"'{text}") for text in ("=1+1", "+a", "-a", "@a", "＝1", "\rx", " =1", "'=1")),
        ("\t=1", "'\t'=1"),
        ("a;=1", "a;'=1"),
        ("a\r\n=1", "a\r\n'=1"),
        ("a;-1+cmd|x", "a;'-1+cmd|x"),
        *((text, text) for text in ("plain - text", "'tis so", "calm; - almost asleep", "I see:\n- sea\n- sky")),
    ],
)
def test_only_what_could_run_gets_an_apostrophe(text, written):
    assert defused(text) == written


@settings(max_examples=500)
@given(text=st.text("'\";\t\r\n \xa0\x1c=+-@＝(a", max_size=8))
def test_defusing_leaves_no_formula_and_is_undone_exactly(text):
    assert not re.search(r"(^|[;\t\r\n])[\s\"]*[=+@＝]|^-", defused(text))
    frame = defused_columns(pl.DataFrame({"text": [text], "number": [1]}))
    assert (frame["text"].item(), restored(defused(text))) == (defused(text), text)
    assert restored_columns(frame)["text"].item() == text
