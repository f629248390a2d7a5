"""Whatever the labels, tasks, figures, steering and files agree with a plain count of the votes."""

import random
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from collector.balance.simulation import simulate_study
from collector.balance.statistics import current_figures, refresh_statistics
from collector.labels.configuring import configure
from collector.releases.export import export
from collector.releases.options import Options
from tests.support.audit import assert_consistent
from tests.support.gallery import import_rows, make_gallery
from tests.support.site import read_csv

SIGNS = {"positive": 1, "negative": -1, "neither": 0}


def leaning(votes, poles):
    lean = sum(SIGNS[poles[key]] for key in votes)
    return (lean > 0) - (lean < 0) if 10 * abs(lean) > 3 * len(votes) else 0


@settings(max_examples=5)
@given(size=st.integers(2, 64), seed=st.integers(0, 999))
@example(size=2, seed=0)
@example(size=20, seed=0)
@example(size=64, seed=0)
def test_any_label_set_goes_from_import_through_a_study_to_the_files(db, make_study, person, admin, size, seed):
    rng = random.Random(seed)
    drawn = ["positive", "negative", *rng.choices(list(SIGNS), k=size - 2)]
    poles = {f"feeling {n}": pole for n, pole in enumerate(rng.sample(drawn, size))}
    with transaction.atomic(), tempfile.TemporaryDirectory() as folder:
        configure({"labels": [{"key": key, "pole": pole} for key, pole in poles.items()]})
        paintings = make_gallery(30, annotated=False)
        votes = {each.name: rng.choices(list(poles), k=5) for each in paintings}
        for name, pole in (("p0", "positive"), ("p1", "negative")):
            votes[name] = rng.choices([key for key in poles if poles[key] == pole], k=5)
        import_rows([each.art_style, each.name, key, "", 5] for each in paintings for key in votes[each.name])
        signs = {name: sign for name, own in votes.items() if (sign := leaning(own, poles))}

        study, someone, answers = make_study(tasks_per_visit=4), person(), []
        assert dict(study.anchors.values_list("painting__name", "sign")) == signs
        refresh_statistics()
        someone.join(study.link)
        while (page := someone.page).is_task:
            anchor = study.assignments.get(pk=page.assignment_id).anchor.painting.name
            assert page.values("emotion") == [key for key in poles if SIGNS[poles[key]] == -signs[anchor]]
            choice = next(each for each in paintings if each.pk == page.candidates[0])
            answers.append((anchor, choice.name, page.values("emotion")[-1]))
            assert someone.answer(emotion=answers[-1][2]).status == 200
        shown = [Counter(votes[anchor]) for anchor, *_ in answers]
        for _, name, key in answers:
            votes[name].append(key)

        figures, totals = current_figures(), Counter(key for own in votes.values() for key in own)
        assert list(figures["emotions"].items()) == [(key, totals[key]) for key in poles]
        assert figures["biased_paintings"] == sum(bool(leaning(own, poles)) for own in votes.values())
        positive = sum(count for key, count in totals.items() if poles[key] == "positive")
        assert figures["positive"] == pytest.approx(positive / totals.total())
        assert simulate_study(policy="adaptive", tasks=4)["curve"][0]["positive"] == pytest.approx(figures["positive"])
        refresh_statistics()
        assert admin.get("/console/").context["charts"]["now"][0].labels == list(poles)

        export(Path(folder), Options())
        rows = read_csv(Path(folder, "Contrastive.csv"))
        assert [(row["anchor_painting"], row["painting"], row["emotion"]) for row in rows] == answers != []
        exported = pl.read_parquet(Path(folder, "annotations.parquet"))["anchor_emotions"].drop_nulls()
        assert [+Counter({key.replace("_", " "): n for key, n in each.items()}) for each in exported] == shown
        assert_consistent()
        transaction.set_rollback(True)
