"""Comparing first impressions with contrastive answers: the sample, what is missing, and staying current."""

import json
from datetime import timedelta

import pytest

from collector.balance import freshness
from collector.core.database import writing
from collector.core.errors import InputError
from collector.crowd.erasure import withdraw
from collector.models import Annotation, Neighbourhood, Report
from collector.releases.freezing import freeze
from collector.reporting import pairs
from collector.reporting.comparing import refresh_comparisons
from collector.reporting.stored import stored_comparison, studies_to_check
from tests.support.gallery import V1, import_rows


@pytest.fixture(autouse=True)
def no_margin(monkeypatch):
    monkeypatch.setattr(freshness, "COMMIT_MARGIN", timedelta())


@pytest.fixture
def crowd(gallery, visit):
    """Six people, with seven words on each of six paintings. An imported remark has five."""

    def make(**fields):
        answers = [(painting, f"I see a most telling detail {painting.name}") for painting in gallery[:36]]
        return [visit(answers[person::6], **fields) for person in range(6)]

    return make


def compared(study):
    refresh_comparisons(study_id=study.pk)
    return {each["language"]: each for each in stored_comparison(study)["languages"]}


def test_it_compares_texts_on_the_same_paintings_and_stores_none(study, crowd, gallery, visit, encoder):
    crowd()
    visit([(gallery[0], "Excluded " * 50)], answer={"review": "excluded", "dropped": True})
    import_rows([each.art_style, each.name, "awe", "Never chosen " * 50, 1] for each in gallery[36:])
    result = compared(study)["en"]

    assert (result["pairs"], result["paintings"], result["writers"]["contrastive"]) == (36, 36, 6)
    assert result["length"]["difference"] == {"value": 2, "low": 2, "high": 2}
    assert result["vocabulary"]["words"] == 100
    specificity = result["specificity"]
    assert specificity["contrastive"]["value"] == 1
    assert specificity["first_impressions"]["low"] < 0.5 < specificity["first_impressions"]["high"]
    assert specificity["difference"]["low"] > 0.3
    assert specificity["shuffled"] == pytest.approx(0.5, abs=0.12)
    assert not any(word in json.dumps(Report.objects.get(name__startswith="comp").data) for word in ("tell", "remark"))


def test_the_sample_is_bounded_and_the_same_every_time(study, crowd, encoder, monkeypatch):
    crowd()
    monkeypatch.setattr(pairs, "MOST_PAIRS", 32)
    result = compared(study)
    assert len(encoder.read) == 64
    Report.objects.all().delete()
    assert compared(study) == result


def test_each_language_is_compared_apart_and_says_what_it_lacks(study, crowd, gallery, visit, make_study, encoder):
    crowd(language="fr-ca")
    visit([(gallery[0], "Ciemne niebo")], language="pl")
    import_rows(([each.art_style, each.name, "awe", "Un ciel", 1, "fr"] for each in gallery), [*V1, "language"])
    result = compared(study)
    assert result.keys() == {"en", "fr"}
    assert result["en"]["missing"] == "no_contrastive"
    assert result["fr"]["length"]["difference"]["value"] == 5
    assert (result["fr"]["specificity"], encoder.read) == ({"missing": "not_english"}, [])

    visit([(gallery[0], "A sky")], of=(impressions := make_study(kind="first-impression")))
    visit([(gallery[0], "A storm")])
    assert [compared(impressions)["en"][key] for key in ("pairs", "missing")] == [1, "too_few"]
    with writing():
        Annotation.objects.filter(contrastive=False).update(utterance="")
    assert compared(study)["en"]["missing"] == "no_first_impressions"


def test_only_specificity_needs_the_model_and_neighbours(study, crowd, encoder, settings, monkeypatch):
    def unreachable():
        raise InputError("No connection")

    def why():
        result = compared(study)["en"]
        assert result["length"]["contrastive"]["value"] == 7
        return result["specificity"].get("missing")

    crowd()
    with monkeypatch.context() as patch:
        patch.setattr("collector.similarity.embedding.configured_encoder", unreachable)
        assert (why(), studies_to_check()) == ("no_model", [study])
    assert why() is None
    usual, settings.CLIP_MODEL = settings.CLIP_MODEL, "ViT-B-16-quickgelu"
    assert stored_comparison(study)["state"] == "stale"
    assert why() == "other_encoder"
    settings.CLIP_MODEL = usual
    Neighbourhood.objects.update(ids=b"")
    assert why() == "no_neighbours"


def test_it_says_when_it_is_stale_and_a_release_waits_for_it(study, crowd, encoder, tab, run_jobs, admin):
    visits = crowd()
    assert "It is being computed" in tab("study-report", study.pk).press("Compare now").text
    assert run_jobs() == []
    page = tab("study-report", study.pk).text
    assert ("+2.0 <span>[+2.0, +2.0]" in page, "Compare now" in page, studies_to_check()) == (True, False, [])

    with writing():  # a change that leaves the texts alone
        encoder.read.clear()
    assert (stored_comparison(study)["state"], studies_to_check()) == ("current", [study])
    refresh_comparisons()
    assert (encoder.read, studies_to_check()) == ([], [])

    withdraw(visits[0])
    assert "This comparison is out of date" in tab("study-report", study.pk).text
    comparison = freeze().manifest["studies"][0]["comparison"]
    assert (comparison["state"], comparison["languages"][0]["pairs"]) == ("current", 30)
    datasheet = b"".join(admin.get("/releases/1/files/README.md")).decode()
    assert r"| Length, in words | 5.0 \[5.0, 5.0\] | 7.0 \[7.0, 7.0\] | +2.0 \[+2.0, +2.0\] |" in datasheet
