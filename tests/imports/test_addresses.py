"""Tables of addresses, under the headings that museums publish. The rows are made up."""

import json

import pytest

from collector.core.errors import InputError
from collector.imports.reports import describe_paintings
from collector.models import Source
from collector.pictures.sources.address_table import LAYOUT
from collector.tables.first_rows import first_rows
from collector.tables.proposals import propose
from tests.support.gallery import write_csv
from tests.support.host import jpeg

TATE = "id accession_number artist artistRole title year thumbnailCopyright thumbnailUrl url".split()
CLEVELAND = "id accession_number share_license_status title creators type url image_web image_print image_full".split()


@pytest.fixture
def tate(tmp_path, host):
    def row(number, picture):
        page = host.add(f"/artworks/{number}", b"<!DOCTYPE html>")
        return [number, f"A0000{number}", "Blake, W.", "artist", f"Work {number}", "1826", "", picture, page]

    rows = [row(1, host.add("/A00001_8.jpg", jpeg(1))), row(2, ""), row(3, f"{host.url}/gone.jpg?key=secret")]
    return write_csv(tmp_path / "artwork_data.csv", rows, TATE)


def test_a_museums_table_is_refused_until_its_columns_are_named_and_no_page_is_fetched(take, tate, host):
    with pytest.raises(InputError, match="No column is called file_name") as refusal:
        take(tate)
    assert "--column file_name=accession_number --column url=thumbnailUrl" in refusal.value.by_command
    with pytest.raises(InputError, match="url seems to hold pages, and thumbnailUrl pictures"):
        take(tate, columns=[("file_name", "id")])
    assert host.asked == []
    with pytest.raises(InputError, match="it is a web page, and not a picture"):
        take(tate, columns=[("file_name", "id"), ("url", "url")])


def test_rows_without_a_picture_are_normal_and_failures_are_listed(take, held, tate, host):
    columns = [("file_name", "accession_number"), ("url", "thumbnailUrl")]
    report = take(tate, columns=columns)
    assert held() == {
        "artwork_data/A00001": {"title": "Work 1", "artist": "Blake, W.", "id": "1", "artistRole": "artist"}
        | {"year": "1826", "url": f"{host.url}/artworks/1"}
    }
    assert describe_paintings(report)[:3] == [
        f"Skipped {tate} line 4 ({host.url}/gone.jpg): 127.0.0.1 answered 404 Not Found",
        "Pictures: 1 added, 0 changed, 0 unchanged, 1 skipped.",
        "  Rows that have no picture: 1.",
    ]
    host.add("/gone.jpg?key=secret", jpeg(3))
    host.asked.clear()
    assert (take(tate, columns=columns)["added"], host.asked) == (1, ["/gone.jpg?key=secret"])


def test_a_renamed_table_or_a_new_column_of_styles_downloads_nothing_again(take, held, tate, host):
    columns = [("file_name", "accession_number"), ("url", "thumbnailUrl")]
    take(tate, columns=columns)
    renamed = tate.rename(tate.with_name("artwork_data (1).csv"))
    take(renamed, columns=columns)
    assert list(held()) == ["artwork_data/A00001"]
    for _ in range(2):
        take(renamed, columns=[*columns, ("style", "year")])
        assert list(held()) == ["1826/A00001"]
    assert host.asked.count("/A00001_8.jpg") == 1


def test_the_likely_columns_of_clevelands_table_are_its_pictures_and_not_its_pages(tmp_path):
    pictures = [f"https://cdn.example/1916.1_{size}" for size in ("web.jpg", "print.jpg", "full.tif")]
    row = ["11", "1916.1", "CC0", "Reading", "J. D.", "Painting", "https://museum.example/art/1916.1", *pictures]
    table = first_rows(write_csv(tmp_path / "data.csv", [row], CLEVELAND), LAYOUT)
    assert propose(table, LAYOUT) == {
        "file_name": "accession_number",
        "url": "image_web",
        "title": "title",
        "artist": "creators",
        "rights": "share_license_status",
    }


def test_a_template_makes_addresses_of_ids(take, held, tmp_path, host):
    host.add("/iiif/2/7b%20a%3F/full/843,/0/default.jpg", jpeg(1))
    works = [
        {"id": 11, "image_id": "7b a?", "title": "Dawn", "term_titles": ["oil", "sky"]},
        {"id": 16, "image_id": None},
    ]
    (tmp_path / "artworks.jsonl").write_text("\n".join(map(json.dumps, works)))
    template = f"{host.url}/iiif/2/{{image_id}}/full/843,/0/default.jpg"
    report = take(tmp_path / "artworks.jsonl", columns=[("file_name", "id")], url_template=template)
    assert (held(), report["rows_without_picture"]) == (
        {"artworks/11": {"title": "Dawn", "term_titles": "oil; sky"}},
        1,
    )
    with pytest.raises(InputError, match="No column is called imageid2"):
        take(tmp_path / "artworks.jsonl", columns=[("file_name", "id")], url_template=f"{host.url}/{{imageid2}}")
    with pytest.raises(InputError, match="names a column in braces"):
        take(tmp_path / "artworks.jsonl", url_template=host.url)


