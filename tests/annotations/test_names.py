"""Garbled names, and a museum's metadata."""

import unicodedata

import pytest

from collector.annotations.matching import Named, find_mismatches, likely_pairs
from collector.annotations.merging import apply_pairs
from collector.annotations.tallies import in_dataset
from collector.core.errors import InputError
from collector.imports.change_log import ChangeLog, revert
from collector.imports.metadata_sheet import apply_sheet
from collector.imports.paintings import import_paintings
from collector.imports.reports import describe_paintings
from collector.imports.sheet_reading import read_sheet
from collector.models import Annotation, Painting, Source, Tag
from collector.pictures import tags
from collector.pictures.hiding import set_hidden
from tests.imports.test_pictures import save
from tests.support.audit import assert_consistent
from tests.support.gallery import import_rows, write_csv
from tests.support.importing import pictures_in, store

CLEAN = "joaquín-example_boats-1"
GARBLED = [
    CLEAN.encode().decode("latin-1").lower(),
    CLEAN.encode().decode("cp437"),
    unicodedata.normalize("NFD", CLEAN).encode().decode("cp437"),
    CLEAN.encode().decode("latin-1").encode().decode("cp866"),
    CLEAN.encode().decode("latin-1").lower().encode().decode("cp866").encode().decode("cp437"),
    CLEAN.encode().decode("mac-roman"),
    CLEAN.encode("ascii", "replace").decode(),
    "Joaquin Example_Boats 1",
]


@pytest.mark.parametrize("picture", GARBLED)
@pytest.mark.parametrize("name", [CLEAN, GARBLED[0]])
def test_a_garbled_name_is_paired_with_its_picture_and_no_other(name, picture):
    others = [f"S/{picture[:-1]}2", f"S/{picture.replace('oats', 'oat')}", f"T/{picture}"]
    pictures = [Named(n, key, 0) for n, key in enumerate([f"S/{picture}", *others])]
    assert [pair[1].id for pair in likely_pairs([Named(9, f"S/{name}", 1)], pictures)] == [0]


@pytest.mark.parametrize(
    ("name", "picture", "is_paired"),
    [
        ("repin_утро", "repin_вечер", False),
        ("repin_мой", "repin_мои", False),
        ("hokusai_富士", "hokusai_浪", False),
        ("painter_côte", "painter_côté", False),
        ("painter_study-é", "painter_study-ü", False),
        ("repin_утро", "repin_", False),
        ("repin_утро", "Repin Утро", True),
        ("repin_утро", "repin_утро".encode().decode("cp437"), True),
        ("hokusai_富士", "hokusai_富士".encode().decode("latin-1"), True),
        ("müller_straße", "mueller_strasse", True),
    ],
)
def test_another_word_is_not_damage(name, picture, is_paired):
    for one, other in ((name, picture), (picture, name)):
        assert len(likely_pairs([Named(9, f"S/{one}", 1)], [Named(0, f"S/{other}", 0)])) == is_paired


def test_a_name_that_could_mean_two_pictures_is_left_alone():
    assert likely_pairs([Named(9, f"S/{CLEAN}", 1)], [Named(n, f"S/{GARBLED[n]}", 0) for n in (0, 1)]) == []


def join_all():
    return apply_pairs([(named.id, pictured.id) for named, pictured in find_mismatches().pairs])


def test_nothing_is_joined_until_confirmed_and_then_both_spellings_hold(db, tmp_path):
    save(tmp_path / "S" / f"{GARBLED[1]}.jpg")
    store(tmp_path)
    rows = [["S", CLEAN, "awe", "", 2]] * 2
    assert import_rows(rows)["without_picture"] == 2
    assert (Painting.objects.count(), join_all()) == (2, 1)
    painting = Painting.objects.get()
    assert (painting.name, painting.width, painting.annotations.count()) == (CLEAN, 60, 2)
    assert (store(tmp_path).unchanged, import_rows(rows)["added"]) == (1, 0)
    assert import_rows([["S", GARBLED[1], "awe", "", 2]])["added"] == 0
    assert_consistent()


