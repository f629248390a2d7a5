"""Releases of a dataset with its own labels, scales, languages, metadata and subject."""

import io
import json
import re
import tomllib
import zipfile
from xml.etree import ElementTree

import pandas as pd
import polars as pl
import pytest
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotation_ui.templatetags.diptych import markdown
from collector.annotations.importing import import_annotations
from collector.annotations.tallies import recount
from collector.balance.blind_check import open_blind_check
from collector.collecting.study_file import create_from_file, file_of
from collector.labels.configuring import configure
from collector.labels.dataset_file import current_settings
from collector.labels.presets import PRESETS
from collector.models import Annotation, Detail, Label, Release, Source, Study
from collector.releases.columns import PAINTING_COLUMNS, metadata_names
from collector.releases.export import export
from collector.releases.freezing import freeze
from collector.releases.options import Options
from collector.releases.tokens import issue_token
from tests.releases.test_round_trip import WHOLES, files, held, rolled_back
from tests.support.gallery import V1, import_rows, make_gallery, write_csv
from tests.support.site import read_csv

ODD_KEYS = ["where", "007", "R&B's *joy*", "a/b #1?", "喜悦", "डर", "W" * 40, "mixed feeling"]
MANY = [
    {"key": key, "pole": ("positive", "negative")[number % 2]}
    for number, key in enumerate([*ODD_KEYS, *(f"feeling-{number}" for number in range(55))])
]
MANY[2] |= {"names": {"fr": "Joie | <b>"}, "definitions": {"en": "As when a painting sings"}}
LABEL_SETS = {"ekman": PRESETS["ekman"], "many": MANY}
METADATA = {
    "Year": "Year",
    "year": "year_2",
    "place of origin": "place_of_origin_2",
    "place_of_origin": "place_of_origin",
    "Split": "Split_metadata",
    "image": "image_metadata",
    "mask_file_name": "mask_file_name_metadata",
    "^.*$": "metadata",
    "_type": "type",
    "digest": "digest",
    "image_id": "image_id",
    "language": "language",
    "देश": "देश",
}
POLISH = "Ciemne niebo nad rzeką sprawia, że czuję się bardzo samotny i smutny"
AROUSAL = {"key": "arousal", "low": 1, "high": 7}
WARMTH = {"key": "warmth", "low": -2, "high": 2, "question": {"en": "How *warm* is it?"}, "low_name": {"en": "Icy"}}


@pytest.fixture(params=LABEL_SETS)
def labels(request):
    return LABEL_SETS[request.param]


@pytest.fixture
def photos(db, labels):
    """40 images that lean to the last positive label. The first has a vote for every label, and odd metadata."""
    configure({"subject": "image", "labels": labels})
    paintings = make_gallery(annotated=False)
    positive = [label["key"] for label in labels if label["pole"] == "positive"][-1]
    votes = [(each, positive) for each in paintings[1:] for _ in range(5)] + [(paintings[0], x["key"]) for x in labels]
    votes += [(paintings[0], positive)] * 3  # so that it is no anchor
    import_rows([each.art_style, each.name, key, f"remark {n}", 5] for n, (each, key) in enumerate(votes))
    Detail.objects.bulk_create(Detail(painting=paintings[0], column=name, value=f"={name}") for name in METADATA)
    return paintings


@pytest.fixture
def answered(photos, make_study, person):
    """A study with two scales, hidden votes and an optional explanation: English, Polish, no text and no image."""
    study = make_study(slug="calm", scales=[AROUSAL, WARMTH], hide_votes=True, optional_explanation=True)
    someone = person()
    emotion = someone.join(study.link).values("emotion")[-1]
    for point, fields in enumerate([{}, {"utterance": POLISH}, {"utterance": ""}], 1):
        assert someone.answer(emotion=emotion, scale_arousal=point, scale_warmth=point - 2, **fields).status == 200
    someone.answer(choice="none")
    return study


@pytest.fixture
def folder(answered, labels, tmp_path):
    configure({"labels": [{"key": "later", "pole": "neither"}, *labels]})
    export(tmp_path / "out", Options(pictures=True))
    return tmp_path / "out"


def manifest_in(folder):
    return json.loads((folder / "manifest.json").read_text())


