"""The timing of a simulated writer's keys."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, pairwise
from random import Random
from typing import NamedTuple

from benchmarks.authorship.keys import Stroke


class Beat(NamedTuple):
    """In milliseconds."""

    since_last_press: float
    held: float


type Rhythm = Iterator[Beat]


def borrowed_rhythm(sentences: Iterable[Sequence[Stroke]], rng: Random) -> Rhythm:
    """One real typist's intervals and holds in their order, from a random place on. They were made for other words."""
    beats = [
        Beat(later.pressed - earlier.pressed, later.released - later.pressed)
        for strokes in sentences
        for earlier, later in pairwise(stroke for stroke in strokes if len(stroke.key) == 1)
    ]
    start = rng.randrange(len(beats))
    return cycle(beats[start:] + beats[:start])


def made_up_rhythm(rng: Random) -> Rhythm:
    """For tests, which must run without the dataset."""
    while True:
        yield Beat(rng.lognormvariate(5.1, 0.6), rng.lognormvariate(4.6, 0.25))
