"""What is kept about each person and answer."""

from dataclasses import dataclass, field
from typing import Any

EARLY_ANSWERS = 3


@dataclass
class Answer:
    assignment: int
    potato_trace: str = "[]"
    potato: dict[str, Any] = field(default_factory=lambda: {"level": "ok", "flags": []})
    text: str = ""
    typing: Any = None
    flags: dict[str, str] = field(default_factory=dict)  # the evidence for each kind


@dataclass
class Result:
    group: str
    kind: str
    number: int
    answers: list[Answer] = field(default_factory=list)
    refused: int = 0
    # Read before the fourth answer, since a later one can get earlier ones flagged.
    early_flags: set[str] = field(default_factory=set)
    failure: str = ""