@pytest.mark.parametrize(("heading", "columns"), [("id", [("file_name", "id")]), ("file_name", [])])
def test_ids_that_pandas_wrote_as_decimals_and_name_the_picture(take, held, tmp_path, host, heading, columns):
    host.add("/17.jpg", jpeg(1))
    path = write_csv(tmp_path / "a.csv", [["17.0", "Dawn"], ["", "Lost"]], [heading, "title"])
    take(path, columns=columns, url_template=f"{host.url}/{{{heading}}}.jpg")
    assert held() == {"a/17": {"title": "Dawn"}}


def test_repeated_rows_join_and_odd_rows_are_named(take, held, tmp_path, host):
    one, two = host.add("/1", jpeg(1)), host.add("/2", jpeg(2))
    rows = [["1", one, "sky"], ["1", one, "sea"], ["1", two, "no"], ["", two, ""], ["2", "file:///etc/hostname", ""]]
    report = take(write_csv(tmp_path / "a.csv", [*rows, ["3", "NULL", ""]], ["file_name", "url", "tag"]))
    assert (held(), report["rows_without_picture"]) == ({"a/1": {"tag": "sky; sea"}}, 1)
    reasons = [each["reason"].removeprefix(f"{tmp_path}/a.csv line 2 ({one}) ") for each in report["skipped"]]
    assert reasons == ["has the same style and name", "its file_name is empty", "it is not an http or https address"]


def test_a_bad_row_refuses_the_table_before_any_download_unless_it_is_skipped(take, held, tmp_path, host):
    (tmp_path / "a.csv").write_text(f"file_name,url\n1,{host.add('/1', jpeg(1))}\n2,one,too many\n")
    with pytest.raises(InputError, match="1 bad row") as refusal:
        take(tmp_path / "a.csv")
    assert (refusal.value.details, host.asked) == ({"mend": "skip_bad_rows"}, [])
    assert take(tmp_path / "a.csv", skip_bad_rows=True)["metadata"]["mismatches"][0]["line"] == 3


def test_a_table_can_itself_be_at_an_address_whose_key_is_not_kept(take, held, host):
    table = f"file_name,url\n1,{host.add('/1', jpeg(1))}\n".encode()
    take(host.add("/open/works.csv?key=secret", table))
    assert (list(held()), Source.objects.get().name) == (["works/1"], f"{host.url}/open/works.csv")


def test_a_preview_downloads_only_a_few(take, tmp_path, host):
    rows = [[number, host.add(f"/{number}", jpeg(1))] for number in range(100)]
    report = take(write_csv(tmp_path / "a.csv", rows, ["file_name", "url"]), dry_run=True)
    assert (report["added"], report["untried"], len(host.asked)) == (20, 80, 20)


def test_a_column_that_holds_no_addresses_is_never_proposed_as_one(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["11", "7b7a", "width: 6125"]], ["id", "image_id", "thumbnail"])
    assert "url" not in propose(first_rows(path, LAYOUT), LAYOUT)


def test_slashes_in_an_inventory_number_stay_in_the_name(take, held, tmp_path, host):
    numbers = ["1975/12", "RP-T/4/1", "RP-P/4/1"]
    rows = [[number, host.add(f"/{seed}", jpeg(seed))] for seed, number in enumerate(numbers)]
    take(write_csv(tmp_path / "a.csv", rows, ["file_name", "url"]), style="Prints")
    assert set(held()) == {f"Prints/{number}" for number in numbers}


def test_another_table_of_the_same_name_replaces_no_picture(take, tmp_path, host):
    take(write_csv(tmp_path / "data.csv", [["1", host.add("/a", jpeg(1))]], ["file_name", "url"]))
    with pytest.raises(InputError, match="a different picture than data/1"):
        take(write_csv(tmp_path / "data.csv", [["1", host.add("/b", jpeg(2))]], ["file_name", "url"]))


def test_a_column_called_image_is_proposed_for_what_it_holds(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["7", "https://museum.example/7.jpg"]], ["Object ID", "Image"])
    assert propose(first_rows(path, LAYOUT), LAYOUT) == {"file_name": "Object ID", "url": "Image"}
