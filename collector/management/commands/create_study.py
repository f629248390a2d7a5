from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from collector.collecting.kinds import kinds_to_choose_from
from collector.core.progress import Progress
from collector.management.base import DiptychCommand, Result, natural, pair, positive
from collector.models import Study


def scale(text: str) -> dict[str, Any]:
    key, *ends = text.split(":")
    try:
        return {"key": key} | (dict(zip(("low", "high"), map(int, ends), strict=True)) if ends else {})
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a scale, such as arousal or valence:-3:3") from None


class Command(DiptychCommand):
    help = "Open a study. The last line is the participants' link. A study file or the console has every setting."

    def arguments(self, parser: ArgumentParser) -> None:
        self.keys: list[str] = []

        def option(flag: str, help: str, **how: Any) -> None:
            self.keys.append(parser.add_argument(flag, help=help, default=None, **how).dest)

        def number(flag: str, help: str) -> None:
            option(flag, help, type=positive, metavar="N")

        def repeatable(flag: str, key: str, metavar: str, help: str, **how: Any) -> None:
            option(flag, help, dest=key, action="append", metavar=metavar, **how)

        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument("--file", type=Path, help="A TOML file of settings. Options come before its values.")
        option("--kind", "Default: contrastive.", choices=list(kinds_to_choose_from()))
        number("--per-anchor", "People who answer each anchor (default: 5).")
        number("--tasks-per-visit", "Default: 10.")
        option("--recruiter", "Default: link.", choices=Study.Recruiter.values)
        option("--title", "Shown to participants.")
        repeatable("--style", "styles", "STYLE", "Take anchors only from these.")
        option("--tag", "Take anchors only from pictures with this tag.")
        repeatable("--where", "where", "COLUMN=VALUE", "Take anchors only from pictures with this metadata.", type=pair)
        repeatable("--language", "languages", "TAG", "Offer these languages (default: en).")
        repeatable(
            "--votes-from", "votes_from", "TAG", "Go by the votes in these languages, or all (default: its own)."
        )
        number("--min-first-impressions", "That an anchor needs (default: 5).")
        number("--min-words", "In an explanation (default: 5).")
        option("--optional-explanation", "Accept an answer with no text.", action="store_true")
        repeatable(
            "--scale", "scales", "KEY[:LOW:HIGH]", "Also ask for a rating, such as arousal (1 to 7).", type=scale
        )
        option("--hide-votes", "Do not show the anchor's votes.", action="store_true")
        option(
            "--no-typing-evidence",
            "Collect no numbers on how explanations are entered.",
            dest="typing_evidence",
            action="store_false",
        )
        number("--task-budget", "The most tasks to collect in all.")
        option("--order", "Of the anchors (default: adaptive).", choices=Study.Order.values)
        option("--candidates", "Which 24 are shown (default: nearest).", choices=Study.Candidates.values)
        option(
            "--most-per-painting",
            f"Answers of one sign on one picture (default: {Study.MOST_PER_PAINTING}; with the paper's order or "
            "candidates, no limit). 0 is no limit.",
            type=natural,
            metavar="N",
        )
        option("--balance-target", "Close at this neighbourhood bias.", type=float, metavar="BIAS")
        option("--pay", "For one visit.", metavar="AMOUNT")
        number("--seconds-per-task", "For the plan, until there are real times (default: a guess).")
        option("--fee-percent", "For the plan (default: the recruiter's usual fee).", type=float, metavar="PERCENT")
        option("--currency", "GBP (default), USD or EUR.")
        repeatable(
            "--recruiter-study-id",
            "recruiter_study_ids",
            "ID",
            "Admit only links for these studies and their children (default: any).",
        )
        option("--completion-code", "Default: a random one.", metavar="CODE")
        option("--id-parameter", "Generic recruiter: holds the person's id (default: participant).", metavar="NAME")
        option("--completion-url", "Generic recruiter: {id} and {code} are filled in.", metavar="URL")
        parser.add_argument("--draft", action="store_true", help="Leave it a draft, to finish in the console.")

    def run(self, progress: Progress, **options: Any) -> Result:
        from collector.balance.statistics import refresh_statistics
        from collector.collecting.language_notes import votes_note
        from collector.collecting.study_file import create_from_file, create_from_settings
        from collector.crowd.launch import study_warnings
        from collector.crowd.recruiters import participant_link

        given, path = {key: options[key] for key in self.keys if options[key] is not None}, options["file"]
        if pairs := given.get("where"):
            given["where"] = {column: [value for each, value in pairs if each == column] for column, _ in pairs}
        if path:
            with path.open("rb") as file:
                study = create_from_file(options["slug"], file, path.name, draft=options["draft"], overrides=given)
        else:
            study = create_from_settings(options["slug"], given, draft=options["draft"])
        refresh_statistics()
        study.refresh_from_db()
        result = {
            "slug": study.slug,
            "state": study.state,
            "anchors": study.anchors.filter(hidden=False).count(),
            "per_anchor": study.per_anchor,
            "link": participant_link(study),
            "vote_languages": study.vote_languages,
            "votes": votes_note(study),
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
        result["warnings"] = study_warnings(study)
        return result

    def describe(self, result: Result) -> list[str]:
        lines = ["Opened {slug}: {anchors:,} anchors, each for {per_anchor} people.".format(**result)]
        if result["state"] == Study.State.DRAFT:
            lines = [f"Saved {result['slug']} as a draft. `diptych plan` gives its cost. Open it in the console."]
        elif result["state"] == Study.State.CLOSED:
            lines = [f"{result['slug']} closed at once: the data already meets its balance target."]
        lines += [result["votes"]] if result["votes"] else []
        lines += [f"Code for {exit}: {code}" for exit, code in result.get("codes", {}).items()]
        if "id_parameter" in result:
            lines.append(f"The recruiter must add ?{result['id_parameter']}=ID to the link.")
        return [*lines, *result["warnings"], "Start `diptych serve`, and send participants to:", result["link"]]
