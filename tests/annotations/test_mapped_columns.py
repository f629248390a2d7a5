"""Tables with headings of their own: mapped columns, raters, kept columns and names with no style."""

import json
from collections import Counter

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from collector.annotations.importing import import_annotations
from collector.annotations.merging import apply_pairs, undo_joins
from collector.annotations.tallies import in_dataset
from collector.core.errors import InputError
from collector.imports.paintings import undo_import
from collector.models import Annotation, Installation, Join, Painting, Source
from tests.support.audit import assert_consistent
from tests.support.gallery import import_rows, make_gallery, write_csv

ANN, BO = "5f1a2b3c4d5e6f7a8b9c0d1e", "60aa2b3c4d5e6f7a8b9c0d77"
HEADER = ["StartDate", "IPAddress", "RecipientEmail", "PROLIFIC_PID", "stimulus", "Q1", "Q2", "Q1_1", "Q11"]
QUESTIONS = ["Start Date", "IP Address", "Recipient Email", "PROLIFIC_PID", "stimulus", "You feel?\nPick one", *"abc"]
IMPORT_IDS = [json.dumps({"ImportId": name}, separators=",:") for name in HEADER]
ANSWERS = [
    ["2026-01-05 10:00:00", "192.0.2.7", "a@example.org", ANN, "p0.jpg", "Awe", "the sky", "4", "x"],
    ["2026-01-05 10:01:00", "192.0.2.7", "a@example.org", ANN, "p1.jpg", "Fear", "the dark", "", "x"],
    ["2026-01-05 11:00:00", "192.0.2.9", "b@example.org", BO, "p0.jpg", "Awe", "", "2", "x"],
    ["2026-01-05 12:00:00", "192.0.2.4", "c@example.org", "left-at-once", "", "", "", "", ""],
]
MAPPING = [("painting", "stimulus"), ("emotion", "Q1"), ("utterance", "Q2")]
RATER = ("rater", "PROLIFIC_PID")


@pytest.fixture
def survey(db, tmp_path):
    make_gallery(4, annotated=False)
    return write_csv(tmp_path / "survey.csv", [QUESTIONS, IMPORT_IDS, *ANSWERS], HEADER)


def add(path, *more, **options):
    return import_annotations([path], columns=[*MAPPING, *more], **options)["files"][0]


def held(*fields):
    return list(in_dataset().order_by("pk").values_list(*fields))


def kept():
    return [cells and list(json.loads(cells).values()) for (cells,) in held("kept")]


@pytest.mark.parametrize("form", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_a_qualtrics_export_gives_pseudonyms_and_only_the_picked_columns(survey, form):
    path, frame = survey.with_suffix(f".{form}"), pd.DataFrame([QUESTIONS, IMPORT_IDS, *ANSWERS], columns=HEADER)
    {
        "csv": lambda: None,
        "tsv": lambda: frame.to_csv(path, sep="\t", index=False, encoding="utf-16"),
        "xlsx": lambda: frame.drop(1).to_excel(path, index=False),  # a workbook has no row of import ids
        "parquet": lambda: frame.to_parquet(path),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True),
    }[form]()
    report = add(path, RATER, keep=["Q1_1"], encoding="utf-16" if form == "tsv" else "utf-8")
    assert (report["rows"], report["added"], report["raters"], report["kept_columns"]) == (3, 3, 2, ["Q1_1"])
    assert report["unused_columns"] == ["StartDate", "IPAddress", "RecipientEmail", "Q11"]
    assert held("painting__key", "utterance") == [
        ("Baroque/p0", "the sky"),
        ("Cubism/p1", "the dark"),
        ("Baroque/p0", ""),
    ]
    assert kept() == [["4"], [None], ["2"]]
    first, second, third = held("rater")
    assert first == second != third
    everything = str([report, *Annotation.objects.values(), *Source.objects.values()])
    assert [secret for secret in (ANN, BO, ANN[:16], "192.0.2", "example.org") if secret in everything] == []


def test_a_label_studio_export_finds_its_pictures_and_keeps_lists_as_text(gallery, tmp_path):
    images = ["/data/upload/3/cb044c20-p1.jpg", "/data/local-files/?d=Baroque/p%30.jpg"]
    rows = [{"image": image, "choice": "Awe", "annotator": 1, "lead_time": 2.5, "tags": ["a", "b"]} for image in images]
    (path := tmp_path / "project.json").write_text(json.dumps(rows))
    flags = ["--column", "emotion=choice", "--column", "rater=annotator", "--keep", "lead_time", "--keep", "tags"]
    call_command("import_annotations", path, *flags)
    assert held("painting__key")[-2:] == [("Cubism/p1",), ("Baroque/p0",)]
    assert kept()[-2:] == [["2.5", "a; b"]] * 2


