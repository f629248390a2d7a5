from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, positive
from collector.models import Study, Tag

OPTIONS: dict[str, dict[str, Any]] = {
    "--kind": {"choices": Study.Kind.values, "help": "Default: contrastive."},
    "--per-anchor": {"type": positive, "metavar": "N", "help": "People who answer each anchor (default: 5)."},
    "--tasks-per-visit": {"type": positive, "metavar": "N", "help": "Default: 10."},
    "--recruiter": {"choices": Study.Recruiter.values, "help": "Default: link."},
    "--title": {"help": "Shown to participants."},
    "--style": {"dest": "styles", "action": "append", "metavar": "STYLE", "help": "Take anchors only from these."},
    "--tag": {"help": "Take anchors only from paintings with this tag."},
    "--language": {
        "dest": "languages", "action": "append", "choices": list(dict(settings.LANGUAGES)),
        "help": "Offer these languages (default: en).",
    },
    "--min-first-impressions": {"type": positive, "metavar": "N", "help": "That an anchor needs (default: 5)."},
    "--min-words": {"type": positive, "metavar": "N", "help": "In an explanation (default: 5)."},
    "--task-budget": {"type": positive, "metavar": "N", "help": "The most tasks to collect in all."},
    "--order": {"choices": Study.Order.values, "help": "Of the anchors (default: adaptive)."},
    "--candidates": {"choices": Study.Candidates.values, "help": "Which 24 are shown (default: nearest)."},
    "--balance-target": {"type": float, "metavar": "BIAS", "help": "Close at this neighbourhood bias."},
    "--pay": {"metavar": "AMOUNT", "help": "For one visit."},
    "--currency": {"help": "GBP (default), USD or EUR."},
    "--recruiter-study-id": {
        "dest": "recruiter_study_ids", "action": "append", "metavar": "ID",
        "help": "Admit only links for these studies and their children (default: any).",
    },
    "--completion-code": {"metavar": "CODE", "help": "Default: a random one."},
    "--id-parameter": {"metavar": "NAME", "help": "Generic recruiter: holds the person's id (default: participant)."},
    "--completion-url": {"metavar": "URL", "help": "Generic recruiter: {id} and {code} are filled in."},
}  # fmt: skip


class Command(DiptychCommand):
    help = "Open a study. The last line is the participants' link; the console has every other setting."

    def arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        self.fields = ["slug", *(parser.add_argument(flag, **how).dest for flag, how in OPTIONS.items())]
        parser.add_argument("--draft", action="store_true", help="Leave it a draft, to finish in the console.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.balance.statistics import refresh_statistics
        from collector.collecting.studies import create_study
        from collector.crowd.launch import launch_warnings
        from collector.crowd.recruiters import participant_link

        if name := options["tag"]:
            options["tag"] = Tag.objects.filter(name=name).first()
            if options["tag"] is None:
                raise InputError(f"There is no tag called {name}.")
        study = create_study(
            draft=options["draft"],
            **{name: options[name] for name in self.fields if options[name] is not None},
        )
        refresh_statistics()
        study.refresh_from_db()
        result = {
            "slug": study.slug,
            "state": study.state,
            "anchors": study.anchors.filter(hidden=False).count(),
            "per_anchor": study.per_anchor,
            "link": participant_link(study),
        }
        if study.recruited:
            codes = {
                "completed": study.completion_code,
                "declined": study.declined_code,
                "failed check": study.failed_check_code,
            }
            result["codes"] = codes
        if study.recruiter == Study.Recruiter.GENERIC:
            result["id_parameter"] = study.id_parameter
        result["warnings"] = launch_warnings(study)
        return result

    def describe(self, result: Result) -> list[str]:
        lines = ["Opened {slug}: {anchors:,} anchors, each for {per_anchor} people.".format(**result)]
        if result["state"] == Study.State.DRAFT:
            lines = [f"Saved {result['slug']} as a draft. Open it in the console."]
        elif result["state"] == Study.State.CLOSED:
            lines = [f"{result['slug']} closed at once: the data already meets its balance target."]
        lines += [f"Code for {exit}: {code}" for exit, code in result.get("codes", {}).items()]
        if "id_parameter" in result:
            lines.append(f"The recruiter must add ?{result['id_parameter']}=ID to the link.")
        return [*lines, *result["warnings"], "Start `diptych serve`, and send participants to:", result["link"]]
