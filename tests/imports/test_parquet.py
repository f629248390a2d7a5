"""Parquet files with pictures inside, written by Hugging Face's own library."""

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from collector.core.errors import InputError
from tests.support.gallery import write_csv
from tests.support.host import jpeg

WIKIART = datasets.Features(
    image=datasets.Image(),
    artist=datasets.ClassLabel(names=["Unknown Artist", "claude-monet"]),
    genre=datasets.ClassLabel(names=["landscape", "portrait"]),
    style=datasets.ClassLabel(names=["Baroque", "Impressionism"]),
)


def write(path, features, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    datasets.Dataset.from_dict(columns, features).to_parquet(path)
    return path


def images(*seeds, paths=None):
    return [{"bytes": jpeg(seed), "path": path} for seed, path in zip(seeds, paths or [None] * len(seeds), strict=True)]


def wikiart_shard(folder, number, seeds):
    path = folder / f"wikiart/data/train-0000{number}-of-00002.parquet"
    return write(path, WIKIART, image=images(*seeds), artist=[1, 0], genre=[0, -1], style=[1, 0])


def test_class_numbers_get_their_names_and_a_shard_is_the_same_alone_or_among_all(take, held, tmp_path):
    take(wikiart_shard(tmp_path, 1, [3, 4]))
    assert held() == {
        "Impressionism/train-00001-of-00002-00000": {"artist": "claude-monet", "genre": "landscape"},
        "Baroque/train-00001-of-00002-00001": {"artist": "Unknown Artist"},
    }
    wikiart_shard(tmp_path, 0, [1, 2])
    (tmp_path / "wikiart/README.md").write_text("A card")
    (tmp_path / "wikiart/banner.jpg").write_bytes(jpeg(9))
    report = take(tmp_path / "wikiart")
    assert (report["added"], report["unchanged"], len(held())) == (2, 2, 4)


def test_another_dataset_with_the_same_shard_names_replaces_no_picture(take, tmp_path):
    take(wikiart_shard(tmp_path / "one", 0, [1, 2]))
    report = take(wikiart_shard(tmp_path / "other", 0, [5, 2]))
    assert (report["changed"], report["unchanged"]) == (0, 1)
    assert "a different picture than Impressionism/" in report["skipped"][0]["reason"]


def test_kept_file_names_are_used_and_a_label_is_the_style(take, held, tmp_path):
    features = datasets.Features(
        image=datasets.Image(),
        label=datasets.ClassLabel(names=["cat", "dog"]),
        moods=datasets.List(datasets.ClassLabel(names=["calm", "wild"])),
        vector=datasets.List(datasets.Value("float32")),
    )
    pictures = images(1, 2, 3, paths=["a.jpg", "a.jpg", "a.jpg"])
    columns = {"label": [0, 1, 1], "moods": [[0, 1], [], [1]], "vector": [[0.5]] * 3}
    take(write(tmp_path / "pets.parquet", features, image=pictures, **columns))
    assert held() == {"cat/a": {"moods": "calm; wild"}, "dog/a": {}, "dog/pets-00002": {"moods": "wild"}}


def test_pictures_alone_are_named_after_their_file_and_take_a_table_of_metadata(take, held, tmp_path):
    path = write(tmp_path / "sky.parquet", datasets.Features(image=datasets.Image()), image=[*images(1), None])
    report = take(path, metadata=write_csv(tmp_path / "more.csv", [["sky-00000", "Dawn"]], ["file_name", "title"]))
    assert held() == {"sky/sky-00000": {"title": "Dawn"}}
    assert report["skipped"] == [{"file": "sky.parquet row 1", "reason": "the row holds no picture"}]


def test_the_user_chooses_the_columns_of_pictures_and_names(take, held, tmp_path):
    features = datasets.Features(mask=datasets.Image(), photo=datasets.Image(), id=datasets.Value("int64"))
    path = write(tmp_path / "a.parquet", features, mask=[{"bytes": b"junk", "path": None}], photo=images(1), id=[17])
    with pytest.raises(InputError, match="has pictures in mask and photo"):
        take(path, columns=[("image", "id")])
    take(path, columns=[("image", "photo"), ("file_name", "id")], style="Photos")
    assert list(held()) == ["Photos/17"]


def test_the_hubs_numbered_files_are_told_apart_and_a_damaged_one_is_named(take, held, tmp_path):
    for seed, split in enumerate(("train", "test")):
        (tmp_path / "set" / split).mkdir(parents=True)
        pq.write_table(pa.table({"jpg": [jpeg(seed)]}), tmp_path / "set" / split / "0000.parquet")
    (tmp_path / "set/train/0001.parquet").write_text("version https://git-lfs.github.com/spec/v1")
    report = take(tmp_path / "set")
    assert set(held()) == {"set/train-0000-00000", "set/test-0000-00000"}
    assert [each["file"] for each in report["skipped"]] == ["train/0001.parquet"]
