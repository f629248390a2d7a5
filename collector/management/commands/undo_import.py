from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.imports.reports import describe_undo
from collector.management.base import DiptychCommand, Result, positive
from collector.models import Source


class Command(DiptychCommand):
    help = "Take back one import of annotations or paintings. With no number, list the imports."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", nargs="?", type=positive, metavar="NUMBER")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.imports.paintings import undo_import

        if options["number"] is None:
            published = Source.objects.filter(state=Source.State.PUBLISHED).order_by("pk")
            return {"imports": list(published.values("id", "name", "rows", "created_at"))}
        return undo_import(options["number"], progress=progress)

    def describe(self, result: Result) -> list[str]:
        if "imports" not in result:
            return describe_undo(result)
        lines = ["{id}\t{created_at:%Y-%m-%d %H:%M}\t{rows:,} rows\t{name}".format(**row) for row in result["imports"]]
        return lines or ["Nothing has been imported."]
