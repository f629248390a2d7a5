import krippendorff
import numpy as np
import polars as pl
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from collector.core import results
from collector.core.errors import InputError
from collector.crowd.erasure import withdraw
from collector.imports.paintings import undo_import
from collector.models import Annotation, Assignment, Dissent, Job
from collector.research.disagreement import heads
from collector.research.disagreement.agreement import alpha, correlation
from collector.research.disagreement.analysis import analyse
from collector.research.disagreement.dissent import sort_dissent
from tests.support.gallery import import_rows, make_gallery


@given(seed=st.integers(0, 1000), rate=st.sampled_from([0.3, 1, 4]))
def test_alpha_agrees_with_the_reference_library(seed, rate):
    counts = np.random.default_rng(seed).poisson(rate, (30, 4))
    assert alpha(counts) == pytest.approx(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))


def test_alpha_is_undefined_without_two_labels():
    assert alpha(np.array([[3, 0], [5, 0]])) is alpha(np.zeros((0, 9))) is None


def crowd(seed):
    """Thirty people follow the majority, five always feel otherwise about one kind of item, and five are random."""
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(800, 24))
    usual = (features[:, :3] * 3 + rng.gumbel(size=(800, 3))).argmax(1)
    item, rater = np.repeat(np.arange(800), 7), rng.permuted(np.tile(np.arange(40), (800, 1)), axis=1)[:, :7].ravel()
    label = np.where(rng.random(len(item)) < 0.92, usual[item], rng.integers(0, 3, len(item)))
    label = np.where((rater >= 30) & (label == 0), 1, label)
    label = np.where(rater >= 35, rng.integers(0, 3, len(item)), label)
    return heads.standardised(features), heads.Labels(item, rater, label)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_consistent_minority_is_told_from_random_clickers(seed):
    features, labels = crowd(seed)
    counts = labels.counts(labels.item, 800, 3)
    by_majority = heads.MajorityModel(features, counts).predict(labels.item)[np.arange(len(labels.item)), labels.label]
    found = sort_dissent(features, labels, counts, by_majority)
    minority, clickers = (labels.rater >= 30) & (labels.rater < 35), labels.rater >= 35
    shares = [
        found.consistent[group].sum() / (found.consistent | found.unexplained)[group].sum()
        for group in (minority, clickers)
    ]
    assert shares[0] > 0.6
    assert shares[1] < 0.1


def test_confidence_follows_agreement_and_is_seeded():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1000, 16))
    yes = rng.binomial(5, 1 / (1 + np.exp(-2 * features[:, 0])))
    counts = np.column_stack([5 - yes, yes])
    first, again = (heads.MajorityModel(heads.standardised(features), counts).map for _ in range(2))
    assert correlation(first.confidence, counts.max(1) / 5) > 0.3
    assert (first.confidence == again.confidence).all()


def test_on_real_raters_disco_predicts_individuals_better_than_the_majority_model(real_data):
    from benchmarks.disagreement import measure

    figures = measure(real_data / "rater_labels.npz", seed=0)
    assert figures["r of confidence with agreement"] > 0.35
    assert figures["Majority labels, majority model: macro F1"] > 0.66
    assert figures["Individual labels, DisCo: macro F1"] > figures["Individual labels, majority model: macro F1"] + 0.01


@pytest.mark.parametrize(
    ("r", "paintings", "readable"), [(0.15, 792, False), (0.35, 50, False), (None, 900, False), (0.44, 792, True)]
)
def test_a_map_that_does_not_follow_agreement_is_called_too_weak(db, tab, r, paintings, readable):
    first = {"alpha_emotion": 0.11, "paintings": paintings, "confidence_follows_agreement": r, "points": []}
    findings = {"first_impressions": first, "contrastive": {"needs": "More."}, "people": {"needs": "More."}}
    results.publish("disagreement", findings, pl.DataFrame({"painting": ["p"]}))
    page = tab("analysis", "disagreement").text
    assert "People agree little on which emotion" in page
    assert page.count("too weak to read") == (0 if readable else 2)


def test_too_little_data_says_how_much_is_needed(gallery):
    with pytest.raises(InputError, match=r"needs 50 paintings .* there are 40"):
        analyse()


@pytest.mark.slow
def test_contrastive_answers_are_kept_apart_and_dissent_is_only_context(db, make_study, person, admin):
    make_gallery(60, positive=60, negative=0)
    assert "DisCo needs 5 people" in analyse()["people"]["needs"]
    study = make_study(kind="first-impression", tasks_per_visit=25, per_anchor=3)
    for number in range(6):
        someone = person()
        someone.join(study.link)
        while someone.page.is_task:
            someone.answer(emotion="fear" if number == 0 else "awe")
    before = analyse()
    header = ["art_style", "painting", "emotion", "utterance", "version"]
    import_rows(
        (
            [("Baroque", "Cubism")[n % 2], f"p{n}", ("anger", "disgust")[k % 2], "", "new"]
            for n in range(60)
            for k in range(9)
        ),
        header,
    )
    after = analyse()
    assert (after["first_impressions"], after["people"]) == (before["first_impressions"], before["people"])
    assert (after["contrastive"]["annotations"], after["contrastive"]["alpha_sign"]) == (540, None)

    assert Dissent.objects.exists()
    assert set(Dissent.objects.values_list("assignment__participant", flat=True)) == {
        Assignment.objects.first().participant_id
    }
    assert set(Assignment.objects.values_list("dropped", "suspicion")) == {(False, 0)}
    assert (
        "For context only"
        in admin.get(reverse("admin:review", args=[study.pk]), {"answer": Dissent.objects.first().pk}).text
    )
    table = admin.get(reverse("admin:analysis-table", args=["disagreement"])).getvalue().decode()
    assert table.count("\n") == 1 + 60 + 150 + 60

    leaver = Dissent.objects.first().assignment.visit
    assert leaver.participant.pseudonym in table
    withdraw(leaver)
    assert admin.get(reverse("admin:analysis-table", args=["disagreement"])).status_code == 404
    assert Job.objects.filter(kind="analyse", state="queued").count() == 1


@pytest.mark.slow
def test_disco_works_on_imported_raters_and_an_undo_takes_them_out_of_the_result(db, admin):
    paintings = make_gallery(60, annotated=False)
    rows = [[each.name, "awe" if n else "fear", f"{n}@example.org"] for each in paintings for n in range(6)]
    report = import_rows(rows, ["painting", "emotion", "Email"], columns=[("rater", "Email")])
    people = analyse()["people"]
    assert (people["people"], people["answers"]) == (6, 360)
    assert people["consistent"]["count"] == people["consistent"]["imported"] > 30
    assert admin.get(reverse("admin:analysis", args=["disagreement"])).status_code == 200
    table = pl.read_csv(admin.get(reverse("admin:analysis-table", args=["disagreement"])).getvalue())
    dissenter = Annotation.objects.earliest("pk").rater
    assert set(table.filter(dissent="consistent")["participant"]) == {dissenter}
    undo_import(report["source"])
    assert results.latest("disagreement") is None
