from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.labels.presets import PRESETS
from collector.management.base import DiptychCommand, Result
from collector.models import Installation


class Command(DiptychCommand):
    help = "Set the dataset's labels and subject, and print them as a file that this command can read."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="A TOML file with labels of your own.")
        parser.add_argument("--labels", type=str.lower, choices=list(PRESETS), help="A well-known label set.")
        parser.add_argument("--subject", choices=Installation.Subject.values, help="What the pages call a picture.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.core.settings_files import read_toml
        from collector.labels.configuring import configure
        from collector.labels.dataset_file import current_settings, preset_entries

        settings, path = {}, options["file"]
        if path:
            with path.open("rb") as file:
                settings = read_toml(file, path.name)
        if options["labels"]:
            if "labels" in settings:
                raise InputError(f"{path.name} has labels already. Leave out --labels.")
            settings["labels"] = preset_entries(options["labels"])
        if options["subject"]:
            settings["subject"] = options["subject"]
        if settings:
            configure(settings, file_name=path.name if path else "")
        return current_settings()

    def describe(self, result: Result) -> list[str]:
        from collector.core.settings_files import as_toml

        return as_toml(result).rstrip("\n").split("\n")
