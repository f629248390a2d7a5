import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.utils.module_loading import import_string

from collector.core import results
from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, natural, positive
from collector.research.analyses import ANALYSES
from collector.research.conclusions import CONCLUSIONS
from collector.research.messages import say
from collector.research.reporting_bias.groups import BY_SIGN, CONTRASTIVE
from collector.research.semantics import DEFAULT_MODEL

OPTIONS = {"labels": ["disagreement"], "sample": ["reporting-bias", "semantic-space"], "model": ["semantic-space"]}


def _number(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


class Command(DiptychCommand):
    help = "Run one analysis. Its page in the console then shows the result."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("analysis", choices=ANALYSES)
        parser.add_argument(
            "--table", type=Path, metavar="FILE", help="Also write the result's table to this new CSV file."
        )
        parser.add_argument("--seed", type=natural, default=0, metavar="N", help="Default: 0.")
        parser.add_argument(
            "--labels", choices=["sign", "emotion"], help="Disagreement: what the models predict (default: sign)."
        )
        parser.add_argument(
            "--sample",
            type=positive,
            metavar="N",
            help="The most paintings, or explanations of each kind, to use (default: 3000).",
        )
        parser.add_argument(
            "--model", metavar="NAME", help=f"Semantic space: a classifier's name or folder (default: {DEFAULT_MODEL})."
        )

    def run(self, progress: Progress, **options: Any) -> Result:
        name, table = options["analysis"], options["table"]
        given = {option: options[option] for option in OPTIONS if options[option] is not None}
        if misplaced := [option for option in given if name not in OPTIONS[option]]:
            raise InputError(f"--{misplaced[0]} does not apply to {name}.")
        if table and (table.exists() or not table.parent.is_dir()):
            raise InputError(f"{table} must be a new file in a folder that exists.")
        findings = import_string(ANALYSES[name])(seed=options["seed"], progress=progress, **given)
        if table and (report := results.latest(name)):
            with default_storage.open(report.data["files"]["table"]) as source, table.open("xb") as target:
                shutil.copyfileobj(source, target)
        return {"analysis": name, "conclusion": CONCLUSIONS[name](findings)} | findings

    def describe(self, result: Result) -> list[str]:
        return [result["conclusion"], *getattr(self, result["analysis"].replace("-", "_"))(result)]

    def disagreement(self, result: Result) -> list[str]:
        lines = []
        for version in ("first_impressions", "contrastive"):
            found = result[version]
            if "needs" in found:
                of_map = say(found["needs"])
            else:
                of_map = (
                    f"Confidence follows agreement with r = {_number(found['confidence_follows_agreement'], '.2f')}"
                )
            lines += [
                f"{version.replace('_', ' ').capitalize()}: {found['annotations']:,}",
                f"  Krippendorff's alpha: emotion {_number(found['alpha_emotion'])}, sign "
                f"{_number(found['alpha_sign'])}",
                f"  {of_map}",
            ]
        if needs := result["people"].get("needs"):
            return [*lines, needs]
        fit, unexplained = (result["people"][kind]["count"] for kind in ("consistent", "unexplained"))
        return [*lines, f"Doubted minority answers: {fit:,} fit their author, and {unexplained:,} are unexplained."]

    def reporting_bias(self, result: Result) -> list[str]:
        groups = [each.key for each in (*BY_SIGN.groups, CONTRASTIVE) if result["explanations_by_group"][each.key]]
        lines = [
            say(f"From {result['paintings']:,} of {result['paintings_available']:,} paintings."),
            say("Paintings in which a thing is said and present, and the share of their answers that mention it:"),
            f"{'':<16}{'said':>7}{'present':>24}{'all':>20}" + "".join(f"{group:>13}" for group in groups),
        ]
        for word in result["words"][:25]:
            present = "{present:,.0f} ({present_low:,.0f} to {present_high:,.0f})".format(**word)
            share = "{} ({} to {})".format(*(_number(word[key], ".0%") for key in ("all", "all_low", "all_high")))
            by_group = "".join(f"{_number(word[group], '.0%'):>13}" for group in groups)
            lines.append(f"{word['word']:<16}{word['paintings']:>7,}{present:>24}{share:>20}{by_group}")
        return lines

    def semantic_space(self, result: Result) -> list[str]:
        return [
            f"{name.replace('_', ' ').capitalize()}: mean absolute correlation "
            f"{_number(each['mean_absolute_correlation'])}, "
            f"from {each['scored']:,} of {each['explanations']:,} explanations; highest: "
            + ", ".join(
                f"{label} {mean:.3f}"
                for mean, label in sorted(zip(each["means"], result["labels"], strict=True), reverse=True)[:4]
            )
            for name, each in result["sets"].items()
        ]
