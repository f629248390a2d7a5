from argparse import ArgumentParser
from typing import Any

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result
from collector.management.commands._dataset import add_options, chosen


class Command(DiptychCommand):
    help = "Freeze a numbered release. It stays private until an admin makes it public in the console."

    def arguments(self, parser: ArgumentParser) -> None:
        add_options(parser)

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.collecting.links import local_url
        from collector.releases.freezing import freeze

        release = freeze(progress=progress, **chosen(options))
        return release.manifest | {"url": f"{local_url()}/releases/{release.number}/"}

    def describe(self, result: Result) -> list[str]:
        return [f"Release {result['number']} holds {result['counts']['annotations']:,} annotations:", result["url"]]
