"""Writes values and tables as Markdown, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any


def plain(value: Any) -> str:
    """Escape a value, and put it on one line."""
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return re.sub(r"[\\`*_\[\]<>|#&~!$]", r"\\\g<0>", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Make a table. Its cells are escaped, and its header is not."""
    lines = (header, ["---"] * len(header), *(map(plain, row) for row in rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
