"""What the benchmarks share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any


def use_installation(home: Path | None = None) -> None:
    """Load Django in this process, on the given data folder or on DIPTYCH_HOME."""
    import django

    if home:
        os.environ["DIPTYCH_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "collector.settings"
    django.setup()
    from collector.management.base import migrate_if_needed

    migrate_if_needed()


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header)):
        print(f"| {' | '.join(row)} |")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
