"""What one participant causes must cost the same in a study of any size."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from collector.collecting.leases import expire_leases
from collector.core.database import on_postgres
from collector.crowd.flags.screening import screen
from collector.models import Anchor, Assignment, Painting, Participant, Visit
from tests.support.gallery import make_gallery


def add_history(study, size):
    model, long_ago = Visit.objects.first(), timezone.now() - timedelta(days=2)
    people = Participant.objects.bulk_create(Participant(identity=f"earlier{n}") for n in range(size))
    visits = Visit.objects.bulk_create(
        Visit(study=study, participant=each, text_version=model.text_version, entry=each.identity, tasks_due=1, pay=1)
        for each in people
    )
    Visit.objects.update(consented_at=long_ago)
    anchor = study.anchors.order_by("turn").last()
    elsewhere = Painting.objects.create(key="Elsewhere/chosen", name="chosen")
    Assignment.objects.bulk_create(
        Assignment(
            study=study,
            anchor=anchor,
            visit=visit,
            participant=visit.participant,
            status="answered",
            choice=elsewhere,
            sign=anchor.sign,
            holds_place=False,
            leased_at=long_ago,
            expires_at=long_ago,
            ended_at=long_ago,
            screened=True,
        )
        for visit in visits
    )


def add_later_anchors(study, size):
    paintings = Painting.objects.bulk_create(Painting(key=f"Later/{n}", name=str(n)) for n in range(size))
    queued_last = {"sign": 1, "votes": "", "free_places": 5, "turn": 1e99, "stride": 1, "resting_turn": 1e99}
    Anchor.objects.bulk_create(Anchor(study=study, painting=each, **queued_last) for each in paintings)


def test_a_visit_and_its_screening_read_no_more_in_a_long_running_study(db, make_study, person):
    if on_postgres():
        pytest.skip("only SQLite counts the steps of its statements")
    make_gallery()
    study = make_study(tasks_per_visit=3, pay=1, task_budget=10_000, checks=True)

    def steps_of_a_visit():
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        someone = person()
        for link in (study.link, f"{study.link}?again"):
            someone.join(link)
            assert "You have finished" in someone.finish().text
        expire_leases()
        assert screen() == 6
        connection.connection.set_progress_handler(None, 0)
        return 10 * len(steps)

    early = steps_of_a_visit()
    add_history(study, 5000)
    add_later_anchors(study, 5000)
    # Reading the history or the anchors once would take at least three steps a row.
    assert steps_of_a_visit() - early < 10_000
