from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, language_tag


class Command(DiptychCommand):
    help = "Show the dataset's current emotional balance."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--rebuild", action="store_true", help="First recount everything from the annotations.")
        which = parser.add_mutually_exclusive_group()
        which.add_argument(
            "--language", type=language_tag, metavar="TAG", help="Count only the votes in this language."
        )
        which.add_argument(
            "--compare",
            type=language_tag,
            nargs=2,
            metavar=("TAG", "TAG"),
            help="Show where two languages differ most.",
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.annotations.tallies import recount
        from collector.balance.differences import differences
        from collector.balance.statistics import current_figures, refresh_statistics

        if options["rebuild"]:
            recount()
            refresh_statistics()
        return differences(*options["compare"]) if options["compare"] else current_figures(options["language"] or "")

    def describe(self, result: Result) -> list[str]:
        if "compared" in result:
            return _compared(result)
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
            *_by_language(result["languages"]),
        ]


def _by_language(languages: dict[str, Result]) -> list[str]:
    if len(languages) < 2:
        return []
    row = "{language:<12}{annotations:>12,}{positive:>10.1%}{negative:>10.1%}{biased_paintings:>10,}"
    return [
        "",
        "The figures above pool the languages. Apart (see one with --language):",
        f"{'':<12}{'annotations':>12}{'positive':>10}{'negative':>10}{'biased':>10}",
        *(row.format(language=language, **figures) for language, figures in languages.items()),
    ]


def _compared(result: Result) -> list[str]:
    lines = [
        "Rated in both: {shared_paintings:,}. Leaning opposite ways: {opposite_paintings:,}.".format(**result),
        "The furthest apart, each with its score from -1 (all negative) to 1 (all positive):",
        "{:>8}{:>8}".format(*result["compared"]),
    ]
    return lines + ["{:>8.2f}{:>8.2f}  {}".format(*each["scores"], each["painting"]) for each in result["paintings"]]
