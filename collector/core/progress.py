"""How long work says how far it has come, to a terminal or to a job row."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # step, done, total


def silent(step: str, done: int, total: int) -> None:
    pass
