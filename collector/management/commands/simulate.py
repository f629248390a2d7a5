from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, language_or_all, natural, positive
from collector.models import Study


class Command(DiptychCommand):
    help = "Run a study with simulated participants on the loaded data. Changes nothing."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--policy", choices=Study.Order.values, default="adaptive", help="Default: adaptive.")
        parser.add_argument("--per-anchor", type=positive, default=5, metavar="N", help="Default: 5.")
        parser.add_argument("--tasks", type=positive, metavar="N", help="Default: five times the anchors.")
        parser.add_argument("--seed", type=natural, default=0, metavar="N", help="Default: 0.")
        people = ["standard", "random", "selective", "reluctant"]
        parser.add_argument("--participant", choices=people, default="standard", help="Default: standard.")
        parser.add_argument("--most-per-painting", type=natural, metavar="N", help="As for create_study.")
        parser.add_argument(
            "--candidates", choices=Study.Candidates.values, default="nearest", help="Default: nearest."
        )
        parser.add_argument(
            "--votes-from",
            type=language_or_all,
            action="append",
            metavar="TAG",
            help="As for create_study (default: en, or else all).",
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.balance.simulation import simulate_study

        names = (
            "policy",
            "per_anchor",
            "tasks",
            "seed",
            "participant",
            "candidates",
            "most_per_painting",
            "votes_from",
        )
        return simulate_study(progress=progress, **{name: options[name] for name in names})

    def describe(self, result: Result) -> list[str]:
        curve = result["curve"]
        row = "{tasks:>9,}{neighbourhood_bias:>8.3f}{positive:>10.1%}{negative:>10.1%}"
        row += "{biased_share:>8.1%}{most_on_one:>13}{shown:>7}"
        points = [*curve[: -1 : -(-len(curve) // 12)], curve[-1]]
        limit = result["most_per_painting"]
        return [
            "A simulation of {anchors:,} anchors, {policy} order, at most {per_anchor} each.".format(**result),
            f"At most {limit} answers of one sign on a picture." if limit else "No limit to the answers on a picture.",
            "    tasks    bias  positive  negative  biased  most on one    fit",
            *(row.format(**point, shown="–" if point["fit"] is None else f"{point['fit']:.2f}") for point in points),
        ]
