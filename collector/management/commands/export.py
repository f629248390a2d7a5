from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.management.base import DiptychCommand, Result
from collector.progress import Progress


class Command(DiptychCommand):
    help = "Write the dataset's files into a folder."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.releases.export import export

        return export(options["folder"])

    def describe(self, result: Result) -> list[str]:
        return ["Wrote {annotations:,} annotations to {folder}.".format(**result)]
