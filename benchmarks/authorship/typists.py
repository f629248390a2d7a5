"""Real people's keystrokes, from the 136M Keystrokes dataset (Dhakal et al. 2018), replayed on a controlled clock."""

import gzip
import json
import time
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.authorship.keys import Stroke, key_events
from benchmarks.authorship.tab import Tab

CLOCK = Path(__file__).with_name("clock.js").read_text()
SECONDS_BEFORE_FIRST_KEY = 3


class Sentence(NamedTuple):
    text: str
    strokes: list[Stroke]


def read_typists(data: Path, *, tuning: bool) -> dict[int, list[Sentence]]:
    """Even numbers are the half that rules are tuned on, and odd ones the half that is reported."""
    typists = defaultdict(list)
    with gzip.open(data / "typing.jsonl.gz", "rt") as lines:
        for row in map(json.loads, lines):
            if (row["typist"] % 2 == 0) == tuning:
                typists[row["typist"]].append(Sentence(row["text"], [Stroke(*key) for key in row["keys"]]))
    return dict(typists)


@dataclass
class Fidelity:
    """How closely what the page saw follows the file."""

    sentences: int = 0
    same_text: int = 0
    with_lost_keys: int = 0
    errors: dict[str, list[float]] = field(default_factory=lambda: {"event.timeStamp": [], "Date.now()": []})

    def compare(self, sentence: Sentence, presses: list[list[float]], text: str) -> None:
        self.sentences += 1
        self.same_text += text == sentence.text
        if len(presses) != len(sentence.strokes):
            self.with_lost_keys += 1
            return
        recorded = [later - earlier for earlier, later in pairwise(sorted(each.pressed for each in sentence.strokes))]
        for errors, times in zip(self.errors.values(), zip(*presses, strict=True), strict=True):
            errors.extend(np.abs(np.diff(times) - recorded).tolist())

    def __str__(self) -> str:
        clocks = "; ".join(
            f"{clock} mean {np.mean(errors):.2f} ms, most {max(errors):.2f} ms"
            for clock, errors in self.errors.items()
            if errors
        )
        return (
            f"Replayed {self.sentences:,} sentences: {self.with_lost_keys} lost a key, and {self.same_text:,} ended "
            f"as exactly the file's text. Error in the intervals between keys: {clocks}."
        )


async def replay(tab: Tab, sentence: Sentence, fidelity: Fidelity) -> float:
    """Type the sentence. Returns the seconds by which the page's clock is now ahead of the real one."""
    await tab.press("#utterance")
    start = time.time() + SECONDS_BEFORE_FIRST_KEY
    await tab.send_keys([event | {"timestamp": start + at / 1000} for at, event in key_events(sentence.strokes)])
    seen = await tab.evaluate("endReplay()")
    fidelity.compare(sentence, seen["presses"], seen["text"])
    return seen["ahead"] / 1000
