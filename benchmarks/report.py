"""CPU time of a study's report, in the installation that benchmarks.generate left in DIPTYCH_HOME."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import print_table, use_installation


def timed(work: Callable[[], Any], runs: int) -> str:
    samples = []
    for _ in range(runs):
        started = time.process_time()
        work()
        samples.append(time.process_time() - started)
    return f"{median(samples):.3f} s"


def rows() -> Iterator[tuple[str, str]]:
    from django.contrib.auth.models import User
    from django.test import Client

    from collector.core.database import writing
    from collector.models import Report, Study
    from collector.releases.export import export
    from collector.releases.options import Options
    from collector.reporting import stored
    from collector.reporting.comparing import refresh_comparisons
    from collector.reporting.summary import summarise
    from collector.similarity.embedding import configured_encoder

    study, client = Study.objects.get(slug="past"), Client(headers={"Host": "localhost"})
    timer = User.objects.get_or_create(username="timer", is_staff=True, is_superuser=True)[0]
    client.force_login(timer, "django.contrib.auth.backends.ModelBackend")

    def load(page: str) -> None:
        assert client.get(f"/console/studies/{study.pk}/{page}").status_code == 200

    def compare() -> None:
        Report.objects.filter(name=stored.report_name(study)).delete()
        refresh_comparisons()

    with patch("collector.reporting.comparing.embed_texts", lambda texts, _: np.ones((len(texts), 512), np.float32)):
        yield "The job, but for CLIP's reading of the texts (once)", timed(compare, 1)
    yield "The Report tab", timed(lambda: load("report/"), 3)
    yield "Its poll", timed(lambda: load("report/live/"), 3)
    yield "The schedule's check", timed(stored.studies_to_check, 3)
    yield "The report's part of an export", timed(lambda: summarise(study), 3)
    with writing():  # moves the revision
        pass
    yield "The same, after any change to the dataset", timed(lambda: summarise(study), 3)
    with TemporaryDirectory() as folder:
        yield "A whole export (once)", timed(lambda: export(Path(folder), Options()), 1)
    configured_encoder()
    yield "The whole job, with the model loaded (once)", timed(compare, 1)


if __name__ == "__main__":
    use_installation()
    print_table(["Work", "CPU time"], rows())
