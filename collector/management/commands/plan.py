from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from collector.core.plurals import counted
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result


def bias(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 1")
    return value


class Command(DiptychCommand):
    help = "Give the tasks, people, hours and money that a draft or an open study needs. Changes nothing."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--target", type=bias, metavar="BIAS", help="The neighbourhood bias to reach (default: the study's)."
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.balance.forecast import make_forecast
        from collector.balance.plan import plan_of, refuse_if_closed
        from collector.collecting.studies import find_study

        study = find_study(options["slug"])
        refuse_if_closed(study)
        return plan_of(study, make_forecast(study, progress), target=options["target"])

    def describe(self, result: Result) -> list[str]:
        def cost(each: Result) -> str:
            work = f"{counted(each['tasks'], 'task')}, {counted(each['people'], 'person', 'people')}"
            return f"{work}, {each['hours']:,.1f} hours, {each['money']:,} {result['currency']}"

        lines = [f"{each['kind'].capitalize()} round: {cost(each)}" for each in result["rounds"]]
        lines.append(f"{result['heading']}: {cost(result)}")
        lines += [
            f"  {words}: {cost(result[end])}"
            for end, words in (("low", "At best"), ("high", "At worst"))
            if result[end]["tasks"] != result["tasks"]
        ]
        if result["curve"]:
            row = "{tasks:>11,}{people:>9,}{hours:>10,.1f}{money:>13,}{bias:>8.3f}  {bias_low:.3f} to {bias_high:.3f}"
            lines += ["", f"      tasks   people     hours{result['currency']:>13}    bias  range"]
            lines += [row.format(**point) for point in result["curve"]]
        return [*lines, "", *result["assumptions"], *result["warnings"]]
