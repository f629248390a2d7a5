from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from collector.core.progress import Progress
from collector.imports.reports import describe_paintings
from collector.management.base import DiptychCommand, Result, pair, positive
from collector.pictures.sources.options import DEFAULT_CONNECTIONS, SourceOptions


class Command(DiptychCommand):
    help = "Add a collection of paintings, embed them with CLIP and find their neighbours."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            nargs="?",
            default="",
            metavar="SOURCE",
            help="A folder or zip of STYLE/NAME.jpg, Parquet with pictures, a table of addresses, or a IIIF manifest "
            "or collection. A path, or the address of a file. With none, --metadata describes the stored pictures.",
        )
        parser.add_argument(
            "--metadata",
            type=Path,
            metavar="FILE",
            help="A table of file names with title, artist, style, rights, hidden or any other columns.",
        )
        parser.add_argument(
            "--column",
            dest="columns",
            type=pair,
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="Read a column of the table as file_name, url, title, artist, style, rights or hidden.",
        )
        parser.add_argument(
            "--url-template", default="", metavar="ADDRESS", help="A picture's address, with a column's name in braces."
        )
        parser.add_argument("--style", default="", help="Of pictures that have none (default: the source's name).")
        parser.add_argument("--encoding", default="utf-8", help="Of the table (default: utf-8).")
        parser.add_argument("--name-encoding", default="", help="Of the names in a zip file that does not say.")
        parser.add_argument("--skip-bad-rows", action="store_true", help="Take the good rows of a table with bad ones.")
        parser.add_argument(
            "--connections",
            type=positive,
            default=DEFAULT_CONNECTIONS,
            metavar="N",
            help=f"Downloads at once from one host (default: {DEFAULT_CONNECTIONS}).",
        )
        parser.add_argument(
            "--wait", type=float, default=0, metavar="SECONDS", help="Between two requests to one host (default: 0)."
        )
        parser.add_argument("--mend", action="store_true", help="Make the stored copies again, in case any is damaged.")
        parser.add_argument("--dry-run", action="store_true", help="Report what would happen, and change nothing.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.imports.paintings import import_paintings

        options["public_only"] = False  # whoever has a shell here can reach those addresses anyway
        how = SourceOptions(**{field.name: options[field.name] for field in fields(SourceOptions)})
        settings = {name: options[name] for name in ("metadata", "dry_run", "mend")}
        return import_paintings(options["source"], how, progress=progress, **settings)

    def describe(self, result: Result) -> list[str]:
        return describe_paintings(result, for_command=True)
