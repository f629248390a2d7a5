from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result
from collector.management.commands._dataset import add_options, chosen
from collector.releases.options import Options


class Command(DiptychCommand):
    help = "Write the files of a release into a folder, as the data stands now."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        add_options(parser)
        parser.add_argument(
            "--only", choices=["artemis", "combined"], help="Just the ArtEmis CSVs, or just the combined one."
        )
        parser.add_argument("--embeddings", action="store_true", help="Add each picture's embedding and neighbours.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.releases.export import export

        parts = {name: options[name] for name in ("only", "embeddings")}
        return export(options["folder"], Options(**chosen(options)), progress=progress, **parts)

    def describe(self, result: Result) -> list[str]:
        languages = sorted({name.split("/")[1] for name in result["files"] if name.startswith("languages/")})
        lines = [f"Wrote {result['annotations']:,} annotations to {result['folder']}, in {len(result['files'])} files."]
        lines += [f"Removed {name}, which was from an earlier export." for name in result["removed"]]
        return lines + [f"The ArtEmis files of the rows in {code} are in languages/{code}/." for code in languages]
