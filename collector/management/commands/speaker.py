from argparse import SUPPRESS, ArgumentParser
from typing import Any

from collector.catalog.names import find_painting
from collector.emotions import BY_LABEL
from collector.errors import InputError
from collector.management.base import DiptychCommand, Result, natural, positive
from collector.models import Speaker
from collector.progress import Progress
from collector.releases.sets import SETS
from collector.research.speakers import roster

SETTINGS = ("training_set", "architecture", "with_emotion", "language", "epochs", "seed")


def _table(rows: dict[str, list[dict[str, Any]]], sign: str = "") -> list[str]:
    header = "".join(f"{each['metric']:>25}" for each in next(iter(rows.values())))
    return [f"{'':<16}{header}"] + [
        f"{name:<16}" + "".join(f"{m['value']:{sign}.3f} ({m['low']:.3f}, {m['high']:.3f})".rjust(25) for m in metrics)
        for name, metrics in rows.items()
    ]


class Command(DiptychCommand):
    help = "Train captioners on a release, and try them."

    def arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, about: str) -> ArgumentParser:
            added = actions.add_parser(name, help=about, description=about)
            added.add_argument(
                "--json", action="store_true", default=SUPPRESS, help="Print one JSON object and nothing else."
            )
            return added

        train = action("train", "Train a speaker. The same command again resumes it.")
        train.add_argument("name", nargs="?", default="", metavar="NAME", help="Default: made from its settings.")
        train.add_argument("--set", dest="training_set", choices=SETS, metavar="SET", help="Default: full_combined.")
        caption = action("caption", "Generate captions.")
        evaluate = action("evaluate", "Score a speaker, overall and for each emotion.")
        compare = action("compare", "Train and score on combined and on old_large, cut to the same size.")
        for each in (caption, evaluate):
            each.add_argument("name", metavar="NAME")
        caption.add_argument("paintings", nargs="*", metavar="STYLE/NAME")
        caption.add_argument(
            "--set", dest="test_set", choices=SETS, metavar="SET", help="Or every painting of this set."
        )
        caption.add_argument("--emotion", choices=BY_LABEL, metavar="EMOTION", help="For a speaker that takes one.")
        for each in (evaluate, compare):
            each.add_argument(
                "--set",
                dest="test_set",
                choices=SETS,
                default="test_all",
                metavar="SET",
                help="To test on (default: test_all).",
            )
        for each in (train, compare):
            each.add_argument("--release", type=positive, metavar="N", help="Default: the latest.")
            each.add_argument("--model", dest="architecture", choices=Speaker.Architecture.values, help="Default: m2.")
            each.add_argument(
                "--emotion",
                dest="with_emotion",
                action="store_true",
                default=None,
                help="Take the emotion as an input.",
            )
            each.add_argument("--language", metavar="CODE", help="Default: en.")
            each.add_argument("--epochs", type=positive, metavar="N", help="At most (default: 15).")
            each.add_argument("--seed", type=natural, metavar="N", help="Default: 0.")

    def run(self, progress: Progress, **options: Any) -> Result:
        self.given = {name: options[name] for name in SETTINGS if options.get(name) is not None}
        return {"action": options["action"]} | getattr(self, options["action"])(options, progress)

    def train(self, options: dict[str, Any], progress: Progress) -> Result:
        begun = Speaker.objects.filter(name=options["name"]).first()
        release = begun.release if begun and not options["release"] else roster.find_release(options["release"])
        speaker = roster.define_speaker(options["name"], release=release, **self.given)
        from collector.research.speakers.training import train

        speaker = train(speaker.pk, progress=progress)
        return {"name": speaker.name, "captions": speaker.captions, "validation_losses": speaker.losses}

    def caption(self, options: dict[str, Any], progress: Progress) -> Result:
        speaker, paintings = (
            roster.find_speaker(options["name"]),
            [find_painting(each) for each in options["paintings"]],
        )
        if bool(paintings) == bool(options["test_set"]):
            raise InputError("Name some paintings, or a set with --set.")
        if speaker.with_emotion != bool(options["emotion"]):
            raise InputError(f"{speaker} {'needs --emotion' if speaker.with_emotion else 'takes no emotion'}.")
        from collector.research.speakers.captioning import caption, paintings_of

        paintings = paintings or paintings_of(speaker, options["test_set"])
        texts = caption(speaker, [(each.pk, int(BY_LABEL.get(options["emotion"], 0))) for each in paintings], progress)
        return {"generated_captions": dict(zip(map(str, paintings), texts, strict=True))}

    def evaluate(self, options: dict[str, Any], progress: Progress) -> Result:
        speaker = roster.find_speaker(options["name"])
        from collector.research.speakers.evaluation import evaluate

        return {
            "name": speaker.name,
            "set": options["test_set"],
            "scores": evaluate(speaker, options["test_set"], progress=progress)[0].scores,
        }

    def compare(self, options: dict[str, Any], progress: Progress) -> Result:
        wanted = roster.define_comparison(
            release=roster.find_release(options["release"]), test_set=options["test_set"], **self.given
        )
        from collector.research.speakers.evaluation import compare

        done = compare(comparison_id=wanted.pk, progress=progress)
        overall = {
            each.training_set: each.evaluations.get(test_set=done.test_set).scores[0]["metrics"]
            for each in (done.combined, done.old_large)
        }
        return {
            "captions": done.combined.captions,
            "set": done.test_set,
            "scores": overall | {"difference": done.differences},
        }

    def describe(self, result: Result) -> list[str]:
        match result["action"]:
            case "train":
                return [f"Trained on {result['captions']:,} captions. The speaker's name:", result["name"]]
            case "caption":
                return [f"{painting}\t[generated] {text}" for painting, text in result["generated_captions"].items()]
            case "evaluate":
                return ["With 95% intervals:", *_table({each["group"]: each["metrics"] for each in result["scores"]})]
        return [
            "Each trained on {captions:,} captions and scored on {set}, with 95% intervals:".format(**result),
            *_table(result["scores"]),
        ]
