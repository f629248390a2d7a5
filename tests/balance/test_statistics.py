import math
from statistics import fmean

import numpy as np
import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from collector.annotations.tallies import recount
from collector.balance.cache import Cache
from collector.balance.statistics import current_figures, follow_answers, refresh_statistics
from collector.models import Anchor, Neighbourhood, Report, Tally
from tests.support.gallery import LABELS, import_rows, make_gallery

HEADER = ["art_style", "painting", "emotion", "utterance", "version"]


def by_hand(rows, first, neighbours, style=None):
    """The definitions in docs/methods.md, with lists and loops."""
    votes = {}
    for name, emotion, _ in rows:
        votes.setdefault(name, []).append(emotion)
    score = {name: sum((e < 4) - (3 < e < 8) for e in emotions) / len(emotions) for name, emotions in votes.items()}
    biases, entropies = [], []
    for name in first & neighbours.keys():
        if style is None or name.startswith(style):
            members = [name] + [other for other in neighbours[name][:24] if other in first]
            biases.append(abs(fmean(score[member] for member in members)))
            pooled = [emotion for member in members for emotion in votes[member]]
            entropies.append(
                -sum(pooled.count(e) / len(pooled) * math.log(pooled.count(e) / len(pooled), 9) for e in set(pooled))
            )
    counted = [emotion for name, emotion, _ in rows if style is None or name.startswith(style)]
    return {
        "biased_paintings": sum(
            abs(each) > 0.3 for name, each in score.items() if style is None or name.startswith(style)
        ),
        "positive": sum(emotion < 4 for emotion in counted) / max(len(counted), 1),
        "negative": sum(3 < emotion < 8 for emotion in counted) / max(len(counted), 1),
        "neighbourhood_bias": fmean(biases) if biases else None,
        "neighbourhood_entropy": fmean(entropies) if entropies else None,
    }


@given(
    size=st.integers(2, 45),
    votes=st.lists(st.tuples(st.integers(0, 47), st.integers(0, 8), st.booleans()), max_size=150),
)
def test_the_figures_agree_with_an_independent_calculation(db, size, votes):
    with transaction.atomic():
        names = {painting.pk: painting.key for painting in make_gallery(size, annotated=False, seed=size)}
        rows = [(f"{('Baroque', 'Cubism')[n % 2]}/p{n}", emotion, new) for n, emotion, new in votes]
        import_rows(
            ([*name.split("/"), LABELS[emotion], "", "new" if new else "old"] for name, emotion, new in rows), HEADER
        )
        neighbours = {
            names[pk]: [names[other] for other in np.frombuffer(ids, "<i4")]
            for pk, ids in Neighbourhood.objects.values_list("pk", "ids")
        }
        figures = current_figures()
        transaction.set_rollback(True)
    old = [row for row in rows if not row[2]]
    first = {name for name, *_ in old}
    pairs = [(figures, rows, None), (figures["first_impressions"], old, None)]
    for style in figures["styles"]:
        pairs += [(style["now"], rows, style["name"]), (style["before"], old, style["name"])]
    for found, data, style in pairs:
        expected = by_hand(data, first, neighbours, style)
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    assert figures["emotions"] == {label: sum(row[1] == n for row in rows) for n, label in enumerate(LABELS)}
    assert figures["paintings"] == size


def test_tallies_can_be_rebuilt(gallery):
    before = current_figures()
    Tally.objects.update(count=99)
    recount()
    assert current_figures() == before


def test_a_studys_figures_and_the_timeline_follow_its_answers(gallery, make_study, person):
    study, someone = make_study(tasks_per_visit=4, pay="0.70"), person()
    someone.join(study.link)
    for fields in ({}, {"exit": "upsetting"}, {"choice": "none"}, {}):
        someone.answer(**fields)
    someone.answer(choice=someone.page.candidates[23])
    refresh_statistics()
    figures = Report.objects.get(name=f"study:{study.pk}").data
    expected = {
        "goal": 100,
        "done": 4,
        "skipped": 1,
        "no_image_rate": 0.25,
        "people": 1,
        "cost": "0.70",
        "most_on_one": 1,
    }
    assert {name: figures[name] for name in expected} == expected
    assert figures["by_position"] == [2, *[0] * 22, 1]
    assert sum(figures["by_rank"]) == 3
    dataset = Report.objects.get(name="dataset").data
    for line, part in (("contrastive", "contrastive"), ("first", "first_impressions")):
        assert dict(zip(LABELS, dataset["timeline"][line][-1], strict=True)) == dataset[part]["emotions"]


def test_following_only_the_answers_gives_what_a_full_run_does(gallery, make_study, person, monkeypatch):
    def stored():
        reports = dict(Report.objects.values_list("name", "data"))
        return reports, list(Anchor.objects.filter(free_places__gt=0).order_by("pk").values_list("turn", "stride"))

    studies, people = [make_study(), make_study(kind="first-impression")], []
    for _ in range(3):
        refresh_statistics()
        for study in studies * 2:
            people.append(person())
            people[-1].join(study.link)
        for number, someone in enumerate(people):
            someone.answer(**[{}, {}, {"exit": "not-loaded"}][number % 3])
        with monkeypatch.context() as patch:
            patch.delattr(Cache, "of_everything")
            follow_answers()
        followed = stored()
        refresh_statistics()
        assert followed == stored()
