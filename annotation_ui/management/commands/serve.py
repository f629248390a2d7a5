from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, positive
from collector.models import Study


class Command(DiptychCommand):
    help = "Serve the site. With no REDIS_URL, also run background jobs."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", metavar="H", help="Default: 127.0.0.1, this machine only.")
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="Default: 8000.")
        parser.add_argument("--processes", type=positive, metavar="N", help="Default: one for each core, from 2 to 8.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from annotation_ui.server import listen

        self.listeners = listen(options["host"], options["port"])
        return self.addresses()

    def addresses(self) -> Result:
        from collector.collecting.links import local_url
        from collector.crowd.recruiters import participant_link

        studies = Study.objects.filter(state=Study.State.OPEN).order_by("pk")
        return {
            "console": f"{local_url()}/console/",
            "has_admin": User.objects.filter(is_superuser=True).exists(),
            "studies": {study.slug: participant_link(study) for study in studies},
        }

    def describe(self, result: Result) -> list[str]:
        links = result["studies"] if self.may_print_links() else {}
        lines = [f"Participants of {slug}: {link}" for slug, link in links.items()]
        lines.append(f"Console: {result['console']}")
        if not result["has_admin"]:
            lines.append("  Nobody can sign in yet. Make an account with: diptych create_user NAME")
        return lines

    def may_print_links(self) -> bool:
        """A link admits whoever has it, and a service's output is kept in logs."""
        return self.stdout.isatty()

    def handle(self, *args: Any, **options: Any) -> None:
        from annotation_ui.server import serve

        super().handle(*args, **options)
        self.stdout.flush()
        serve(self.listeners, processes=options["processes"])
