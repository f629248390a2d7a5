from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from collector.backups.soundness import describe_damage
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, migrate_if_needed


class Command(DiptychCommand):
    help = "Load a backup into an empty installation, on SQLite or PostgreSQL, whichever it came from."
    needs_database = False

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        parser.add_argument(
            "--allow-damaged", action="store_true", help="Go on if stored files are missing or damaged."
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.backups.folder import restore

        restored = restore(options["folder"], progress, allow_damaged=options["allow_damaged"])
        migrate_if_needed()
        return restored

    def describe(self, result: Result) -> list[str]:
        made_at = datetime.fromisoformat(result["made_at"])
        return [
            "Restored {annotations:,} annotations and {files:,} files.".format(**result),
            f"Withdrawals after {made_at:%Y-%m-%d %H:%M} UTC, when this backup was made, are missing: whoever "
            "withdrew since then has their answers back in the dataset.",
            *describe_damage(result["damaged"]),
        ]