def test_rows_imported_under_two_spellings_are_not_doubled_by_joining(db, tmp_path):
    save(tmp_path / "S" / f"{CLEAN}.jpg")
    store(tmp_path)
    import_rows([["S", GARBLED[0], "awe", "sun", 3]] * 2 + [["S", GARBLED[0], "fear", "sea", 3]])
    import_rows([["S", CLEAN, "awe", "sun", 2], ["S", CLEAN, "anger", "sky", 2]])
    join_all()
    assert sorted(in_dataset().values_list("utterance", flat=True)) == ["sea", "sky", "sun", "sun"]
    assert sum(Source.objects.filter(of_pictures=False).values_list("rows", flat=True)) == 4
    assert_consistent()


@pytest.fixture
def museum(db, tmp_path):
    folder = tmp_path / "Scans"
    for name in ("inv-1.JPG", "inv-2.jpg", "inv-3.jpg"):
        save(folder / name)
    store(folder)

    def apply(rows):
        path = write_csv(
            tmp_path / "sheet.csv", rows, ["File Name", "Title", "Artist", "Style", "Rights", "Hidden"], delimiter=";"
        )
        pictures = pictures_in(folder)
        sheet, log = read_sheet(path, pictures), ChangeLog("sheet")
        apply_sheet(sheet, log)
        return sheet.report(pictures), log

    apply.folder = folder
    return apply


def described():
    return list(Painting.objects.order_by("name").values_list("key", "title", "artist", "rights", "hidden"))


def test_a_sheet_describes_restyles_and_hides_and_can_be_undone(museum):
    before = described()
    report, log = museum(
        [
            ["inv-1.jpg", "Dawn", "A. N.", "Baroque", "CC0", "no"],
            ["Scans\\INV-2", "", "", "", "", "Yes"],
            ["inv-9.jpg", *"xxxx", ""],
        ]
    )
    assert described() == [
        ("Baroque/inv-1", "Dawn", "A. N.", "CC0", False),
        ("Scans/inv-2", "", "", "", True),
        before[2],
    ]
    assert report["mismatches"] == [{"line": 4, "cause": "no picture is called inv-9.jpg"}]
    assert report["pictures_without_row"] == ["Scans/inv-3"]
    assert store(museum.folder).unchanged == 3
    revert(log.source)
    assert (described(), store(museum.folder).unchanged) == (before, 3)


def test_what_a_sheet_hides_stays_hidden_when_a_tag_that_hid_it_too_goes(museum):
    tag = Tag.objects.create(name="nude", hides=True)
    tags.correct(tag, Painting.objects.values_list("pk", flat=True), present=True)
    museum([["inv-1.jpg", "", "", "", "", "yes"], ["inv-2.jpg", "", "", "", "", "no"]])
    assert [row[-1] for row in described()] == [True] * 3
    tags.delete(tag)
    assert [row[-1] for row in described()] == [True, False, False]


def test_hiding_wins_where_the_rows_of_duplicates_disagree_and_can_be_undone(museum):
    Painting.objects.exclude(name="inv-3").update(twin_group=Painting.objects.get(name="inv-1").pk)
    logs = []
    for _ in range(2):
        logs.append(museum([["inv-1.jpg", "", "", "", "", "no"], ["inv-2.jpg", "", "", "", "", "yes"]])[1])
        assert [row[-1] for row in described()] == [True, True, False]
    assert logs[1].source.pk is None
    revert(logs[0].source)
    assert [row[-1] for row in described()] == [False] * 3


def test_undoing_a_sheet_never_shows_a_duplicate_that_staff_hid(museum):
    first = Painting.objects.get(name="inv-1")
    set_hidden([first.pk], hidden=True)
    _, log = museum([["inv-2.jpg", "", "", "", "", "yes"]])
    Painting.objects.exclude(name="inv-3").update(twin_group=first.pk)
    revert(log.source)
    assert [row[-1] for row in described()] == [True, True, False]


def test_a_style_from_the_sheet_links_the_annotations_that_use_it(museum):
    import_rows([["Baroque", "inv-1", "awe", "", 1]])
    _, log = museum([["inv-1", "", "", "Baroque", "", ""]])
    assert Annotation.objects.get().painting.width == 60
    revert(log.source)
    assert (Annotation.objects.get().painting.width, Painting.objects.get(key="Scans/inv-1").width) == (0, 60)
    assert_consistent()


