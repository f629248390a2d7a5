from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.core.progress import Progress
from collector.imports.reports import describe_annotations
from collector.management.base import DiptychCommand, Result, column_pair, pair


class Command(DiptychCommand):
    help = "Add ArtEmis-family tables. Rows that are already held add nothing."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="CSV, TSV, JSON, Excel or Parquet, which may be zipped."
        )
        parser.add_argument("--skip-bad-rows", action="store_true", help="Take the good rows of a file with bad ones.")
        parser.add_argument("--dry-run", action="store_true", help="Report what would happen, and change nothing.")
        parser.add_argument("--encoding", default="utf-8", help="Of text files (default: utf-8).")
        parser.add_argument(
            "--language", default="", help="Of rows that name none (default: en, or CODE in languages/CODE/)."
        )
        parser.add_argument(
            "--label",
            type=pair,
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="Read a label of the files' own as one of the dataset's.",
        )
        parser.add_argument(
            "--column",
            type=column_pair,
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="Read a column of the files' own as one of Diptych's, such as painting, emotion, utterance or rater.",
        )
        parser.add_argument(
            "--keep",
            action="append",
            default=[],
            metavar="COLUMN",
            help="Keep another column, for exports and releases.",
        )
        parser.add_argument("--terms", default="", help="The source's terms of use, quoted in datasheets.")
        parser.add_argument("--shareable", action="store_true", help="Its terms allow a public release to hold it.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.annotations.importing import import_annotations

        names = ("skip_bad_rows", "dry_run", "encoding", "language", "keep", "terms", "shareable")
        settings = {name: options[name] for name in names}
        mapping = [(theirs, ours) for ours, theirs in options["label"]]
        return import_annotations(
            options["files"], label_mapping=mapping, columns=options["column"], progress=progress, **settings
        )

    def describe(self, result: Result) -> list[str]:
        return describe_annotations(result, for_command=True)
