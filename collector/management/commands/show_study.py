from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Print a study's settings and texts, as a file that create_study can read."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--public", action="store_true", help="Leave out its codes, return addresses and ids.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.collecting.studies import find_study
        from collector.collecting.study_file import settings_of

        return settings_of(find_study(options["slug"]), private=not options["public"])

    def describe(self, result: Result) -> list[str]:
        from collector.core.settings_files import as_toml

        return as_toml(result).rstrip("\n").split("\n")