def test_one_id_is_one_person_in_every_file_and_another_key_gives_another_pseudonym(db):
    def pseudonym(given, name):
        report = import_rows([["S", name, "awe", given]], ["style", "painting", "emotion", "rater"])
        return held("rater")[-1][0], report["known_raters"]

    first, _ = pseudonym("Ann@Example.org", "a")
    assert pseudonym(" ann@example.org", "b") == pseudonym(first, "c") == (first, 1)
    assert pseudonym("7", "d")[0] == pseudonym("7.0", "e")[0] != first
    assert pseudonym("NA", "f") == pseudonym("{{%PROLIFIC_PID%}}", "g") == (None, 0)
    assert pseudonym("0123456789abcdef", "h")[0] != "0123456789abcdef"
    Installation.objects.update(key="another installation's")
    assert pseudonym("ann@example.org", "i")[0] != first


@pytest.mark.parametrize(
    ("more", "keep", "message"),
    [
        ([RATER], ["PROLIFIC_PID"], "raters' ids"),
        ([("rater", "IPAddress")], ["Q2"], "read as utterance"),
        ([], ["Q9"], "No column is called Q9"),
        ([("rater", "Worker")], [], "No column is called Worker"),
    ],
)
def test_a_wrong_choice_of_columns_is_refused_in_words_that_name_no_flag(survey, more, keep, message):
    with pytest.raises(InputError, match=message) as refusal:
        add(survey, *more, keep=keep)
    assert (refusal.value.details, "--" in str(refusal.value), held("pk")) == ({"mend": "columns"}, False, [])


def test_a_second_column_with_the_raters_ids_cannot_be_kept(db):
    with pytest.raises(InputError, match='"link" holds the raters\' ids'):
        import_rows([["S/p", "awe", ANN, f"?pid={ANN}"]], ["painting", "emotion", "rater", "link"], keep=["link"])


def test_bad_rows_name_their_flags_only_in_the_command(db, tmp_path):
    path = write_csv(tmp_path / "a.csv", [["S/p", "meh"]], ["painting", "emotion"])
    with pytest.raises(InputError) as refusal:
        import_annotations([path])
    assert "--" not in str(refusal.value)
    assert refusal.value.details == {"mend": "skip_bad_rows", "unknown_labels": [("meh", 1)]}
    with pytest.raises(CommandError, match=r"(?s)--label.*--skip-bad-rows"):
        call_command("import_annotations", path)


def test_the_same_file_again_fills_in_raters_and_columns_and_undo_takes_them_out(survey):
    add(survey)
    preview, named = add(survey, RATER, dry_run=True), add(survey, RATER)
    assert preview | {"source": named["source"]} == named
    narrower = add(survey)
    assert (narrower["already_held"], narrower["source"]) == (3, None)
    wider = add(survey, RATER, keep=["Q1_1"])
    assert [(each["added"], each["filled_in"]) for each in (named, wider)] == [(0, 3), (0, 3)]
    with pytest.raises(InputError, match=r'with "Q1_1" kept\. To take that out of the dataset, undo import'):
        add(survey, RATER)
    again = add(survey, RATER, keep=["Q1_1"])
    assert (again["already_held"], again["source"], kept()) == (3, None, [["4"], [None], ["2"]])
    undo_import(wider["source"])
    assert (kept(), in_dataset().exclude(rater=None).count()) == ([None] * 3, 3)
    undo_import(named["source"])
    assert held("rater") == [(None,)] * 3
    assert_consistent()


@pytest.mark.parametrize(
    ("more", "keep", "message"),
    [
        ([("rater", "RecipientEmail")], ["Q1_1"], 'the column "PROLIFIC_PID" as rater'),
        ([RATER, ("art_style", "Q11")], ["Q1_1"], "no column as art_style"),
        ([RATER], ["Q11"], r'now left out \("Q1_1"\)'),
    ],
)
def test_the_same_file_is_refused_with_a_reading_that_would_double_or_hide_answers(survey, more, keep, message):
    add(survey, RATER, keep=["Q1_1"])
    with pytest.raises(InputError, match=f"{message}.* undo import"):
        add(survey, *more, keep=keep, skip_bad_rows=True)
    assert Source.objects.count() == 1


def test_an_import_from_before_mapping_counts_as_read_by_the_usual_headings(db, tmp_path):
    path = write_csv(tmp_path / "a.csv", [["S/p", "awe", "fear", "7"]], ["image", "label", "second", "participant"])
    import_annotations([path], columns=[("rater", "")])
    Source.objects.update(headings={})
    with pytest.raises(InputError, match='"label" as emotion'):
        import_annotations([path], columns=[("emotion", "second")])
    assert import_annotations([path])["files"][0]["filled_in"] == 1


