from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.management.base import DiptychCommand, Result
from collector.progress import Progress


class Command(DiptychCommand):
    help = "Add a folder of paintings, embed them with CLIP and find their neighbours."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "folder", type=Path, metavar="DIR", help="Holds STYLE/NAME.jpg, or the pictures of one style."
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.similarity.ingest import import_paintings

        return import_paintings(options["folder"], progress=progress)

    def describe(self, result: Result) -> list[str]:
        from collector.catalog.reports import describe_paintings

        return describe_paintings(result)
