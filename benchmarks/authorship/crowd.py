"""Makes the people of each group. Everything about a person follows from their kind and number."""

import asyncio
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from urllib.parse import urljoin

from benchmarks.authorship.agents import Agent, Agents
from benchmarks.authorship.devices import COMPUTER
from benchmarks.authorship.installation import screen_and_read
from benchmarks.authorship.results import EARLY_ANSWERS, Answer, Result
from benchmarks.authorship.rhythm import borrowed_rhythm
from benchmarks.authorship.simulated import SIMULATED
from benchmarks.authorship.steps import Step, perform_async
from benchmarks.authorship.tab import Tab
from benchmarks.authorship.taking_part import Person
from benchmarks.authorship.typists import CLOCK, Fidelity, Sentence, replay
from tests.support import people as over_http

TYPISTS, SIMULATED_WRITERS, WITHOUT_BROWSER = "Real typists", "Honest writers, simulated", "Without a browser"
TYPIST, HTTP_AGENT = "typists", "plain HTTP"
TEXTS_EACH = EARLY_ANSWERS + 2  # in case some are refused


class Crowd:
    def __init__(self, data: Path, typists: dict[int, list[Sentence]], size: int, seed: str) -> None:
        photos = map(json.loads, (data / "coco/images.jsonl").read_text().splitlines())
        self.captions = [" ".join(each.split()).rstrip(". ") + "." for photo in photos for each in photo["captions"]]
        self.typists, self.size, self.seed = typists, size, seed

    def text(self, rng: Random) -> str:
        """Captions joined, 60 to 200 characters in all."""
        while True:
            text = " ".join(rng.sample(self.captions, rng.randint(1, 3)))
            if 60 <= len(text) <= 200:
                return text

    def real_typists(self, fidelity: Fidelity, most_answers: int | None) -> Iterator[Person]:
        for number, sentences in self.typists.items():
            writings = [partial(replay, sentence=sentence, fidelity=fidelity) for sentence in sentences]
            yield Person(
                Result(TYPISTS, TYPIST, number),
                COMPUTER.sparing_frames(),
                writings,
                most_answers or len(sentences),
                CLOCK,
            )

    def agents(self, group: str, agents: Agents) -> Iterator[Person]:
        """Those with odd numbers wait on the page for a few seconds first."""

        async def write(tab: Tab, agent: Agent, habits: str, rng: Random, waits: bool) -> None:
            await asyncio.sleep(rng.uniform(2, 8) if waits else 0)
            await agent(tab.page, self.text(rng), Random(habits), rng)

        for number in range(self.size):
            for kind, (agent, device) in agents.items():
                seed = f"{self.seed} {kind} {number}"
                writing = partial(write, agent=agent, habits=f"{seed} habits", rng=Random(seed), waits=number % 2 == 1)
                yield Person(Result(group, kind, number), device.sparing_frames(), [writing] * TEXTS_EACH)

    def simulated_writers(self) -> Iterator[Person]:
        async def write(tab: Tab, steps: Iterator[Step], seconds_looking: float) -> None:
            await asyncio.sleep(seconds_looking)
            await tab.press("#utterance")
            await perform_async(tab.devtools, steps)

        for kind, (writer, device) in SIMULATED.items():
            for number in range(self.size):
                rng = Random(f"{self.seed} {kind} {number}")
                rhythm = borrowed_rhythm((each.strokes for each in rng.choice(list(self.typists.values()))), rng)
                writings = [
                    partial(write, steps=writer(self.text(rng), rhythm, rng), seconds_looking=rng.uniform(2, 6))
                    for _ in range(TEXTS_EACH)
                ]
                yield Person(Result(SIMULATED_WRITERS, kind, number), device.sparing_frames(), writings)

    def answer_over_http(self, link: str) -> Iterator[Result]:
        """Posts the forms, and runs no script of the page's."""
        for number in range(self.size):
            result, rng = Result(WITHOUT_BROWSER, HTTP_AGENT, number), Random(f"{self.seed} {HTTP_AGENT} {number}")
            agent = over_http.Person(urljoin(link, "/"))
            with agent.client:
                agent.join(link)
                for _ in range(EARLY_ANSWERS):
                    assignment = agent.page.assignment_id
                    if agent.answer(utterance=self.text(rng)).assignment_id == assignment:
                        result.refused += 1
                    else:
                        result.answers.append(Answer(assignment))
            result.early_flags = screen_and_read(result.answers)
            yield result
