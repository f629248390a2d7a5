"""Imported raters and kept columns, in a release and back again."""

import json

import mlcroissant
import polars as pl
import pytest

from collector.annotations.importing import import_annotations
from collector.models import Annotation, Installation, Source
from collector.releases.columns import kept_names
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.gallery import import_rows
from tests.support.site import read_csv

KEPT = ["How sure? (1-5)", "date", "^.*$", "self"]
NAMES = ["How_sure_1_5", "date_imported", "imported", "self"]
TABLES = ["annotations.parquet", "annotations.jsonl", "combined_for_spreadsheets.csv"]


@pytest.fixture
def folder(collected, tmp_path):
    header = ["painting", "emotion", "rater", "IPAddress"]
    for rater, cells, kept in (
        ("a@example.org", ["=1+1", "May", "x", "y"], KEPT),
        ("b@example.org", ["June"], ["date"]),
    ):
        import_rows([["p0", "awe", rater, "192.0.2.7", *cells]], header + kept, keep=kept)
    export(tmp_path, Options())
    return tmp_path


def test_a_release_holds_and_describes_the_kept_columns_and_no_others(folder):
    rows = pl.read_parquet(folder / "annotations.parquet").tail(3)
    assert rows.select(NAMES).rows() == [(None,) * 4, ("=1+1", "May", "x", "y"), (None, "June", None, None)]
    assert rows["participant"].drop_nulls().n_unique() == 3
    assert read_csv(folder / "combined_for_spreadsheets.csv")[-2][NAMES[0]] == "'=1+1"
    datasheet = (folder / "README.md").read_text()
    assert [
        fact for fact in ("The imported column “How sure?", "| Imported raters | 2 |") if fact not in datasheet
    ] == []
    assert "No demographics" not in datasheet + (folder / "croissant.json").read_text()
    last = list(mlcroissant.Dataset(folder / "croissant.json").records("annotations"))[-1]
    assert (last["annotations/date_imported"], last["annotations/date"].date()) == (b"June", rows["date"][-1])
    for path in folder.rglob("*.*"):
        text = pl.read_parquet(path).write_json() if path.suffix == ".parquet" else path.read_text()
        assert [secret for secret in ("example.org", "192.0.2") if secret in text] == [], path


def test_an_export_adds_nothing_at_home_and_keeps_its_raters_elsewhere(folder, tmp_path_factory):
    for name in [*TABLES, "combined_artemis.csv"]:
        [report] = import_annotations([folder / name], dry_run=True)["files"]
        assert (report["added"], report["filled_in"]) == (0, 0), name
    before = pl.read_parquet(folder / "annotations.parquet").tail(2)
    Installation.objects.update(key="another installation's")
    for name in TABLES:
        Annotation.objects.all().delete()
        Source.objects.all().delete()
        import_annotations([folder / name], keep=NAMES)
        export(again := tmp_path_factory.mktemp("again"), Options())
        after = pl.read_parquet(again / "annotations.parquet").tail(2)
        assert after.select("participant", *NAMES).equals(before.select("participant", *NAMES)), name


def test_a_release_of_collected_rows_has_no_kept_column(folder):
    export(folder, Options(collected_only=True))
    assert json.loads((folder / "manifest.json").read_text())["kept_columns"] == {}
    assert pl.read_parquet(folder / "annotations.parquet").columns[-1] == "typing"


def test_a_kept_column_takes_no_name_that_means_something_else():
    assert kept_names(["Rater", "scale_joy", "image", "seconds", "Age", "age"]) == {
        "Age": "Age",
        "Rater": "Rater_imported",
        "age": "age_2",
        "image": "image_imported",
        "scale_joy": "imported_scale_joy",
        "seconds": "seconds_imported",
    }
