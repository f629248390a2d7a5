"""Importing through the console and the API: drops, columns, and the controls that mend a refusal."""

import json
import os
import re
import shutil
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from collector.core.errors import InputError
from collector.core.storage import delete_folder, walk
from collector.fetching.public_addresses import NOT_PUBLIC
from collector.imports import drops, requests, uploads
from collector.models import Annotation, Job, Painting, Source
from tests.imports.test_zips import write_zip
from tests.support.host import jpeg

pytestmark = pytest.mark.usefixtures("without_clip")
SURVEY = (
    "IPAddress,RecipientEmail,WorkerId,Stimulus,Q1,Q2_why,Confidence\n"
    "203.0.113.9,one@example.org,W-771,Baroque/p0,awe,The light is enormous,5\n"
    "203.0.113.7,two@example.org,W-772,Baroque/p0,fear,The sky seems to fall,2\n"
)


@pytest.fixture(autouse=True)
def no_earlier_uploads():
    for folder in ("drops", "uploads"):
        delete_folder(folder)


def begin(client, files):
    listing = [[path, len(data), 1700000000000] for path, data in files.items()]
    return client.post(reverse("admin:drops"), json.dumps(listing), "application/json")


def send(client, address, offset, data):
    return client.patch(address, data, "application/offset+octet-stream", headers={"Upload-Offset": str(offset)})


def drop(client, files):
    begun = begin(client, files).json()
    assert send(client, begun["address"], 0, b"".join(files.values())).status_code == 204
    return begun["drop"]


def names_no_flag(page):
    return not re.search(r"(?<![\w-])--[a-z]|diptych (undo|match|import)", page.text.partition("<main")[2])


def test_a_drop_resumes_from_another_tab_and_takes_no_byte_twice(admin, tab, run_jobs, held):
    files = {"Works/Baroque/a.jpg": jpeg(1), "Works/empty.txt": b"", "Works/Rococo/é.jpg": jpeg(2)}
    whole, first = b"".join(files.values()), begin(admin, files).json()
    assert send(admin, first["address"], 0, whole[:1000])["Upload-Offset"] == "1000"
    early = tab("data").press("Import paintings", pictures=first["drop"])
    assert "of the files has arrived" in early.said("error")[0]

    assert begin(admin, files).json() == first
    assert send(admin, first["address"], 0, whole).status_code == 409
    assert admin.head(first["address"])["Upload-Offset"] == "1000"
    assert send(admin, first["address"], 1000, whole).status_code == 400
    assert send(admin, first["address"], 1000, whole[1000:]).status_code == 204
    tab("data").press("Import paintings", pictures=first["drop"])
    assert (run_jobs(), set(held()), Source.objects.get().name) == ([], {"Baroque/a", "Rococo/é"}, "Works")
    page = tab("data")
    assert (str(settings.HOME) in page.text, names_no_flag(page)) == (False, True)
    assert not (settings.HOME / "unpacked").exists()


@given(files=st.lists(st.binary(max_size=9), min_size=1, max_size=5).filter(any), step=st.integers(1, 12))
def test_files_come_back_whole_however_their_bytes_were_cut(db, tmp_path_factory, files, step):
    delete_folder("drops")
    name = drops.begin([drops.Dropped(f"top/{n}", len(data), 0) for n, data in enumerate(files)], user_id=1)
    for offset in range(0, len(whole := b"".join(files)), step):
        drops.append(name, offset, whole[offset : offset + step])
    folder = drops.copy_into(name, tmp_path_factory.mktemp("out"))
    assert [path.read_bytes() for path in sorted(folder.iterdir())] == files


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"a.jpg": jpeg(1)}, {"uploaded/a"}),
        ({"a.jpg": jpeg(1), "b.jpg": jpeg(2)}, {"uploaded/a", "uploaded/b"}),
        ({"Oils/a.jpg": jpeg(1), "Inks/a.jpg": jpeg(2)}, {"Oils/a", "Inks/a"}),
        ({"Oils/a.jpg": jpeg(1)}, {"Oils/a"}),
    ],
)
def test_dropped_files_and_folders_are_named_as_on_disk(admin, tab, run_jobs, held, files, keys):
    tab("data").press("Import paintings", pictures=drop(admin, files))
    assert (run_jobs(), set(held())) == ([], keys)


@pytest.mark.parametrize("paths", [["../a"], ["/a"], ["a//b"], ["a", "a/b"], ["a\0"], ["x" * 300]])
def test_a_drop_with_a_path_that_escapes_or_clashes_is_refused_at_once(admin, paths):
    assert begin(admin, dict.fromkeys(paths, b"x")).status_code == 422
    assert list(walk("drops")) == []


def test_a_drop_that_cannot_fit_is_refused_at_once(db, monkeypatch):
    with pytest.raises(InputError, match="100 GB"):
        drops.begin([drops.Dropped("a.zip", 101 * 2**30, 0)], user_id=1)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=8 * 2**30))
    with pytest.raises(InputError, match=r"needs 10\.0 GB on the server, which has 8\.0 GB"):
        drops.begin([drops.Dropped("a.zip", 5 * 2**30, 0)], user_id=1)


