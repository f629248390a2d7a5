from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Print a study's paragraph for a paper, and compare its captions, which an export then includes."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.collecting.studies import find_study
        from collector.reporting.comparing import refresh_comparisons
        from collector.reporting.summary import summarise

        study = find_study(options["slug"])
        refresh_comparisons(study_id=study.pk, progress=progress)
        return summarise(study)

    def describe(self, result: Result) -> list[str]:
        from collector.labels.setup import current_setup
        from collector.reporting.comparison_text import HEADER, METHOD, sections, warning

        say, lines = current_setup().say, [result["paragraph"]]
        if warned := warning(result["comparison"]):
            lines += ["", warned]
        found = sections(result["comparison"], say)
        for section in found:
            lines += ["", f"{section.language}: {section.note}"]
            if section.rows:
                lines += ["{:<26}{:>24}{:>24}{:>24}".format(*row) for row in (HEADER, *section.plain_rows)]
        return [*lines, "", say(METHOD)] if any(section.rows for section in found) else lines
