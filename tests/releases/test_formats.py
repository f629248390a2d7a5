"""A release, read back with the libraries that researchers use."""

import json
import re
import subprocess
import zipfile

import pandas as pd
import pytest

from collector.annotations.importing import import_annotations
from collector.collecting.tasks import unpack
from collector.core.errors import InputError
from collector.models import Annotation, Embedding, Installation, Painting
from collector.pictures.hiding import set_hidden
from collector.releases.export import export
from collector.releases.options import Options
from collector.releases.studies import citable
from tests.support.gallery import import_rows
from tests.support.site import ROOT, read_csv


@pytest.fixture
def folder(collected, tmp_path):
    import_rows([["Baroque", "p0", "fear", text, 1] for text in ("None", "")], terms="Research use *only*")
    export(tmp_path / "out", Options(licence="cc-by-4.0", creator="A Lab", pictures=True))
    return tmp_path / "out"


def test_the_artemis_files_are_exact_and_each_language_has_its_own(folder):
    v2 = "emotion,utterance,art_style,painting,anchor_art_style,anchor_painting,repetition"
    headers = {
        "artemis_dataset_release_v0.csv": "art_style,painting,emotion,utterance,repetition",
        "Contrastive.csv": v2,
        "combined_artemis.csv": f"{v2},version",
    }
    for place, sizes in ((folder, [602, 22, 624]), (folder / "languages/es", [0, 11, 11])):
        assert {name: (place / name).read_text().splitlines()[0] for name in headers} == headers
        assert [len(read_csv(place / name)) for name in headers] == sizes
    rows = pd.read_csv(folder / "combined_artemis.csv", keep_default_na=False)
    assert (rows.repetition == rows.groupby(["art_style", "painting", "version"]).emotion.transform("size")).all()
    assert ((rows.version == "old") == (rows.anchor_painting == "")).all()
    assert len(read_csv(folder / "no_image_available.csv")) == 3
    assert subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=folder).returncode == 0


def test_pandas_reads_everything_about_an_answer_from_parquet_and_jsonl(folder):
    row = Annotation.objects.get(pk=Annotation.objects.filter(language="es").last().pk)
    task, names = row.assignment, dict(Painting.objects.values_list("pk", "key"))
    table = pd.read_parquet(folder / "annotations.parquet")
    found = next(
        each
        for line in (folder / "annotations.jsonl").read_text().splitlines()
        if (each := json.loads(line))["utterance"] == row.utterance
    )
    expected = {
        "painting": row.painting.name,
        "anchor_painting": row.anchor.name,
        "anchor_sign": task.anchor.sign,
        "language": "es",
        "candidates": [names[pk] for pk in unpack(task.candidates)],
        "candidate_ranks": list(bytes(task.ranks)),
        "choice_position": 1,
        "choice_rank": task.rank,
        "device": "phone",
        "seconds": task.seconds,
        "surplus": False,
        "participant": row.participant.pseudonym,
        "review": "unreviewed",
        "source": None,
        "synthetic": False,
    }
    assert {name: found[name] for name in expected} == expected
    assert ",".join(map(str, found["anchor_emotions"].values())) == task.anchor.votes
    assert list(table.columns) == list(found)
    assert list(table.set_index("id").candidates[found["id"]]) == found["candidates"]
    assert list(table.utterance[-2:]) == ["None", ""]
    assert list(pd.read_parquet(folder / "no_image.parquet").candidates.map(len)) == [24] * 3
    assert "Dawn" in set(pd.read_parquet(folder / "paintings.parquet").title)


