from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result
from collector.pictures.names import find_painting
from collector.similarity.stored import nearest


class Command(DiptychCommand):
    help = "List a painting's 24 nearest neighbours, each with its cosine similarity."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("painting", metavar="STYLE/NAME")

    def run(self, progress: Progress, **options: Any) -> Result:
        found = nearest(find_painting(options["painting"]))
        return {
            "neighbours": [{"painting": str(painting), "similarity": round(cosine, 4)} for painting, cosine in found]
        }

    def describe(self, result: Result) -> list[str]:
        return ["{painting}\t{similarity:.4f}".format(**row) for row in result["neighbours"]]