def test_a_row_with_several_answers_is_imported_once_for_each(db, tmp_path):
    path = write_csv(tmp_path / "wide.csv", [[ANN, "S/a", "awe", "S/b", "fear"]], ["rater", "1_p", "1_e", "2_p", "2_e"])
    for turn in "121":
        import_annotations([path], columns=[("painting", f"{turn}_p"), ("emotion", f"{turn}_e")])
    assert (held("painting__name"), Source.objects.count()) == ([("a",), ("b",)], 2)


def test_a_bare_name_needs_exactly_one_picture(db):
    header = ["painting", "emotion"]
    with pytest.raises(InputError, match=r"No column is called art_style.*Import the pictures first") as refusal:
        import_rows([["p0", "awe"]], header)
    assert refusal.value.details == {"mend": "columns"}
    make_gallery(4, annotated=False)
    for style, name in (("Tate", "p1"), ("Tate", "1975/12"), ("Tate", "27992")):
        Painting.objects.create(key=f"{style}/{name}", art_style=style, name=name, digest="d")
    names = ["p0", "1975/12", "27992.0", "New/p0", "p1", "p9"]
    report = import_rows([[name, "awe"] for name in names], header, skip_bad_rows=True)
    assert held("painting__key") == [("Baroque/p0",), ("Tate/1975/12",), ("Tate/27992",), ("New/p0",)]
    assert [row["cause"] for row in report["skipped"]] == [
        'pictures of several styles are called "p1" (Cubism, Tate)',
        'no picture is called "p9", and the row gives no style',
    ]


def test_joining_two_names_makes_one_answer_of_one_raters_two_rows_and_parting_restores_them(db):
    [picture] = make_gallery(1, annotated=False)
    for name, raters in (("Baroque/p0", "ab"), ("Baroque/p-0", "bc")):
        import_rows([[name, "awe", rater] for rater in raters], ["painting", "emotion", "rater"])
    before = held("painting__key", "rater")
    apply_pairs([(Painting.objects.get(name="p-0").pk, picture.pk)])
    assert (len(held("rater")), len(set(held("rater")))) == (3, 3)
    undo_joins([Join.objects.get().pk])
    assert held("painting__key", "rater") == before


def test_a_new_surveys_votes_are_not_taken_for_the_texts_of_strangers(gallery):
    assert import_rows([["p0", "awe", "a"]], ["painting", "emotion", "rater"])["added"] == 1


# Each person has one answer. A file has some people, and may lack the texts, the raters or the other column.
PEOPLE = {"a": "sun", "b": "sun", "c": "sea", "d": "", "e": ""}
extracts = st.tuples(st.sets(st.sampled_from("abcde"), min_size=1), st.booleans(), st.booleans(), st.booleans())


def add_extract(people, has_texts, has_raters, has_more, **options):
    rows = [["S/p", "awe", PEOPLE[each] * has_texts, each * has_raters, each] for each in sorted(people)]
    header = ["painting", "emotion", "utterance", "rater", f"about {has_texts} {has_raters} {has_more}"]
    return import_rows(rows, header, keep=header[4:] if has_more else [], **options)


@pytest.mark.slow
@settings(max_examples=20)
@given(files=st.lists(extracts, min_size=2, max_size=4))
@example(files=[(set("acd"), True, False, False), (set("ac"), False, True, False), (set("ac"), True, True, False)])
@example(files=[({"a"}, False, True, False), ({"a"}, True, False, False), ({"a"}, True, True, False)])
def test_overlapping_files_count_everybody_whom_they_name_and_nobody_twice(db, files):
    with transaction.atomic():
        states, sources, doubtful = [], [], 0
        for number, file in enumerate(files, 1):
            states.append(Counter(held("utterance", "rater", "kept")))
            preview, report = add_extract(*file, dry_run=True), add_extract(*file)
            assert preview | {"file": report["file"], "source": report["source"]} == report
            # A file that shows two such rows to be one person's makes them one.
            assert 0 <= report["added"] - (in_dataset().count() - states[-1].total()) <= doubtful
            sources.append(report["source"])
            named = {each for people, _, has_raters, _ in files[:number] if has_raters for each in people}
            fewest = max(len(named), *(len(people) for people, *_ in files[:number]))
            # Nothing shows that a named vote and a text with no name are by one person.
            votes, texts = (
                {each for people, *has in files[:number] if has[:2] == wanted for each in people if PEOPLE[each]}
                for wanted in ([False, True], [True, False])
            )
            doubtful = sum(any(PEOPLE[each] == PEOPLE[other] for other in texts) for each in votes)
            most = len({each for people, *_ in files[:number] for each in people}) + len(votes & texts)
            assert fewest <= in_dataset().count() <= most
            raters = [rater for (rater,) in held("rater") if rater]
            assert len(raters) == len(set(raters)) == len(named)
        for source, state in zip(sources[::-1], states[::-1], strict=True):
            if source:
                undo_import(source)
            assert Counter(held("utterance", "rater", "kept")) == state
        assert_consistent()
        transaction.set_rollback(True)