def test_uploads_go_after_a_day_unless_an_import_waits_for_them(admin, monkeypatch):
    old, waiting, fresh = (drop(admin, {name: b"x"}) for name in "abc")
    table = uploads.keep(SimpleUploadedFile("a.csv", b"x"))
    requests.request_paintings(pictures=waiting, metadata=table)
    for name in [*walk(old), *walk(waiting)]:
        os.utime(default_storage.path(name), (0, 0))
    requests.forget_old_uploads()
    assert [default_storage.exists(name) for name in (old, waiting, fresh)] == [False, True, True]
    monkeypatch.setattr(uploads, "KEPT_SECONDS", -9)
    requests.forget_old_uploads()
    assert default_storage.exists(table)
    Job.objects.update(state="done")
    requests.forget_old_uploads()
    assert not default_storage.exists(table)


def test_a_surveys_columns_are_proposed_beside_its_rows_and_only_the_picked_ones_are_kept(gallery, tab, run_jobs):
    tab("data").press("Import annotations", file=SimpleUploadedFile("survey.csv", SURVEY.encode()))
    assert "No column is called painting" in run_jobs()[0]
    refused = Job.objects.get(state="failed")
    assert reverse("admin:columns", args=[refused.pk]) in tab("data").text
    assert names_no_flag(tab("data"))
    likely = {"painting": "Stimulus", "emotion": "Q1", "utterance": "Q2_why", "rater": "WorkerId"}
    assert refused.result["table"]["likely"] == likely

    page = tab("columns", refused.pk)
    assert "one@example.org" in page.text
    for _ in range(2):
        page.press("Import", keep=["6"])
    run_jobs()
    assert Annotation.objects.filter(source__name="survey.csv").count() == 2
    assert "Other columns that were kept: Confidence" in tab("data").text
    assert "not used: IPAddress, RecipientEmail" in tab("data").text
    stored = str([*Job.objects.values(), *Annotation.objects.values(), *Source.objects.values()])
    assert not re.search(r"example\.org|203\.0|W-77", stored)


def test_each_refusal_offers_the_control_that_mends_it(admin, tab, run_jobs, held, tmp_path):
    members = [
        {"name": "Пейзаж/река.jpg".encode("cp866")},
        {"name": b"Oils/a.jpg"},
        {"name": b"metadata.csv", "data": "file_name,title\na.jpg,Été\nb,c,d\n".encode("cp1252")},
    ]
    archive = write_zip(tmp_path / "works.zip", *members).read_bytes()
    tab("data").press("Import paintings", pictures=drop(admin, {"works.zip": archive}))
    for label, typed in [
        ("Try again with this", {"name_encoding": "cp866"}),
        ("Try again with this", {}),
        ("Skip the bad rows, and take the rest", {}),
    ]:
        run_jobs()
        page = tab("data")
        assert (held(), names_no_flag(page)) == ({}, True)
        page.press(label, **typed)
    run_jobs()
    assert held() == {"Пейзаж/река": {}, "Oils/a": {"title": "Été"}}
    assert "pill failed" not in tab("data").text


def test_a_museums_table_gets_its_template_on_the_columns_page(admin, tab, run_jobs, held, host, monkeypatch):
    monkeypatch.setattr("collector.fetching.public_addresses.is_public", lambda address: address == "127.0.0.1")
    host.add("/7b.jpg", jpeg(1))
    table = b"main_reference_number,image_id,artist_title\n1887.234,7b,W. S.\n"
    tab("data").press("Import paintings", pictures=drop(admin, {"artworks.csv": table}))
    run_jobs()
    tab("columns", Job.objects.get(state="failed").pk).press("Preview", url_template=f"{host.url}/{{image_id}}.jpg")
    run_jobs()
    assert held() == {}
    tab("data").press("Import it now")
    run_jobs()
    assert held() == {"artworks/1887.234": {"artist": "W. S."}}


def test_neither_the_console_nor_the_api_reaches_a_private_address_or_reads_a_servers_table(
    admin, tab, api, run_jobs, host, tmp_path
):
    table = f"file_name,url\na,{host.add('/a.jpg', jpeg(1))}\n".encode()
    tab("data").press("Import paintings", pictures=drop(admin, {"a.csv": table}))
    tab("data").press("Import paintings", place=host.add("/a.csv", table))
    assert api().post("imports/paintings", {"address": f"{host.url}/b.csv"}).status_code == 202
    assert api().post("imports/paintings", {"address": host.url, "public_only": False}).status_code == 422
    assert ([NOT_PUBLIC in error for error in run_jobs()], host.connections) == ([True] * 3, 0)

    (tmp_path / "secrets.csv").write_text("name,key\nmail,hunter2\n")
    tab("data").press("Import paintings", place=str(tmp_path / "secrets.csv"))
    assert any("Upload a table" in error for error in run_jobs())


