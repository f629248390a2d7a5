from argparse import ArgumentParser
from typing import Any

from collector.annotations.matching import find_mismatches
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result
from collector.pictures.names import find_painting

LISTED = 50


class Command(DiptychCommand):
    help = "List annotated names that match no picture, and the pictures that they probably mean."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--apply", action="store_true", help="Join the likely pairs.")
        parser.add_argument("--join", nargs=2, metavar=("NAME", "PICTURE"), help="Join these two, each as STYLE/NAME.")
        parser.add_argument("--undo", metavar="NAME", help="Part a joined name from its picture again.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.annotations.merging import apply_pairs, find_join, undo_joins

        parted = undo_joins([find_join(options["undo"]).pk]) if options["undo"] else 0
        pairs = [(named.id, pictured.id) for named, pictured in find_mismatches().pairs] if options["apply"] else []
        if options["join"]:
            pairs = [(find_painting(options["join"][0]).pk, find_painting(options["join"][1]).pk)]
        joined = apply_pairs(pairs) if pairs else 0
        found = find_mismatches()
        return {
            "joined": joined,
            "parted": parted,
            "names_without_picture": {named.key: named.rows for named in found.names},
            "pictures_without_annotation": [pictured.key for pictured in found.pictures],
            "likely_pairs": {named.key: pictured.key for named, pictured in found.pairs},
        }

    def describe(self, result: Result) -> list[str]:
        lines = ["The name has its rows back, and no picture."] if result["parted"] else []
        if result["joined"]:
            lines.append(f"Joined: {result['joined']:,}. To take one back: diptych match_names --undo NAME")
        if not result["names_without_picture"]:
            return [*lines, "Every annotated name has its picture."]
        for name in ("names_without_picture", "pictures_without_annotation"):
            keys = list(result[name])
            lines += [f"{name.replace('_', ' ').capitalize()}: {len(keys):,}", *(f"  {key}" for key in keys[:LISTED])]
            if len(keys) > LISTED:
                lines.append("  and more, which --json lists")
        lines.append(f"Likely pairs: {len(result['likely_pairs']):,}")
        lines += [f"  {named}\t{pictured}" for named, pictured in result["likely_pairs"].items()]
        if result["likely_pairs"]:
            lines.append("If these are right, run: diptych match_names --apply")
        return lines
