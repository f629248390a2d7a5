"""A served installation with one open study, and what the benchmark reads from its database."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.authorship.results import Answer
from benchmarks.common import use_installation
from tests.support.site import Site

STUDY = """
kind = "first-impression"
min_words = 1
per_anchor = 1000
tasks_per_visit = 30
joins_per_address = 100000
"""


@contextmanager
def served_study() -> Iterator[str]:
    """Yields the participants' link, with Django loaded in this process on the same database."""
    with TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        use_installation(site.home)
        from tests.support.gallery import make_gallery

        make_gallery()
        (site.folder / "study.toml").write_text(STUDY)
        link = site.study("--file", "study.toml")
        site.serve()
        yield link


def backdate_lease(assignment: int, seconds: float) -> None:
    """Make the server's time for a task agree with a page whose clock ran ahead."""
    from django.db.models import F

    from collector.models import Assignment

    Assignment.objects.filter(pk=assignment).update(leased_at=F("leased_at") - timedelta(seconds=seconds))


def screen_and_read(answers: list[Answer]) -> set[str]:
    """Fill in each answer's text, numbers and flags. Returns the kinds of flag raised."""
    from collector.crowd.flags.screening import screen
    from collector.models import Assignment, Flag

    while screen():
        pass
    for answer in answers:
        saved = Assignment.objects.values_list("annotation__utterance", "typing")
        answer.text, answer.typing = saved.get(pk=answer.assignment)
        flags = Flag.objects.filter(assignment=answer.assignment, kind__in=Flag.OF_AUTHORSHIP)
        answer.flags = dict(flags.values_list("kind", "evidence"))
    return {kind for answer in answers for kind in answer.flags}