def test_rows_have_their_labels_ratings_and_languages(folder, labels):
    rows = pl.read_parquet(folder / "annotations.parquet")
    assert set(rows["emotion"]) == {label["key"] for label in labels}
    columns = ["scale_arousal", "scale_warmth", "language", "page_language"]
    assert rows.select(columns).rows()[-4:] == [
        (None, None, "en", None),
        (1, -1, "en", "en"),
        (2, 0, "pl", "en"),
        (3, 1, "en", "en"),
    ]
    assert rows["scale_warmth"].dtype.is_integer()
    assert pl.read_parquet(folder / "splits/*.parquet").sort("id").equals(rows)
    last = rows.cast({"date": pl.String}).row(-1, named=True)  # JSON has no dates
    assert json.loads((folder / "annotations.jsonl").read_text().splitlines()[-1]) == last
    assert list(pd.read_parquet(folder / "annotations.parquet").scale_arousal[-3:]) == [1, 2, 3]
    assert [row["scale_warmth"] for row in read_csv(folder / "combined_for_spreadsheets.csv")[-4:]] == [
        "",
        "-1",
        "0",
        "1",
    ]

    last = Annotation.objects.latest("pk")
    votes = zip(labels, last.assignment.anchor.votes.split(","), strict=True)
    assert rows["anchor_emotions"][-1] == {"later": None} | {x["key"].replace(" ", "_"): int(n) for x, n in votes}
    english = read_csv(folder / "Contrastive.csv")
    assert (len(english), english[-1]["utterance"], english[-1]["anchor_painting"]) == (2, "", last.anchor.name)
    assert not any(name.startswith("scale") for name in english[0])
    assert [row["utterance"] for row in read_csv(folder / "languages/pl/Contrastive.csv")] == [POLISH]


def test_the_datasheet_gives_the_labels_scales_and_design(folder, labels):
    text, croissant = (folder / "README.md").read_text(), (folder / "croissant.json").read_text()
    for fact in (
        "| later | neither | en: Later | – |",
        "| scale\\_arousal | “How calm or stirred up do you feel?”, rated from 1 (Very calm) to 7 (Very stirred up) |",
        "| Scale warmth | “How \\*warm\\* is it?”, rated from -2 (Icy) to 2 |",
        "not in the language of their page: 1.",
        "| Explanation | optional;",
        "| The anchor's votes | hidden |",
        "| Votes that it went by | en |",
        "| pl | after | 1 | 0.0% | 100.0% |",
        "| place\\_of\\_origin\\_2 | The imported metadata column “place of origin” |",
    ):
        assert fact in text
    assert "rated from -2 (Icy) to 2" in croissant
    assert re.findall(r"votes were shown|with its votes|as shown|\bnine\b|\bfour\b", text + croissant) == []
    if labels is MANY:
        assert "fr: Joie | &lt;b&gt;</td>\n<td>en: As when a painting sings" in markdown(text)


def test_no_prose_speaks_of_paintings_or_art(folder, admin):
    def prose(value):
        if isinstance(value, dict):
            return " ".join(prose(each) for name, each in value.items() if name not in ("@id", "name", "extract"))
        return " ".join(map(prose, value)) if isinstance(value, list) else str(value)

    croissant = json.loads((folder / "croissant.json").read_text())
    texts = [(folder / name).read_text() for name in ("README.md", "CITATION.bib", "balance.svg")]
    texts += [croissant["name"], prose(croissant), prose(json.loads((folder / "coco/captions_val.json").read_text()))]
    texts.append(admin.get(reverse("admin:releases")).context["form"]["title"].value())
    names_and_users_text = r"(?m)^\| \S+ \||paintings\.(parquet|jsonl)|As when a painting sings"
    assert (
        re.findall(r"(?i).{0,30}\b(?:paint\w*|art|artworks?)\b", re.sub(names_and_users_text, "", "\n".join(texts)))
        == []
    )
    assert "| Images | 40 |" in texts[0]
    assert texts[-1] == manifest_in(folder)["title"] == "Contrastive affective captions of images"


