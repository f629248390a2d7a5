"""A dataset that is not ArtEmis: photographs, Ekman's labels and a scale, in French and Chinese, in a real browser."""

import itertools
import json
import shutil
import tomllib

import pandas as pd
import pytest

from tests.support.browser import PHONE, overflows, violations

PHOTOGRAPHS = 8
STUDY = """
languages = ["fr", "zh"]
min_first_impressions = 2

[[scales]]
key = "arousal"
low = 1
high = 7
"""
WRITING = {
    "fr": ("Le {} au fond de cette scène me rappelle un {} de mon enfance", "ciel mur sol jardin chemin matin"),
    "zh": ("照片里的{}让我想起了小时候见过的{}", "天空 墙壁 地面 花园 小路 窗户"),
}
NAMES = {"fr": "Tristesse", "zh": "悲伤"}


def take_part(page, link, language, sentences, emotion_for):
    page.goto(link)
    assert page.locator("html").get_attribute("lang") == language
    for _ in range(2):  # consent and the tutorial
        with page.expect_navigation():
            page.click("button.primary")
    while page.locator(".task").count():
        if page.locator(".tile").count():
            page.wait_for_selector("[data-step]")
            page.locator(".tile label").first.click()
        offered = page.locator("[name=emotion]").evaluate_all("(all) => all.map((each) => each.value)")
        emotion = emotion_for(page, offered)
        page.click(f"label:has([value={emotion}])")
        assert emotion != "sadness" or page.inner_text("label:has([value=sadness])") == NAMES[language]
        page.click("label:has([name=scale_arousal][value='6'])")
        page.fill("#utterance", next(sentences))
        if page.inner_text("#progress").count("1"):
            assert (violations(page), overflows(page)) == ([], False)
        with page.expect_navigation():
            page.click("#send")


@pytest.mark.long
def test_photographs_go_from_a_first_round_through_a_contrastive_study_to_a_release(
    site, new_page, real_data, monkeypatch
):
    import datasets
    import mlcroissant

    (folder := site.folder / "coco").mkdir()
    for path in sorted((real_data / "coco/images").iterdir())[:PHOTOGRAPHS]:
        shutil.copy(path, folder)
    site.run("configure", "--labels", "ekman", "--subject", "image")
    site.run("import_paintings", folder)
    (file := site.folder / "study.toml").write_text(STUDY)
    site.serve()
    sentences = {
        language: itertools.starmap(form.format, itertools.permutations(words.split(), 2))
        for language, (form, words) in WRITING.items()
    }
    ids = [pk for (pk,) in site.query("SELECT id FROM collector_painting ORDER BY id")]

    def first_impression(page, offered):
        assert offered == ["happiness", "anger", "disgust", "fear", "sadness", "surprise"]
        return "happiness" if int(page.input_value("[name=choice]")) in ids[:6] else "sadness"

    def opposite(page, offered):
        assert offered in (["happiness"], ["anger", "disgust", "fear", "sadness"])
        return offered[-1]

    for slug, options, emotion_for in (
        ("first", ["--kind", "first-impression", "--tasks-per-visit", PHOTOGRAPHS], first_impression),
        ("second", ["--tasks-per-visit", 3], opposite),
    ):
        link = site.study("--file", file, *options, slug=slug)
        take_part(new_page(locale="fr-FR"), link, "fr", sentences["fr"], emotion_for)
        take_part(new_page(PHONE, locale="zh-CN"), link, "zh", sentences["zh"], emotion_for)

    manifest, release = site.json("release"), site.home / "files/releases/1"
    rows = pd.read_parquet(release / "annotations.parquet")
    assert rows.groupby(["study", "language"]).size().to_dict() == {
        ("first", "fr"): 8,
        ("first", "zh"): 8,
        ("second", "fr"): 3,
        ("second", "zh"): 3,
    }
    assert set(rows.scale_arousal) == {6}
    steered = rows[rows.version == "new"]
    assert list(steered.emotion) == ["sadness" if sign > 0 else "happiness" for sign in steered.anchor_sign]
    assert len(pd.read_csv(release / "languages/zh/Contrastive.csv")) == 3

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    loaded = datasets.load_dataset(str(release), split="train", cache_dir=site.folder / "cache")
    assert (len(loaded), set(loaded["scale_arousal"])) == (manifest["splits"]["train"], {6})
    assert len(list(mlcroissant.Dataset(release / "croissant.json").records("annotations"))) == len(rows)
    shown = json.loads(site.run("show_study", "second", "--public", "--json").stdout)
    assert tomllib.loads((release / "studies/second.toml").read_text()) == shown
