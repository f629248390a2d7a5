"""The research tools, from the console of a demo that is large enough for them, in a browser."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from collector.demo.captions import PHRASES
from tests.support.browser import violations
from tests.support.services import wait_until
from tests.support.site import served_demo

pytestmark = pytest.mark.long
SLOW = {"timeout": 300_000}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with served_demo(tmp_path_factory.mktemp("demo"), paintings=180) as site:
        yield site


def run_analysis(console, name, **fields):
    console.click(f"#nav-sidebar-apps >> text={name}")
    for field, value in fields.items():
        console.fill(f"[name={field}]", value)
    console.click("text=Run the analysis")
    expect(console.get_by_text("Download the table")).to_be_visible(**SLOW)
    assert violations(console, "main") == []


def test_disagreement_and_a_click_on_its_map(console):
    run_analysis(console, "Disagreement")
    expect(console.locator("main")).to_contain_text("This map is too weak to read")
    console.get_by_text("Show it anyway").first.click()
    expect(console.locator("canvas[data-map]").nth(1)).to_be_visible()
    point = console.evaluate(
        "(({x, y}) => ({x, y}))(Chart.getChart(document.querySelector('canvas')).getDatasetMeta(2).data[0])"
    )
    console.locator("canvas").first.click(position=point)
    expect(console.locator("#picked")).to_contain_text("Explanations")
    expect(console.locator("#picked img").first).to_be_visible()


def test_reporting_bias(console):
    run_analysis(console, "Reporting bias")
    expect(console.locator(".answer")).to_contain_text("at least one explanation mentions it about")
    expect(console.get_by_role("row", name="boat").first).to_be_visible()
    expect(console.locator("canvas[data-chart]")).to_have_count(2)


def test_semantic_space(console, demo):
    from tests.support.classifier import train_classifier

    texts = [(phrase, number) for number, phrases in enumerate(PHRASES.values()) for phrase in phrases] * 6
    labels = list(PHRASES)
    folder = train_classifier(
        demo.folder / "classifier", [text for text, _ in texts], np.eye(9)[[n for _, n in texts]], labels, 12
    )
    run_analysis(console, "Semantic space", model=str(folder))
    expect(console.locator("canvas[data-matrix]")).to_have_count(3)
    [(stored,)] = demo.query("SELECT data FROM collector_report WHERE name = 'analysis:semantic-space'")
    sets = json.loads(stored)["sets"]
    negative = [sum(sets[name]["means"][4:8]) for name in ("first_impressions", "combined", "contrastive")]
    assert negative == sorted(negative)


def test_speakers_are_compared_and_then_taught(console, demo):
    console.click("text=Speakers")
    console.locator("[name=architecture]").first.select_option("sat")
    console.locator("[name=epochs]").first.fill("4")
    console.click("button[value=compare]")
    expect(console.get_by_role("row", name="difference")).to_be_visible(**SLOW)
    expect(console.get_by_role("row", name="fixed sentence")).to_be_visible()
    expect(console.locator(".answer")).to_contain_text("too little data to tell")
    expect(console.locator(".samples img").first).to_be_visible()
    assert len(set(demo.query("SELECT captions FROM collector_speaker"))) == 1

    for mode, labels in (("category", ["boat", "bloom"]), ("text", ["a zeppelin voyage", "marzipan everywhere"])):
        console.click("#nav-sidebar-apps >> text=Teach")
        console.fill("[name=name]", mode)
        console.select_option("[name=mode]", mode)
        console.click("text=Start a lesson")
        for label, description in zip(labels, ("a sailing boat on the sea", "flowers in a vase"), strict=True):
            console.fill("[name=query]", description)
            with console.expect_navigation():
                console.press("[name=query]", "Enter")
            expect(console.locator("#working")).to_have_count(0, **SLOW)
            for number in range(8):
                console.locator(".tick").nth(number).check()
            console.fill("[name=for_all]", label)
            with console.expect_navigation():
                console.click("text=Save labels")
        console.click("button[value=train]")
        expect(console.locator(".guess")).to_have_count(24, **SLOW)
        expect(console.locator("#working")).to_have_count(0, **SLOW)
        assert violations(console, "main") == []
        said = console.locator(".wall li").evaluate_all(
            "cards => cards.map(card => [card.querySelector('img').alt, card.innerText])"
        )
        judged = [labels["flowers" in name] in text for name, text in said if "seascape" in name or "flowers" in name]
        assert sum(judged) >= 0.8 * len(judged) > 0
        assert ("generated" in said[0][1]) == (mode == "text")
    assert not any("zeppelin" in row["utterance"] for row in demo.exported("combined_artemis.csv"))


@pytest.mark.parametrize("model", ["nn", "m2"])
def test_changing_the_emotion_changes_the_caption(demo, model):
    command = ["speaker", "train", model, "--model", model, "--emotion", "--epochs", 6]
    if model == "m2":
        interrupted = demo.start("collector", *command)
        wait_until(lambda: demo.query("SELECT 1 FROM collector_speaker WHERE weights LIKE 'checkpoints/%'"), 300)
        demo.kill(interrupted)
    assert "Training m2: 1 of" not in demo.run(*command).stderr
    glad, afraid = (
        demo.json("speaker", "caption", model, "--set", "test_ref", "--emotion", emotion)["generated_captions"]
        for emotion in ("contentment", "fear")
    )
    assert all(glad[painting] != afraid[painting] for painting in glad)
    assert np.mean([any(phrase in text for phrase in PHRASES["fear"]) for text in afraid.values()]) > 0.7
