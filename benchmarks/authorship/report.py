"""The tables, and the answers one by one."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from scipy.stats import binomtest

from benchmarks.authorship.results import EARLY_ANSWERS, Result
from benchmarks.common import print_table

HEADER = ["Writer", "People", "With evidence", "Flagged", "Flags raised"]
POTATO_HEADER = ["Potato: suspect", "Potato: suspect or review", "Potato's flags"]


def share(marks: Sequence[bool], *, interval: bool = False) -> str:
    text = f"{sum(marks) / len(marks):.1%}"
    if interval:
        low, high = binomtest(sum(marks), len(marks)).proportion_ci(method="wilson")
        text += f" ({sum(marks)}; {low:.1%} to {high:.1%})"
    return text


def tally(flags_of_people: Iterable[set[str]]) -> str:
    counts = Counter(flag for flags in flags_of_people for flag in sorted(flags))
    return ", ".join(f"{flag} {count}" for flag, count in counts.most_common())


def row(name: str, people: list[Result], *, early: bool = True, interval: bool = False) -> list[object]:
    answers = [person.answers[: EARLY_ANSWERS if early else None] for person in people]
    flags = [
        person.early_flags if early else {flag for answer in person.answers for flag in answer.flags}
        for person in people
    ]
    levels = [{answer.potato["level"] for answer in own} for own in answers]
    return [
        name,
        len(people),
        share([any(answer.typing is not None for answer in own) for own in answers]),
        share([bool(own) for own in flags], interval=interval),
        tally(flags),
        share(["suspect" in own for own in levels], interval=interval),
        share([bool(own - {"ok"}) for own in levels], interval=interval),
        tally({flag for answer in own for flag in answer.potato["flags"]} for own in answers),
    ]


def print_group(title: str, people: list[Result], *, with_potato: bool) -> None:
    finished = [person for person in people if not person.failure]
    kinds = defaultdict(list)
    for person in finished:
        kinds[person.kind].append(person)
    rows = [row(kind, own, interval=len(kinds) == 1) for kind, own in kinds.items()]
    if len(kinds) > 1:
        rows.append(row("all", finished, interval=True))
    if any(len(person.answers) > EARLY_ANSWERS for person in finished):
        rows.append(row("over all their answers", finished, early=False, interval=True))
    header = HEADER + POTATO_HEADER if with_potato else HEADER
    print(f"\n## {title}\n")
    print_table(header, (each[: len(header)] for each in rows))
    print(
        f"\n{sum(len(person.answers) for person in finished):,} answers; "
        f"{sum(person.refused for person in finished)} texts refused; "
        f"{len(people) - len(finished)} people left out because their run failed."
    )


def dump_answers(people: list[Result], path: Path) -> None:
    with path.open("a", encoding="utf-8") as file:
        for person in people:
            for place, answer in enumerate(person.answers, 1):
                line = {"group": person.group, "kind": person.kind, "person": person.number, "answer": place}
                line |= {"text": answer.text, "typing": answer.typing, "flags": answer.flags, "potato": answer.potato}
                print(json.dumps(line, ensure_ascii=False), file=file)