@pytest.mark.slow
def test_datasets_loads_the_splits_a_named_set_and_the_pictures(folder, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    manifest, cache = json.loads((folder / "manifest.json").read_text()), {"cache_dir": tmp_path / "cache"}
    whole = datasets.load_dataset(str(folder), **cache)
    assert [len(whole[name]) for name in ("train", "validation", "test")] == [
        manifest["splits"][name] for name in ("train", "val", "test")
    ]
    assert set(datasets.load_dataset(str(folder), "new", split="train", **cache)["version"]) == {"new"}
    pictures = datasets.load_dataset("imagefolder", data_files=str(folder / "pictures.zip"), split="train", **cache)
    assert (len(pictures), pictures[0]["image"].size, pictures[0]["title"]) == (120, (120, 90), "Dawn")


def test_pycocotools_finds_each_caption_and_its_picture(folder):
    from pycocotools.coco import COCO

    table = pd.read_parquet(folder / "annotations.parquet").query("utterance != ''")
    packed = set(zipfile.ZipFile(folder / "pictures.zip").namelist())
    for split in ("train", "val", "test", "test_40"):
        coco = COCO(folder / f"coco/captions_{split}.json")
        found = {(coco.imgs[each["image_id"]]["file_name"], each["caption"]) for each in coco.anns.values()}
        assert found == {
            (f"{row.art_style}/{row.painting}.jpg", row.utterance) for row in table[table.split == split].itertuples()
        }
        assert {name for name, _ in found} <= packed


@pytest.mark.slow
def test_mlcroissant_reads_the_records_back(folder):
    import mlcroissant

    dataset = mlcroissant.Dataset(folder / "croissant.json")
    for name in ("no_image", "paintings", "annotations"):
        records, table = list(dataset.records(name)), pd.read_parquet(folder / f"{name}.parquet")
        assert len(records) == len(table)
    assert [each["annotations/utterance"].decode() for each in records] == list(table.utterance)
    assert [each.decode() for each in records[605]["annotations/candidates"]] == list(table.candidates[605])
    assert (
        records[605]["annotations/anchor_emotions"]["annotations/anchor_emotions/awe"]
        == table.anchor_emotions[605]["awe"]
    )
    assert "race and ethnicity" in str(dataset.metadata.data_biases)
    assert dataset.metadata.license[0] == "https://creativecommons.org/licenses/by/4.0/"


def test_the_datasheet_is_written_from_the_data(folder):
    text = (folder / "README.md").read_text()
    for fact in (
        "| Unreviewed | 33 |",
        "| Contrastive | 33 |",
        "1.20 GBP for 12 tasks",
        "| Anchor order | adaptive |",
        "| Candidate rule | nearest |",
        "ViT-B-32-quickgelu/openai",
        "CC BY 4.0",
        r"Research use \*only\*",
        "(balance.svg)",
        "do not estimate what viewers feel",
    ):
        assert fact in text
    assert "synthetic demonstration" not in text


def test_a_demo_is_marked_and_pictures_and_imported_rows_come_only_when_wanted(collected, tmp_path):
    Installation.objects.update(demo=True)
    export(tmp_path, Options(collected_only=True))
    assert not any(b"imported remark" in path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert not (tmp_path / "pictures.zip").exists()
    assert list(pd.read_parquet(tmp_path / "annotations.parquet").synthetic) == [True] * 33
    assert "synthetic demonstration data" in (tmp_path / "README.md").read_text()


def test_an_empty_installation_exports_empty_files(db, tmp_path):
    assert export(tmp_path, Options())["annotations"] == len(pd.read_parquet(tmp_path / "annotations.parquet")) == 0


def test_an_export_replaces_an_earlier_one_but_never_the_users_own_files(collected, tmp_path):
    export(tmp_path, Options())
    spanish = collected.people[2]
    spanish.send(spanish.open(f"{collected.link}withdraw/"))
    assert "languages/es/Contrastive.csv" in export(tmp_path, Options())["removed"]
    assert not (tmp_path / "languages/es").exists()
    (tmp_path / "README.md").write_text("My notes")
    with pytest.raises(InputError, match=r"README\.md is not from an earlier export"):
        export(tmp_path, Options())
    assert (tmp_path / "README.md").read_text() == "My notes"


def test_an_imported_file_comes_back_byte_for_byte_but_for_its_formula(db, tmp_path):
    import_annotations([ROOT / "fixtures/combined.csv"])
    export(tmp_path, Options(), only="combined")
    original = (ROOT / "fixtures/combined.csv").read_bytes()
    assert (tmp_path / "combined_artemis.csv").read_bytes() == original.replace(b",=every", b",'=every")


def test_hidden_paintings_are_not_packed(gallery, tmp_path):
    set_hidden([gallery[0].pk], hidden=True)
    export(tmp_path, Options(pictures=True))
    packed = zipfile.ZipFile(tmp_path / "pictures.zip")
    assert (len(packed.namelist()), "Baroque/p0.jpg" in packed.namelist()) == (40, False)
    assert b"Baroque/p0.jpg" not in packed.read("metadata.jsonl")
    assert "| Hidden pictures | 1 |" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("public_url", "cited"),
    [("", None), ("http://localhost:8000", None), ("https://art.example.org", "https://art.example.org")],
)
def test_files_cite_a_public_address_or_none_and_no_local_path(
    gallery, make_study, person, tmp_path, settings, public_url, cited
):
    Embedding.objects.update(encoder="ViT-B-32//home/someone/runs/epoch_9.pt")
    Installation.objects.filter(pk=Installation.get().pk).update(served_at="http://someones-laptop:8000")
    someone = person()
    someone.join(make_study().link)
    someone.answer()
    settings.PUBLIC_URL = public_url
    export(tmp_path, Options())
    texts = "".join(
        (tmp_path / name).read_text() for name in ("README.md", "CITATION.bib", "croissant.json", "manifest.json")
    )
    assert re.findall("someone|localhost|127.0.0.1", texts) == []
    assert "ViT-B-32/epoch_9.pt" in texts
    assert json.loads((tmp_path / "croissant.json").read_text()).get("url") == cited


@pytest.mark.parametrize(
    ("encoder", "cited"),
    [
        ("ViT-B-16/laion2b_s34b_b88k", "ViT-B-16/laion2b_s34b_b88k"),
        ("ViT-B-16/runs/mine/last.pt", "ViT-B-16/last.pt"),
        ("hf-hub:laion/CLIP-ViT-B-16/openai", "hf-hub:laion/CLIP-ViT-B-16/openai"),
        ("local-dir:/home/someone/tuned/openai", "local-dir:tuned"),
        ("local-dir:/home/someone/tuned/", "local-dir:tuned"),
        ("local-dir:tuned/", "local-dir:tuned"),
    ],
)
def test_a_model_is_cited_without_its_folders(encoder, cited):
    assert citable(encoder) == cited
