"""Metadata columns that paintings have no field for: importing them, finding by them, and limiting a study."""

import io
import re
from html import unescape

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from collector.balance.snapshot import load_snapshot
from collector.core.errors import InputError
from collector.imports.change_log import ChangeLog, revert
from collector.imports.metadata_sheet import apply_sheet
from collector.imports.paintings import import_paintings
from collector.imports.reports import describe_paintings
from collector.imports.sheet_reading import read_sheet
from collector.labels.configuring import configure
from collector.models import Detail, Painting, Source, Study
from collector.pictures.sources.listing import PictureFile
from tests.imports.test_pictures import save, scene
from tests.support.gallery import make_gallery, write_csv
from tests.support.importing import pictures_in, store

AUSTRIA, DECOMPOSED = "\u00d6sterreich", "O\u0308sterreich"


@pytest.fixture
def describe(db, tmp_path):
    """Applies a sheet to the stored paintings, and returns its import."""

    def apply(header, rows):
        pictures = [
            PictureFile(tmp_path / f"{each.key}.jpg", each.art_style, each.name, each.key)
            for each in Painting.objects.all()
        ]
        path, log = write_csv(tmp_path / "sheet.csv", rows, ["file_name", *header]), ChangeLog("sheet")
        apply_sheet(read_sheet(path, pictures, encoding="utf-8"), log)
        return log.source

    return apply


@pytest.fixture
def catalogue(gallery, describe):
    """The first six paintings are Austrian, and the odd ones are of 1889."""
    rows = [[f"p{n}", AUSTRIA if n < 6 else "France & co", 1888 + n % 2, f"Artist {n % 4}"] for n in range(40)]
    return describe(["Country", "Année", "Artist"], rows)


def details():
    return {
        (name, column): value for name, column, value in Detail.objects.values_list("painting__name", "column", "value")
    }


def queries_of(action):
    with CaptureQueriesContext(connection) as queries:
        action()
    return len(queries)


def test_later_sheets_change_only_their_filled_cells_and_each_can_be_undone(gallery, describe):
    header, rows = ["Année", "Medium", "Title"], [["p0", "1889", "Oil", "Dawn"], ["p1", "1890", "", ""]]
    first = describe(header, rows)
    held = {("p0", "Année"): "1889", ("p0", "Medium"): "Oil", ("p1", "Année"): "1890"}
    assert (details(), describe(header, rows).pk) == (held, None)
    second = describe(["ANNÉE", "medium", "artist"], [["p0", "1900", "", "Corot"], ["p1", "", "Ink", ""]])
    assert details() == held | {("p0", "Année"): "1900", ("p1", "Medium"): "Ink"}
    assert Painting.objects.values_list("title", "artist").get(name="p0") == ("Dawn", "Corot")
    revert(second)
    assert (details(), Painting.objects.values_list("title", "artist").get(name="p0")) == (held, ("Dawn", ""))
    revert(first)
    assert (details(), Painting.objects.get(name="p0").title) == ({}, "")


def test_repeated_rows_join_their_values_and_long_ones_are_whole(gallery, describe):
    describe(["Keyword", "Text"], [["p0", word, "x" * 50_000] for word in ("river", "boat", "river")])
    assert details() == {("p0", "Keyword"): "river; boat", ("p0", "Text"): "x" * 50_000}


def test_hundreds_of_columns_are_kept_and_undone(gallery, describe):
    source = describe([f"c{n}" for n in range(1000)], [[f"p{n}", *range(1000)] for n in range(6)])
    assert Detail.objects.count() == 6000
    revert(source)
    assert not Detail.objects.exists()


def test_a_sheet_is_written_and_undone_in_bulk(gallery, describe):
    def cost(size):
        rows = [[f"p{n}", "Dawn", "1889"] for n in range(size)]
        return queries_of(lambda: revert(describe(["title", "year"], rows)))

    assert cost(2) == cost(40)


def test_a_preview_names_the_kept_columns_and_an_older_report_is_still_described(db, tmp_path):
    save(tmp_path / "rivers/01.jpg")
    sheet = write_csv(tmp_path / "sheet.csv", [["01", "1889", ""], ["02", "", "x"]], ["file_name", "Year", "Loan"])
    report = import_paintings(tmp_path / "rivers", metadata=sheet, dry_run=True)
    lines = {"  Other columns that will be kept: 1 (Year)", "  Columns that were not used: Loan"}
    assert (lines < set(describe_paintings(report)), details()) == (True, {})
    del report["metadata"]["kept_columns"]
    assert not any("kept" in line for line in describe_paintings(report))


def test_only_a_different_picture_loses_the_details_and_undo_brings_them_back(describe, tmp_path):
    save(tmp_path / "old/rivers/01.jpg", scene(1))
    store(tmp_path / "old")
    describe(["year", "place"], [["01", "1889", "Arles"]])
    held = details()
    save(tmp_path / "rescan/rivers/01.jpg", scene(1, (640, 480)))
    assert (store(tmp_path / "rescan").changed, details()) == (1, held)

    save(tmp_path / "other/rivers/01.jpg", scene(2))
    pictures, log = pictures_in(tmp_path / "other"), ChangeLog("other")
    store(tmp_path / "other", log)
    assert details() == {}
    path = write_csv(tmp_path / "other.csv", [["01", "1901", "Ink"]], ["file_name", "year", "medium"])
    apply_sheet(read_sheet(path, pictures, encoding="utf-8"), log)
    revert(Source.objects.latest("pk"))
    assert details() == held


