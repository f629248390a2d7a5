from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Add a folder of paintings, embed them with CLIP and find their neighbours."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", type=Path, metavar="DIR", help="Holds STYLE/NAME.jpg, or the pictures of one style."
        )
        parser.add_argument(
            "--metadata",
            type=Path,
            metavar="FILE",
            help="A table of file names with title, artist, style, rights, hidden or any other columns.",
        )
        parser.add_argument("--encoding", default="utf-8", help="Of the metadata file (default: utf-8).")
        parser.add_argument("--mend", action="store_true", help="Make the stored copies again, in case any is damaged.")
        parser.add_argument("--dry-run", action="store_true", help="Report what would happen, and change nothing.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.imports.paintings import import_paintings

        settings = {name: options[name] for name in ("metadata", "encoding", "dry_run", "mend")}
        return import_paintings(options["folder"], progress=progress, **settings)

    def describe(self, result: Result) -> list[str]:
        from collector.imports.reports import describe_paintings

        return describe_paintings(result)