def test_the_api_uploads_imports_lists_and_undoes(api, run_jobs, held, tmp_path):
    client = api()

    def upload(name, data):
        return client.post("uploads", {"file": SimpleUploadedFile(name, data)}, MULTIPART_CONTENT).json()["upload"]

    def finished(response):
        assert response.status_code == 202
        run_jobs()
        return client.get(f"jobs/{response.json()['id']}").json()

    archive = upload("works.zip", write_zip(tmp_path / "a.zip", {"name": b"Baroque/p0.jpg"}).read_bytes())
    sheet = upload("objects.csv", b"Object ID,Name\np0,Dawn\n")
    asked = {"upload": archive, "metadata": sheet, "columns": {"file_name": "Object ID", "title": "Name"}}
    assert finished(client.post("imports/paintings", asked))["result"]["added"] == 1
    assert held() == {"Baroque/p0": {"title": "Dawn"}}

    asked = {"upload": upload("survey.csv", SURVEY.replace("fear", "dread").encode())}
    refused = finished(client.post("imports/annotations", asked))
    assert (refused["state"], refused["result"]["mend"], "W-77" in str(refused)) == ("failed", "columns", False)
    asked |= {"columns": {"painting": "Stimulus", "emotion": "Q1"}, "labels": {"dread": "fear"}}
    assert finished(client.post("imports/annotations", asked))["result"]["files"][0]["added"] == 2

    newest = client.get("imports").json()[0]
    undoing = client.post(f"imports/{newest['id']}/undo")
    assert client.post(f"imports/{newest['id']}/undo").status_code == 409
    assert (finished(undoing)["result"]["removed"], Annotation.objects.count()) == (2, 0)
    for stranger in ("../secret-key", "pictures/a", "uploads/../../secret-key", "drops/../pictures"):
        assert client.post("imports/paintings", {"upload": stranger}).status_code == 422


def test_an_import_that_was_queued_before_an_upgrade_runs(db, run_jobs, held, tmp_path):
    (tmp_path / "Oils").mkdir()
    (tmp_path / "Oils/a.jpg").write_bytes(jpeg(1))
    sheet = uploads.keep(SimpleUploadedFile("Été (1).csv", b"file_name,title\na,Dawn\n"))
    arguments = {"folder": str(tmp_path), "upload": sheet, "encoding": "utf-8", "dry_run": False}
    Job.objects.create(kind="import_paintings", lane="heavy", arguments=arguments)
    assert (run_jobs(), held()) == ([], {"Oils/a": {"title": "Dawn"}})


def test_a_second_loose_picture_of_one_name_replaces_the_first_only_when_asked(admin, tab, run_jobs):
    for seed in (1, 2):
        dropped = drop(admin, {"IMG_1.jpg": jpeg(seed)})
        tab("data").press("Import paintings", pictures=dropped)
        errors = run_jobs()
    assert "a different picture than uploaded/IMG_1; to add it, give it a style" in errors[0]
    tab("data").press("Import paintings", pictures=dropped, style="uploaded")
    run_jobs()
    assert "Replaced by a different picture: 1 (uploaded/IMG_1)" in tab("data").text


def test_a_table_by_itself_describes_the_stored_pictures(admin, tab, run_jobs, held):
    tab("data").press("Import paintings", pictures=drop(admin, {"Oils/a.jpg": jpeg(1), "Inks/a.jpg": jpeg(2)}))
    tab("data").press("Import paintings", file=SimpleUploadedFile("titles.csv", b"file_name,title\nOils/a,Dawn\n"))
    assert (run_jobs(), held()) == ([], {"Oils/a": {"title": "Dawn"}, "Inks/a": {}})


def test_the_column_of_pictures_is_chosen_on_the_columns_page(admin, tab, run_jobs, tmp_path):
    cells = {"mask": [{"bytes": jpeg(1, (50, 50))}], "photo": [{"bytes": jpeg(2, (70, 50))}]}
    pq.write_table(pa.table(cells), tmp_path / "a.parquet")
    tab("data").press("Preview", pictures=drop(admin, {"a.parquet": (tmp_path / "a.parquet").read_bytes()}))
    run_jobs()
    assert "not used: photo" in tab("data").text
    tab("columns", Job.objects.get(kind="import_paintings").pk).press("Import", image="photo")
    assert (run_jobs(), Painting.objects.get().width) == ([], 70)


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (slice(1, None), {}),
        (slice(None), {"painting": "Stimulus", "emotion": "RecipientEmail"}),
        (slice(None), {"painting": "Stimulus", "emotion": "Q1", "art_style": "IPAddress"}),
        (slice(None), {"painting": "Stimulus", "emotion": "Q1", "language": "WorkerId"}),
    ],
)
def test_a_missing_header_or_a_slip_in_the_mapping_stores_nobodys_address(gallery, run_jobs, lines, columns):
    survey = "".join(SURVEY.replace("W-77", "5f0a1b2c3d4e5f6a7b8c9d0").splitlines(keepends=True)[lines])
    upload = uploads.keep(SimpleUploadedFile("survey.csv", survey.encode()))
    requests.request_annotations(upload=upload, columns=list(columns.items()))
    assert len(run_jobs()) == 1
    assert not re.search(r"example\.org|203\.0|5f0a1b", str([*Job.objects.values(), *Painting.objects.values()]))