def found(admin, address="", **query):
    response = admin.get(address or reverse("admin:paintings"), query)
    return [int(painting.name[1:]) for painting, _ in response.context["paintings"]]


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ({"q": "österr 1889"}, [1, 3, 5]),
        ({"q": f"{DECOMPOSED} cubism"}, [1, 3, 5]),
        ({"q": "country"}, []),
        ({"column": "COUNTRY", "value": DECOMPOSED, "style": "Baroque"}, [0, 2, 4]),
        ({"column": "Country", "value": "France"}, []),
        ({"column": "artist", "value": "Artist 1", "q": "sterreich"}, [1, 5]),
        ({"value": AUSTRIA}, range(6)),
        ({"column": "Country"}, range(40)),
        ({"column": "title"}, []),
        ({"column": "nothing", "value": "x"}, []),
        ({"tag": "x", "without": "9" * 30, "show": "?", "page": "last"}, range(40)),
    ],
)
def test_the_paintings_page_searches_and_filters_by_metadata(catalogue, admin, query, numbers):
    assert found(admin, **query) == list(numbers)


def test_a_paintings_details_link_to_the_others_that_have_them(catalogue, describe, gallery, admin):
    describe(["Text"], [["p7", "<b>long</b> " * 500]])
    html = admin.get(reverse("admin:painting", args=[gallery[7].pk])).text
    links = map(unescape, re.findall(r'href="([^"]*\?column=[^"]*)"', html))
    assert [found(admin, link) for link in links] == [list(range(1, 40, 2)), list(range(6, 40))]
    assert html.count("&lt;b&gt;long") == 500


@pytest.mark.parametrize("size", [4, 40])
def test_the_pages_take_the_same_queries_at_any_size(describe, admin, size):
    first = make_gallery(size)[0]
    describe([f"c{n}" for n in range(size)], [[f"p{n}", *["oil"] * size] for n in range(size)])
    addresses = [reverse("admin:paintings") + "?q=oil&column=c1&value=oil", reverse("admin:painting", args=[first.pk])]
    admin.get(addresses[0])
    assert [queries_of(lambda address=address: admin.get(address)) for address in addresses] == [17, 21]


def test_with_the_subject_image_only_users_own_text_says_painting(describe, admin):
    def words(name, *arguments, **query):
        main = admin.get(reverse(f"admin:{name}", args=arguments), query).text.partition('<main class="dp">')[2]
        return re.findall("painting.?", re.sub(r'(href|action|name|data-[\w-]+)="[^"]*"', "", main), re.I)

    configure({"subject": "image"})
    assert words("paintings") == []
    first = make_gallery(annotated=False)[0]
    describe(["Kind"], [["p0", "A painting!"]])
    assert words("paintings") == words("paintings", q="none") == words("pairs") == []
    assert words("painting", first.pk) == ["painting!"]


def create_study(*conditions):
    call_command("create_study", "pilot", *(f"--where={each}" for each in conditions), stdout=io.StringIO())
    return Study.objects.get()


@pytest.mark.parametrize(
    ("conditions", "numbers"),
    [
        ([f"Country={AUSTRIA}"], range(6)),
        ([f"country={DECOMPOSED}", "ANNE\u0301E=1889"], [1, 3, 5]),
        (["Artist=Artist 1", "artist=Artist 2", f"Country={AUSTRIA}"], [1, 2, 5]),
        (["Année=1888"], range(0, 40, 2)),
    ],
)
def test_where_limits_a_studys_anchors_and_balance(catalogue, gallery, conditions, numbers):
    study = create_study(*conditions)
    biased = {gallery[n].pk for n in numbers if n < 20}
    assert set(study.anchors.values_list("painting", flat=True)) == biased
    assert load_snapshot().members(study).nonzero()[0].tolist() == [gallery[n].pk for n in numbers]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (["Land=France"], "No metadata column is called Land. The columns: artist, Année, Country."),
        (
            ["country=France"],
            f'the Country "France". A value must match exactly. The commonest: "France & co", "{AUSTRIA}".',
        ),
        (["artist=Corot"], 'The commonest: "Artist 0", "Artist 1"'),
        (["Année=1888", "artist=Artist 1"], "No painting passes all of the study's filters"),
    ],
)
def test_a_where_that_matches_nothing_is_refused(catalogue, conditions, message):
    with pytest.raises(CommandError, match=re.escape(message)):
        create_study(*conditions)
    assert not Study.objects.exists()


def test_the_metadata_that_limits_a_running_study_cannot_be_undone(catalogue, describe):
    create_study(f"country={AUSTRIA}")
    revert(describe(["Country", "Medium"], [["p0", "", "Oil"], ["p30", "Spain", ""]]))
    with pytest.raises(InputError, match="pilot is limited by Country"):
        revert(catalogue)
    Study.objects.update(state=Study.State.CLOSED)
    revert(catalogue)
    assert details() == {}
