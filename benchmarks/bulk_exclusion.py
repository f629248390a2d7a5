"""Filtering the review queue by a flag, and excluding all that match, beside one decision for each answer.

The matching answers are drawn at random, so they belong to as many people as they can, which is the slow case.
"""

import json
import multiprocessing
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

from benchmarks.common import tabulate, use_installation
from tests.support.site import Site

MATCHING = {"automated": 100, "not-typed": 5000, "pasted": 20_000}  # at scale 1
WITHOUT_EVIDENCE = 5000
RUNS = 3
SINGLE_DECISIONS = 21


class Times:
    """Samples by name: seconds on the clock, and seconds of this process's CPU, which a busy machine changes less."""

    def __init__(self) -> None:
        self.clock: dict[str, list[float]] = defaultdict(list)
        self.cpu: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def of(self, name: str) -> Iterator[None]:
        clock, cpu = time.perf_counter(), time.process_time()
        yield
        self.clock[name].append(time.perf_counter() - clock)
        self.cpu[name].append(time.process_time() - cpu)

    def medians(self) -> dict[str, str]:
        cpu = {name: f" ({1000 * median(samples):,.0f})" for name, samples in self.cpu.items()}
        return {name: f"{1000 * median(samples):,.0f}{cpu.get(name, '')}" for name, samples in self.clock.items()}


def answer_again_and_again(ready: Any, stop: Any, waits: Any) -> None:
    """Take the locks that saving an answer takes, 20 times a second, and keep the longest time that it took."""
    use_installation()
    from django.db import transaction

    from collector.annotations.tallies import add_vote
    from collector.collecting import queries
    from collector.core.database import Affects, writing
    from collector.models import Visit

    visits = list(Visit.objects.select_related("study").order_by("?")[:500])
    ready.set()
    while not stop.wait(0.05):
        started = time.perf_counter()
        with writing(Affects.NOTHING):
            queries.lock_visit(random.choice(visits))
            add_vote(painting_id=1, language="en", emotion=0, contrastive=True)
            transaction.set_rollback(True)
        waits.value = max(waits.value, time.perf_counter() - started)


@contextmanager
def a_participant() -> Iterator[Any]:
    """In a process of its own. Yields the shared number that holds their longest wait."""
    context = multiprocessing.get_context("spawn")
    ready, stop, longest = context.Event(), context.Event(), context.Value("d")
    process = context.Process(target=answer_again_and_again, args=(ready, stop, longest))
    process.start()
    try:
        if not ready.wait(120):
            raise RuntimeError("The participant's process did not start.")
        yield longest
    finally:
        stop.set()
        process.join()


def raise_flags() -> dict[str, int]:
    """Returns how many answers each flag is on."""
    from django.db.models import Count, F, Min

    from benchmarks.generate import COLLECTED
    from collector.core.database import note_growth, writing
    from collector.models import Assignment, Flag, Visit

    rng, scale = random.Random(0), Assignment.objects.count() / COLLECTED
    # The generator lets a person choose one painting twice. An undo would rightly keep such a repeat out.
    choices = Assignment.objects.filter(status="answered").values("participant", "choice")
    ids = sorted(choices.annotate(times=Count("*"), only=Min("pk")).filter(times=1).values_list("only", flat=True))
    sizes = {flag: max(1, round(size * scale)) for flag, size in MATCHING.items()}
    with writing():
        for flag, size in sizes.items():
            flagged = rng.sample(ids, size)
            Flag.objects.bulk_create((Flag(assignment_id=pk, kind=flag, evidence="Generated.") for pk in flagged), 2000)
            Assignment.objects.filter(pk__among=flagged).update(suspicion=F("suspicion") + 1)
        Visit.objects.update(agreed_to_typing_evidence=True)
        without = rng.sample(ids, round(WITHOUT_EVIDENCE * scale))
        Assignment.objects.exclude(pk__among=without).update(typing={"typed": 100})
    note_growth("collector_flag", "collector_assignment", "collector_visit")
    return sizes


def measure(times: Times) -> None:
    """Runs inside the installation."""
    from django.contrib.auth.models import User
    from django.test import Client

    from collector.crowd import bulk_exclusion, bulk_settling, review
    from collector.models import Assignment, Study

    sizes, study, reviewer = raise_flags(), Study.objects.get(), User.objects.create_superuser("timer")
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(reviewer, "django.contrib.auth.backends.ModelBackend")

    def show_queue(name: str, flag: str) -> None:
        with times.of(name):
            assert client.get(f"/console/review/{study.pk}/", {"flag": flag}).status_code == 200

    for answer in list(review.queue(study, "pasted").select_related("study")[:SINGLE_DECISIONS]):
        with times.of("Baseline: one decision on one answer"):
            decision = review.decide(answer, "excluded", reviewer=reviewer, reason="Timed")
        review.undo(decision, reviewer=reviewer)
    for _ in range(RUNS):
        show_queue("The queue's page, unfiltered", "")
        show_queue("The page under “No evidence”", "no-evidence")
    with a_participant() as longest_wait:
        for flag, size in [*sizes.items()] * RUNS:
            show_queue(f"{size:,}: the filtered page", flag)
            with times.of(f"{size:,}: count"):
                seen = bulk_exclusion.count(study, flag).seen
            longest_wait.value = 0
            with times.of(f"{size:,}: exclude, in all"):
                with times.of(f"{size:,}: exclude, the request"):
                    made = bulk_exclusion.exclude(study, flag, seen=seen, reviewer=reviewer, reason="Timed")
                bulk_settling.finish(decision_id=made.decision.pk)
            assert Assignment.objects.filter(dropped=True).count() == size
            with times.of(f"{size:,}: undo, in all"):
                with times.of(f"{size:,}: undo, the request"):
                    review.undo(made.decision, reviewer=reviewer)
                bulk_settling.finish(decision_id=made.decision.pk)
            assert not Assignment.objects.filter(dropped=True).exists()
            times.clock[f"{size:,}: an answer's longest wait"].append(longest_wait.value)


def time_site(site: Site) -> dict[str, str]:
    code = "from benchmarks.bulk_exclusion import print_medians; print_medians()"
    return json.loads(site.run_python("-c", code).stdout.splitlines()[-1])


def print_medians() -> None:
    use_installation()
    measure(times := Times())
    print(json.dumps(times.medians()))


if __name__ == "__main__":
    tabulate(__doc__, "Answers that match: work, in ms (CPU)", time_site)
