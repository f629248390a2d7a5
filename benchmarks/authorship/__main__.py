"""Measures the flags of authorship in a real browser: on real typists, agents and simulated honest writers.

A person counts as flagged if any of their first three answers is. Brackets hold the count and its 95% Wilson interval.
Run it on an idle machine: a busy one makes an agent's delays less even than they are.
"""

import argparse
import asyncio
import os
import time
from itertools import islice
from pathlib import Path

from benchmarks.authorship.agents import agents_by_group
from benchmarks.authorship.crowd import HTTP_AGENT, SIMULATED_WRITERS, TYPISTS, WITHOUT_BROWSER, Crowd
from benchmarks.authorship.installation import screen_and_read, served_study
from benchmarks.authorship.potato import Potato
from benchmarks.authorship.report import dump_answers, print_group
from benchmarks.authorship.results import Result
from benchmarks.authorship.taking_part import run_people
from benchmarks.authorship.typists import Fidelity, read_typists

PEOPLE_OF_A_KIND = 20
# Typists' tabs never wait. The others write in real time, and too many at once would blur an agent's rhythm.
TABS = {TYPISTS: 4, SIMULATED_WRITERS: 36}
TABS_FOR_AGENTS = 6


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.authorship", description=__doc__)
    parser.add_argument("data", type=Path, help="Holds typing.jsonl.gz and coco/.")
    parser.add_argument("--tuning", action="store_true", help="Use the typists and seeds that the rules were set on.")
    parser.add_argument("--potato", type=Path, metavar="FOLDER", help="A virtual environment with potato-annotation.")
    parser.add_argument(
        "--only", action="append", metavar="NAME", help="Part of a writer's or a group's name. May be repeated."
    )
    parser.add_argument(
        "--people", type=int, metavar="N", help=f"Of each kind (default: {PEOPLE_OF_A_KIND}, and every typist)."
    )
    parser.add_argument("--sentences", type=int, metavar="N", help="Of each typist (default: all 15).")
    parser.add_argument("--tabs", type=int, metavar="N", help="People at a time (default: what suits two cores).")
    parser.add_argument(
        "--dump", type=Path, metavar="FILE", help="Write each answer's numbers and flags as JSON lines."
    )
    return parser.parse_args()


def main() -> None:
    options, fidelity = parse_options(), Fidelity()
    potato = Potato(options.potato) if options.potato else None
    typists = read_typists(options.data, tuning=options.tuning)
    crowd = Crowd(options.data, typists, options.people or PEOPLE_OF_A_KIND, "tuning" if options.tuning else "report")
    groups = {
        TYPISTS: islice(crowd.real_typists(fidelity, options.sentences), options.people),
        **{title: crowd.agents(title, agents) for title, agents in agents_by_group().items()},
        SIMULATED_WRITERS: crowd.simulated_writers(),
    }

    def is_wanted(group: str, kind: str) -> bool:
        return not options.only or any(name.lower() in f"{group}\n{kind}".lower() for name in options.only)

    def report(title: str, results: list[Result], started: float) -> None:
        answers = [answer for result in results for answer in result.answers]
        screen_and_read(answers)
        if potato:
            for answer, verdict in zip(answers, potato.judge([each.potato_trace for each in answers]), strict=True):
                answer.potato = verdict
        print_group(title, results, with_potato=bool(potato))
        if title == TYPISTS:
            print(fidelity)
        load = f"load average {os.getloadavg()[0]:.1f} on {os.process_cpu_count()} cores"
        print(f"Took {time.monotonic() - started:.0f} s; {load}.", flush=True)
        if options.dump:
            dump_answers(results, options.dump)

    if options.dump:
        options.dump.write_text("")
    with served_study() as link:
        for title, everybody in groups.items():
            if people := [person for person in everybody if is_wanted(title, person.result.kind)]:
                started = time.monotonic()
                asyncio.run(run_people(link, people, potato, options.tabs or TABS.get(title, TABS_FOR_AGENTS)))
                report(title, [person.result for person in people], started)
        if is_wanted(WITHOUT_BROWSER, HTTP_AGENT):
            started = time.monotonic()
            report(WITHOUT_BROWSER, list(crowd.answer_over_http(link)), started)


if __name__ == "__main__":
    main()