@pytest.mark.parametrize(
    ("given", "matches"),
    [
        ("01.jpg", True),
        ("./Rivers/01.JPG", True),
        ("corot/rivers/01", True),
        ("D:\\Old disk\\rivers\\01.tif", True),
        ("bridges/01.jpg", False),
        ("sisley/rivers/01.jpg", False),
        ("https://example.org/bridges/01.jpg", False),
        ("", False),
    ],
)
def test_a_row_that_names_another_folder_is_another_picture(db, tmp_path, given, matches):
    save(tmp_path / "corot/rivers/01.jpg")
    path = write_csv(tmp_path / "sheet.csv", [[given, "Ford"]], ["file_name", "title"])
    sheet = read_sheet(path, pictures_in(tmp_path / "corot"), encoding="utf-8")
    assert (list(sheet.rows), len(sheet.mismatches)) == ((["rivers/01"], 0) if matches else ([], 1))


@pytest.mark.parametrize(
    ("rows", "matched_line"),
    [
        ([["01.jpg", "bridges"], ["01.jpg", "rivers"]], 3),
        ([["01.png", ""], ["01.jpg", ""]], 3),
        ([["C:/art/corot/rivers/01.jpg", ""], ["C:/art/sisley/rivers/01.jpg", ""]], 2),
    ],
)
def test_of_two_rows_for_namesakes_only_the_pictures_own_is_taken(db, tmp_path, rows, matched_line):
    for name in ("01.jpg", "01.png"):
        save(tmp_path / "corot/rivers" / name)
    path = write_csv(tmp_path / "sheet.csv", rows, ["file_name", "style"])
    sheet = read_sheet(path, pictures_in(tmp_path / "corot"), encoding="utf-8")
    assert ([row["line"] for row in sheet.rows.values()], len(sheet.mismatches)) == ([matched_line], 1)


def test_a_style_that_names_another_folder_means_a_picture_there(db, tmp_path):
    for name in ("rivers/01.jpg", "bridges/02.jpg"):
        save(tmp_path / name)
    path = write_csv(tmp_path / "sheet.csv", [["01.jpg", "bridges"]], ["file_name", "style"])
    sheet = read_sheet(path, pictures_in(tmp_path), encoding="utf-8")
    assert sheet.mismatches == [(2, "no picture is called 01.jpg; if the row means rivers/01.jpg, write that")]


def test_a_sheet_shows_again_what_a_sheet_hid_but_not_what_staff_hid(museum):
    museum([["inv-1", "", "", "", "", "yes"], ["inv-2", "", "", "", "", "no"]])
    set_hidden([Painting.objects.get(name="inv-2").pk], hidden=True)
    report, _ = museum([[name, "", "", "", "", "no"] for name in ("inv-1", "inv-2")])
    assert [row[-1] for row in described()] == [False, True, False]
    assert "stays hidden" in report["mismatches"][0]["cause"]


def test_a_new_style_is_reported_and_stays_while_later_annotations_use_it(museum):
    report, log = museum([["inv-1", "", "", "Baroque", "", ""]])
    assert report["restyled"] == ["Scans/inv-1 to Baroque"]
    later = import_rows([["Baroque", "inv-1", "awe", "", 1]])
    with pytest.raises(InputError, match=f"Import {later['source']} came after"):
        revert(log.source)


def test_a_whole_catalogue_gives_a_short_report_that_names_its_unused_columns(museum, tmp_path):
    rows = [["inv-1.jpg", "no", "Oil"], *([f"lent-{n}.jpg", "perhaps", "Ink"] for n in range(500)), ["", "", "Ink"]]
    path = write_csv(tmp_path / "all.csv", rows, ["file_name", "hidden", "Medium"])
    lines = describe_paintings(import_paintings(museum.folder, metadata=path, dry_run=True))
    assert len(lines) < 20
    assert {
        "Metadata: 1 rows matched, 500 mismatched.",
        "  and 490 more",
        "  Other columns that will be kept: 1 (Medium)",
    } < {*lines}


def test_a_bad_cell_refuses_the_sheet(museum):
    before = described()
    with pytest.raises(InputError, match=r'line 3: hidden is "maybe".*\n.*line 4: inv-1 is also on line 2'):
        museum(
            [["inv-1", "Dawn", "", "", "", ""], ["inv-2", "", "", "", "", "maybe"], ["inv-1", "Dusk", "", "", "", ""]]
        )
    assert described() == before


def test_metadata_never_reaches_a_participant(gallery, make_study, person):
    Painting.objects.update(title="Secret title", artist="Secret artist")
    page = person().join(make_study().link).text
    assert not any(word in page for word in ("Secret", "Baroque", "Cubism"))
