"""What holds for every kind of source."""

import shutil
import zipfile
from itertools import permutations

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from collector.core.errors import InputError
from collector.imports.paintings import undo_import
from collector.models import Painting, Source
from collector.pictures.sources.registry import SOURCES
from tests.support.gallery import write_csv
from tests.support.host import jpeg

PICTURES = {f"{'ab'[number % 2]}/{number:03}.jpg": jpeg(number) for number in range(70)} | {"a/bad.jpg": b"junk"}


def as_folder(folder, host):
    for name, data in PICTURES.items():
        (folder / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "all" / name).write_bytes(data)
    return folder / "all"


def as_zip(folder, host):
    with zipfile.ZipFile(folder / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in PICTURES.items():
            archive.writestr(name, data)
    return folder / "all.zip"


def as_parquet(folder, host):
    rows = [{"image": {"bytes": data, "path": name[2:]}, "style": name[0]} for name, data in PICTURES.items()]
    pq.write_table(pa.Table.from_pylist(rows), folder / "all.parquet", row_group_size=16)
    return folder / "all.parquet"


def as_addresses(folder, host):
    rows = [[name, host.add(f"/{name}", data)] for name, data in PICTURES.items()]
    return write_csv(folder / "all.csv", rows, ["file_name", "url"])


def as_iiif(folder, host):
    def canvas(name, data):
        body = {"type": "Image", "id": host.add(f"/{name}", data)}
        return {"items": [{"items": [{"body": body}]}], "metadata": [{"label": "Shelf", "value": name}]}

    context = "http://iiif.io/api/presentation/3/context.json"
    items = [canvas(*each) for each in PICTURES.items()]
    return host.add("/manifest", {"@context": context, "type": "Manifest", "items": items})


WRITERS = [as_folder, as_zip, as_parquet, as_addresses, as_iiif]


@pytest.fixture(params=WRITERS)
def source(request, tmp_path, host, take):
    place = request.param(tmp_path, host)
    columns = [("file_name", "Shelf")] if request.param is as_iiif else []
    return lambda **options: take(place, columns=columns, **options)


def counts(report):
    return report["added"], report["changed"], report["unchanged"], len(report["skipped"])


def test_each_kind_of_source_is_tried_here():
    assert len(WRITERS) == len(SOURCES)


def test_every_source_previews_imports_repeats_and_is_undone_alike(source, held):
    preview = source(dry_run=True)
    assert preview["added"] + preview["untried"] + len(preview["skipped"]) == 71
    assert (held(), Source.objects.count()) == ({}, 0)

    report = source()
    assert counts(report) == (70, 0, 0, 1)
    assert "not a JPEG" in report["skipped"][0]["reason"]
    assert set(held()) == {name[:-4] for name in PICTURES} - {"a/bad"}
    digests = dict(Painting.objects.values_list("key", "digest"))
    assert len(set(digests.values())) == 70

    again = source()
    assert (counts(again), again["source"]) == ((0, 0, 70, 1), None)
    undo_import(report["source"])
    assert held() == {}
    assert counts(source()) == (70, 0, 0, 1)
    assert dict(Painting.objects.values_list("key", "digest")) == digests


def test_every_source_resumes_where_it_was_interrupted(source, held, host, monkeypatch):
    monkeypatch.setattr("collector.imports.picture_files.SECONDS_PER_STEP", 999)

    def interrupt(step, done, total):
        if "pictures" in step and done > 66:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        source(progress=interrupt)
    kept = len(held())
    assert 63 <= kept <= 64
    host.asked.clear()
    assert counts(source()) == (70 - kept, 0, kept, 1)
    assert len([path for path in host.asked if path.endswith(".jpg")]) <= 71 - kept


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent", None, "not a folder, a file or an http address"),
        ("a.zip", b"PK\x03\x04cut short", "not a whole zip file"),
        ("a.parquet", b"PAR1cut short", "cannot be read"),
        ("a.csv", b"", "empty"),
        ("a.csv", b"file_name,title\na.jpg,Dawn\n", "No column is called url"),
        ("a.csv", b"file_name,url\na.jpg,\n", "No row of .* has a picture"),
        ("a.json", b'{"@context": "http://iiif.io/api/presentation/3/context.json", "items": [', "not valid JSON"),
        ("a.7z", b"7z\xbc\xaf", "Unpack it first"),
        ("a.jpg", jpeg(1), "is one picture"),
    ],
)
def test_what_is_no_source_is_refused_with_its_cause(take, tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        take(tmp_path / name)


def test_an_imagefolder_brings_each_splits_metadata_and_keeps_namesakes_apart(take, held, tmp_path):
    for number, split in enumerate(("test", "train")):
        (tmp_path / split / "cat").mkdir(parents=True)
        (tmp_path / split / "cat/1.jpg").write_bytes(jpeg(number))
        (tmp_path / split / "metadata.jsonl").write_text(f'{{"file_name": "cat/1.jpg", "text": "For {split}"}}\n')
    assert counts(take(tmp_path)) == (2, 0, 0, 0)
    assert held() == {"cat/1": {"text": "For test"}, "cat/train-1": {"text": "For train"}}


def test_a_table_that_is_only_called_metadata_is_left_alone(take, held, tmp_path):
    (tmp_path / "1.jpg").write_bytes(jpeg(1))
    (tmp_path / "metadata.csv").write_text("camera,lens\nA,B\n")
    report = take(tmp_path, style="Scans")
    assert (held(), report["metadata"], len(report["ignored"])) == ({"Scans/1": {}}, None, 1)


def test_a_metadata_table_is_read_through_the_users_columns(take, held, tmp_path):
    (tmp_path / "Scans").mkdir()
    (tmp_path / "Scans/17.jpg").write_bytes(jpeg(1))
    header = ["Object ID", "Object Name", "Title", "Year"]
    sheet = write_csv(tmp_path / "objects.csv", [["17", "Dawn", "Not this", "1889"]], header)
    with pytest.raises(InputError, match="No column is called file_name") as refusal:
        take(tmp_path / "Scans", metadata=sheet)
    assert "Likely: --column file_name='Object ID'" in refusal.value.by_command
    take(tmp_path / "Scans", metadata=sheet, columns=[("file_name", "Object ID"), ("title", "object name")])
    assert held() == {"Scans/17": {"title": "Dawn", "Title (2)": "Not this", "Year": "1889"}}


def test_slow_pictures_are_stored_as_they_come(take, held, tmp_path, host, monkeypatch):
    monkeypatch.setattr("collector.imports.picture_files.SECONDS_PER_STEP", -1)
    stored_by_then = []
    take(
        as_addresses(tmp_path, host),
        progress=lambda step, done, total: done == 6 and stored_by_then.append(len(held())),
    )
    assert stored_by_then == [5]


@pytest.mark.parametrize("order", list(permutations(["test", "train", "validation"])))
@pytest.mark.parametrize("form", ["imagefolder", "parquet"])
def test_a_stored_picture_keeps_its_name_when_splits_with_namesakes_are_added(take, tmp_path, order, form):
    before = {}
    for seed, split in enumerate(order):
        shutil.rmtree(tmp_path / "set", ignore_errors=True)  # every file is written again, as by a new download
        for number, each in enumerate(order[: seed + 1]):
            (folder := tmp_path / "set" / each / "cat").mkdir(parents=True)
            if form == "imagefolder":
                (folder / "1.jpg").write_bytes(jpeg(number))
            else:
                cells = {"image": [{"bytes": jpeg(number), "path": "1.jpg"}], "style": ["cat"], "version": [seed]}
                pq.write_table(pa.table(cells), folder / f"{each}.parquet")
        report = take(tmp_path / "set")
        after = dict(Painting.objects.values_list("key", "digest"))
        assert (counts(report), before.items() <= after.items()) == ((1, 0, seed, 0), True), split
        before = after
    assert len(set(before.values())) == 3