def test_the_chart_holds_every_label(folder, labels):
    chart = ElementTree.parse(folder / "balance.svg").getroot()
    _, _, width, height = map(float, chart.get("viewBox").split())
    names = [each for each in chart if each.get("text-anchor") == "end"]
    assert [each.text for each in names] == ["later", *(label["key"] for label in labels)]
    assert all(float(each.get("x")) > (12.3 if each.text.isupper() else 7) * len(each.text) for each in names)
    assert all(float(each.get("x", 0)) + 40 < width and float(each.get("y", 0)) + 4 < height for each in chart)


def test_metadata_columns_are_kept_under_safe_names(folder):
    table = pl.read_parquet(folder / "paintings.parquet")
    assert manifest_in(folder)["metadata_columns"] == METADATA
    first = table.filter(painting="p0").row(0, named=True)
    assert {name: first[name] for name in METADATA.values()} == {name: f"={given}" for given, name in METADATA.items()}
    assert set(table.filter(pl.col("painting") != "p0")["Year"]) == {""}
    packed = zipfile.ZipFile(folder / "pictures.zip").read("metadata.jsonl")
    assert packed == (folder / "paintings.jsonl").read_bytes() == table.write_ndjson().encode()


@given(st.sets(st.text("aA_ 2.", min_size=1, max_size=4) | st.sampled_from(["title", "title_metadata", "file name"])))
def test_no_two_columns_get_one_name(columns):
    names = [*PAINTING_COLUMNS, *metadata_names(columns).values()]
    assert len({name.casefold() for name in names}) == len(PAINTING_COLUMNS) + len(columns)


@pytest.mark.slow
def test_datasets_and_mlcroissant_load_it(folder, tmp_path, monkeypatch):
    import datasets
    import mlcroissant

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    table, cache = pl.read_parquet(folder / "annotations.parquet"), {"cache_dir": tmp_path / "cache"}
    loaded = [row for split in datasets.load_dataset(str(folder), **cache).values() for row in split]
    assert sorted(loaded, key=lambda row: row["id"]) == table.to_dicts()
    pictures = datasets.load_dataset("imagefolder", data_files=str(folder / "pictures.zip"), split="train", **cache)
    assert (pictures[0]["image"].size, pictures[0]["mask_file_name_metadata"]) == ((120, 90), "=mask_file_name")

    described = mlcroissant.Dataset(folder / "croissant.json")
    last = list(described.records("annotations"))[-1]
    assert last["annotations/scale_arousal"] == 3
    assert list(last["annotations/anchor_emotions"].values()) == list(table["anchor_emotions"][-1].values())
    first = next(iter(described.records("paintings")))
    assert {given: first[f"paintings/{name}"].decode()[1:] for given, name in METADATA.items()} == {
        x: x for x in METADATA
    }


def test_an_installation_set_up_from_its_files_imports_the_same_rows(folder):
    def by_key():
        keys = dict(Label.objects.values_list("number", "key"))
        return {(keys[emotion], *rest): count for (emotion, *rest), count in held().items()}

    expected, settings = by_key(), current_settings()
    Annotation.objects.all().delete()
    Source.objects.all().delete()
    Study.objects.update(state="draft")
    configure({"labels": PRESETS["valence"]})
    configure(tomllib.loads((folder / "dataset.toml").read_text()))
    assert current_settings() == settings
    for patterns in WHOLES:
        with rolled_back():
            import_annotations(files(folder, patterns))
            assert by_key() == expected, patterns
    written = (folder / "studies/calm.toml").read_bytes()
    again = create_from_file("again", io.BytesIO(written), "", draft=True)
    assert tomllib.loads(file_of(again, private=False)) == tomllib.loads(written.decode())  # PostgreSQL reorders keys


def test_a_scale_that_no_answer_has_gives_no_column(gallery, make_study, person, tmp_path):
    someone = person()
    someone.join(make_study(scales=[AROUSAL]).link)
    someone.answer(choice="none")
    export(tmp_path, Options())
    assert "scale_arousal" not in pl.read_parquet_schema(tmp_path / "annotations.parquet")
    assert "The anchor's votes were shown in: study0." in (tmp_path / "README.md").read_text()


