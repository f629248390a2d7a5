from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Translate or reword the participant's pages. With nothing, list the languages."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("language", nargs="?", metavar="TAG", help="Any BCP 47 tag, such as yo or pt-BR.")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--download", type=Path, metavar="FILE", help="Write the strings to this new CSV file.")
        action.add_argument("--load", type=Path, metavar="FILE", help="Take the texts in this table.")
        parser.add_argument("--encoding", default="utf-8", help="Of the file to load (default: utf-8).")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.labels.setup import current_setup
        from collector.labels.translations import load_strings, state_of, strings_file
        from collector.languages.codes import checked_tag

        target, source = options["download"], options["load"]
        if not options["language"]:
            if target or source:
                raise InputError("Name the language, as in: diptych strings yo --download yo.csv")
            return {"languages": [state_of(language) for language in current_setup().languages]}
        language = checked_tag(options["language"])
        if source:
            return {"languages": [load_strings(language, source, encoding=options["encoding"])]}
        if target:
            if target.exists():
                raise InputError(f"{target} exists already. Choose a new file.")
            target.write_bytes(strings_file(language))
        return {"languages": [state_of(language)], "written": target}

    def describe(self, result: Result) -> list[str]:
        from collector.labels.translations import describe_state

        lines = [f"{state['language']}\t{state['name']}: {describe_state(state)}" for state in result["languages"]]
        if written := result.get("written"):
            lines.append(f"Fill in the text column of {written}, then load it with --load.")
        return lines
