"""Simulated participants, who take part through the real code so that every console page has something to show."""

from datetime import timedelta

import numpy as np

from collector.collecting import answers, leases
from collector.collecting.kinds import kind_of
from collector.collecting.studies import create_study
from collector.collecting.tasks import Task
from collector.crowd import admission, recruiters, visits
from collector.crowd.study_state import set_state
from collector.demo.captions import caption
from collector.demo.collection import Subject
from collector.labels.setup import current_labels
from collector.models import Painting, Study

# How much more readily than others each kind of person feels each emotion. None clicks at random.
TEMPERAMENTS = [np.ones(9)] * 6 + [np.array([0.1] * 4 + [1, 1, 1, 25, 0.3])] * 2 + [None]


def run_past_studies(subjects: dict[str, Subject]) -> None:
    rng = np.random.default_rng(0)
    by_id = {pk: subjects[name] for pk, name in Painting.objects.values_list("pk", "name")}
    size = len(by_id)
    for slug, kind, people, tasks in (
        ("simulated-impressions", "first-impression", TEMPERAMENTS, max(1, size // 8)),
        ("simulated-pilot", "contrastive", TEMPERAMENTS[:1] * max(1, size // 12), 10),
    ):
        if not Study.objects.filter(slug=slug).exists():
            study = create_study(slug=slug, kind=kind, per_anchor=2, tasks_per_visit=tasks, order=Study.Order.PAPER)
            for temperament in people:
                _take_part(study, by_id, temperament, rng)
        set_state(Study.objects.get(slug=slug), Study.State.CLOSED)


def _take_part(
    study: Study, subjects: dict[int, Subject], temperament: np.ndarray | None, rng: np.random.Generator
) -> None:
    try:
        visit = admission.begin_visit(study, recruiters.anonymous_entry(), language="en")
    except recruiters.TurnedAway:
        return
    visits.finish_tutorial(visit)
    while visit.tasks_done < visit.tasks_due and isinstance(task := leases.current_task(visit), Task):
        offered = task.candidates or [task.painting_id]
        labels = kind_of(study).offered_labels(task, current_labels())
        votes = np.array([subjects[pk].mood.votes for pk in offered])
        weights = np.ones_like(votes) if temperament is None else votes * temperament
        weights = weights[:, [label.number for label in labels]] ** 1.5 + 1e-9
        row, column = divmod(int(rng.choice(weights.size, p=weights.ravel() / weights.sum())), weights.shape[1])
        subject, emotion = subjects[offered[row]], labels[column]
        answer = answers.Answer(
            answers.Status.ANSWERED,
            offered[row],
            emotion.number,
            caption(emotion.key, subject.things, subject.mood.adjectives, rng),
        )
        if study.shows_neighbours and rng.random() < 0.03:
            answer = answers.Answer(answers.Status.NO_IMAGE)
        task.leased_at -= timedelta(seconds=3 if temperament is None else rng.lognormal(3.6, 0.4))
        visits.submit(visit, task, answer, device="desktop")
    visits.finish_tasks(visit)