def test_a_text_of_no_clear_language_is_in_no_english_file(collected, tmp_path):
    row = Annotation.objects.filter(language="en").latest("pk")
    Annotation.objects.filter(pk=row.pk).update(language="und")
    recount()
    export(tmp_path, Options())
    assert [path.name for path in sorted(tmp_path.glob("*.csv")) if row.utterance in path.read_text()] == [
        "combined_for_spreadsheets.csv"
    ]
    assert [each["utterance"] for each in read_csv(tmp_path / "languages/und/Contrastive.csv")] == [row.utterance]
    assert 'language: ["en", "es"]\n' in (tmp_path / "README.md").read_text()


def test_balance_is_split_by_language_and_mapped_labels_are_told(gallery, tmp_path):
    rows = [[each.art_style, each.name, "Grief", f"悲伤 {n}", 5] for each in gallery[:15] for n in range(5)]
    import_annotations([write_csv(tmp_path / "zh.csv", rows, V1)], language="zh", label_mapping=[("Grief", "sadness")])
    export(tmp_path / "out", Options())
    manifest = manifest_in(tmp_path / "out")
    assert list(manifest["balance"]) == ["before", "after"]
    biased = {tag: each["before"]["biased_paintings"] for tag, each in manifest["balance_by_language"].items()}
    assert (manifest["balance"]["before"]["biased_paintings"], biased) == (5, {"en": 20, "zh": 15})
    assert "| zh.csv | grief | sadness |" in (tmp_path / "out/README.md").read_text()


def test_no_file_holds_a_link_or_code_even_from_the_researchers_texts(gallery, make_study, person, tmp_path):
    Detail.objects.bulk_create(Detail(painting=each, column="country", value="Peru") for each in gallery)
    private = {
        "completion_code": "FINISHED1",
        "declined_code": "DECLINED1",
        "failed_check_code": "FAILED1",
        "completion_url": "https://panel.example.org/done?key=hush1",
        "early_exit_url": "https://panel.example.org/exit?key=hush2",
        "workspace_id": "workspace1",
        "recruiter_study_ids": ["65f1c0de65f1c0de65f1c0de"],
    }
    texts = {"instructions": "At the end, enter FINISHED1.", "debrief": f"Go to {private['completion_url']}."}
    study = make_study(slug="paid", texts={"en": texts}, where={"country": ["Peru"]}, **private)
    make_study(slug="unanswered")
    someone = person()
    someone.join(study.link)
    someone.work()
    check, rater = open_blind_check(study), person()
    rater.join(f"/s/{check.token}/")
    rater.answer()
    export(tmp_path, Options(pictures=True))

    secrets = ["FINISHED1", "DECLINED1", "FAILED1", "hush", "workspace1", "65f1c0de", study.token, check.token]
    secrets += [check.completion_code, *study.visits.values_list("token", flat=True)]
    for path in tmp_path.rglob("*.*"):
        content = pl.read_parquet(path).write_json().encode() if path.suffix == ".parquet" else path.read_bytes()
        assert [secret for secret in secrets if secret.encode() in content] == [], path
    assert {path.name for path in (tmp_path / "studies").iterdir()} == {"paid.toml", "paid-check-1.toml"}
    assert tomllib.loads((tmp_path / "studies/paid.toml").read_text())["texts"]["en"]["debrief"] == "Go to [removed]."
    assert [(each["kind"], each["blind_check"]) for each in manifest_in(tmp_path)["studies"]] == [
        ("contrastive", False),
        ("first-impression", True),
    ]
    assert "| Only paintings whose metadata | country is Peru |" in (tmp_path / "README.md").read_text()


def test_a_release_from_before_labels_were_data_still_shows(collected, admin, run_jobs):
    later = {"subject", "labels", "scales", "metadata_columns", "rows_not_in_page_language", "balance_by_language"}
    manifest = {name: value for name, value in freeze().manifest.items() if name not in later}
    Release.objects.update(manifest=manifest | {"studies": [{"slug": "study0"}], "sources": [{"name": "v0.csv"}]})
    script = Client(headers={"Authorization": f"Bearer {issue_token(admin.user, 'laptop')}"})
    assert [admin.get(path).status_code for path in (reverse("admin:releases"), "/releases/1/")] == [200, 200]
    assert [script.get(f"/api/v1/releases{path}").status_code for path in ("", "/1", "/1/files")] == [200] * 3
    admin.post(reverse("admin:change-release", args=[1]), {"collected_only": "1"})
    assert (run_jobs(), Release.objects.count()) == ([], 2)
