"""Lists a table's bad rows, up to a length that a person will read."""

from collections.abc import Sequence
from pathlib import PurePath

BAD_ROWS_LISTED = 100


def first_lines(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], f"  and {len(lines) - most:,} more"] if len(lines) > most else list(lines)


def describe_problems(path: PurePath, problems: list[tuple[int, str]]) -> str:
    heading = f"{path.name} has {len(problems):,} bad {'row' if len(problems) == 1 else 'rows'}:"
    return "\n".join([heading, *first_lines([f"  line {line}: {cause}" for line, cause in problems], BAD_ROWS_LISTED)])
