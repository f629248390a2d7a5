from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.backups.soundness import describe_damage
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Copy the database and the stored files into a folder, while studies go on. Run it again to update that."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.backups.folder import back_up

        result = back_up(options["folder"], progress)
        if result["damaged"]:  # an error, so that a nightly job is noticed
            lines = [
                "The backup is written, but some files were damaged before it.",
                *describe_damage(result["damaged"]),
            ]
            raise InputError("\n".join(lines))
        return result

    def describe(self, result: Result) -> list[str]:
        summary = "Backed up {annotations:,} annotations and {files:,} files. Keep it private: it holds ids and keys."
        return [summary.format(**result)] + [
            f"Release {number} holds withdrawn answers, so the backup does too. To remove them, retract that release "
            "and back up again."
            for number in result["releases_with_withdrawn_text"]
        ]
