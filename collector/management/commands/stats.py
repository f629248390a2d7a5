from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


class Command(DiptychCommand):
    help = "Show the dataset's current emotional balance."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rebuild", action="store_true", help="First recount everything from the annotations.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.annotations.tallies import recount
        from collector.balance.statistics import current_figures, refresh_statistics

        if options["rebuild"]:
            recount()
            refresh_statistics()
        return current_figures()

    def describe(self, result: Result) -> list[str]:
        sets = (result["first_impressions"], result["contrastive"], result)

        def row(label: str, values: list[Any], form: str = ",") -> str:
            return f"{label:<24}" + "".join(f"{'-' if value is None else format(value, form):>18}" for value in values)

        def figure(name: str, form: str = ",") -> str:
            return row(name.replace("_", " "), [figures.get(name) for figures in sets], form)

        return [
            f"Paintings: {result['paintings']:,} with a picture, "
            f"{result['paintings_without_picture']:,} annotated but without one",
            "",
            row("", ["first impressions", "contrastive", "combined"], ""),
            figure("annotations"),
            *(row(f"  {name}", [figures["emotions"][name] for figures in sets]) for name in result["emotions"]),
            figure("positive", ".1%"),
            figure("negative", ".1%"),
            figure("biased_paintings"),
            figure("neighbourhood_bias", ".3f"),
            figure("neighbourhood_entropy", ".3f"),
        ]
