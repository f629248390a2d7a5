"""What a detector is given, and what it yields. None touches the database, or sees which emotion was chosen."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from collector.collecting.typing_evidence import Typing


@dataclass
class Answer:
    id: int
    text: str  # empty if it has no explanation
    words: list[str]
    seconds: float | None
    position: int | None
    grid_size: int
    found_none: bool
    pasted: int | None  # quarters of the text
    typing: Typing | None  # none is no evidence
    relevance: float | None
    resembles: int | None
    failed_checks: int  # attention checks, in its visit
    others_answered: int  # on the same anchor
    others_found_none: int


@dataclass
class Work:
    """One person's answers in a row in one study, oldest first."""

    answers: Sequence[Answer]

    @property
    def written(self) -> list[Answer]:
        """The answers that have an explanation. A detector that judges text reads only these."""
        return [each for each in self.answers if each.words]

    @property
    def observed(self) -> list[tuple[Answer, Typing]]:
        """The answers that have typing evidence, each with it."""
        return [(each, each.typing) for each in self.written if each.typing]


Finding = tuple[int, str]  # the id of an answer to flag, and a sentence of evidence for the reviewer
Detector = Callable[[Work], Iterator[Finding]]
