from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db.models import Q

from collector.core.errors import InputError
from collector.core.progress import Progress
from collector.labels.setup import current_labels
from collector.management.base import DiptychCommand, Result, language_tag, natural, positive
from collector.models import Evaluation, Label, Speaker
from collector.pictures.names import find_painting
from collector.releases.sets import SET_MEANINGS, SETS
from collector.research.messages import say
from collector.research.speakers import definitions, verdicts

SETTINGS = ("training_set", "architecture", "features", "with_emotion", "language", "epochs", "seed")
Row = tuple[str, list[dict[str, Any]]]  # a name, and its metrics


def _table(rows: list[Row]) -> list[str]:
    width = max(20, *(len(name) for name, _ in rows))
    header = "".join(f"{each['metric']:>25}" for each in rows[0][1])
    return [" " * width + header] + [
        name.ljust(width) + "".join(f"{m['value']:.3f} ({m['low']:.3f}, {m['high']:.3f})".rjust(25) for m in metrics)
        for name, metrics in rows
    ]


def _find_label(text: str) -> Label:
    labels = current_labels()
    if label := labels.find(text):
        return label
    raise InputError(f"{text} is not a label. There are: {labels}.")


def _judged(evaluation: Evaluation) -> Result:
    return {
        "baselines": evaluation.baselines,
        "fixed_sentences": evaluation.fixed_sentences,
        "conclusion": say(verdicts.of_speaker(evaluation)),
    }


def _baselines(result: Result) -> list[Row]:
    return [
        (name.replace("_", " "), each["metrics"]) for name in verdicts.BASELINES if (each := result["baselines"][name])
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
        caption = action("caption", "Caption paintings.")
        evaluate = action("evaluate", "Score a speaker, overall and for each emotion, beside three baselines.")
        compare = action("compare", "Train and score on combined and on old_large, cut to the same size.")
        action("list", "List the speakers.")
        sets = action("sets", "List a release's sets, with their sizes and meanings.")
        delete = action("delete", "Delete a speaker, with its scores and comparisons.")
        for each in (caption, evaluate, delete):
            each.add_argument("name", metavar="NAME")
        caption.add_argument("paintings", nargs="*", metavar="STYLE/NAME")
        caption.add_argument(
            "--set", dest="test_set", choices=SETS, metavar="SET", help="Or every painting of this set."
        )
        caption.add_argument("--emotion", metavar="EMOTION", help="For a speaker that takes one.")
        for each in (evaluate, compare):
            each.add_argument(
                "--set",
                dest="test_set",
                choices=SETS,
                default="test_all",
                metavar="SET",
                help="To test on (default: test_all).",
            )
        for each in (train, compare, sets):
            each.add_argument("--release", type=positive, metavar="N", help="Default: the latest.")
        for each in (train, compare):
            each.add_argument("--model", dest="architecture", choices=Speaker.Architecture.values, help="Default: m2.")
            each.add_argument("--features", choices=Speaker.Features.values, help="What it sees (default: patches).")
            each.add_argument(
                "--emotion",
                dest="with_emotion",
                action="store_true",
                default=None,
                help="Take the emotion as an input.",
            )
            each.add_argument("--language", type=language_tag, metavar="CODE", help="Default: en.")
            each.add_argument("--epochs", type=positive, metavar="N", help="At most (default: 15).")
            each.add_argument("--seed", type=natural, metavar="N", help="Default: 0.")

    def run(self, progress: Progress, **options: Any) -> Result:
        self.given = {name: options[name] for name in SETTINGS if options.get(name) is not None}
        return {"action": options["action"]} | getattr(self, f"run_{options['action']}")(options, progress)

    def run_train(self, options: dict[str, Any], progress: Progress) -> Result:
        begun = Speaker.objects.filter(name=options["name"]).first()
        release = begun.release if begun and not options["release"] else definitions.find_release(options["release"])
        speaker = definitions.define_speaker(options["name"], release=release, **self.given)
        from collector.research.speakers.training import train

        speaker = train(speaker.pk, progress=progress)
        return {"name": speaker.name, "captions": speaker.captions, "validation_losses": speaker.losses}

    def run_caption(self, options: dict[str, Any], progress: Progress) -> Result:
        speaker, paintings = (
            definitions.find_speaker(options["name"]),
            [find_painting(each) for each in options["paintings"]],
        )
        if bool(paintings) == bool(options["test_set"]):
            raise InputError(say("Name some paintings, or a set with --set."))
        if speaker.with_emotion != bool(options["emotion"]):
            raise InputError(f"{speaker} {'needs --emotion' if speaker.with_emotion else 'takes no emotion'}.")
        label = _find_label(options["emotion"]) if speaker.with_emotion else None
        from collector.research.speakers.captioning import caption, check_has_seen, paintings_of

        if label:
            check_has_seen(speaker, label)
        paintings = paintings or paintings_of(speaker, options["test_set"])
        texts = caption(speaker, [(each.pk, label.number if label else 0) for each in paintings], progress)
        return {"origin": speaker.origin, "generated_captions": dict(zip(map(str, paintings), texts, strict=True))}

    def run_evaluate(self, options: dict[str, Any], progress: Progress) -> Result:
        speaker = definitions.find_speaker(options["name"])
        from collector.research.speakers.evaluation import evaluate

        evaluation, _ = evaluate(speaker, options["test_set"], progress=progress)
        return {"name": speaker.name, "set": options["test_set"], "scores": evaluation.scores} | _judged(evaluation)

    def run_compare(self, options: dict[str, Any], progress: Progress) -> Result:
        wanted = definitions.define_comparison(
            release=definitions.find_release(options["release"]), test_set=options["test_set"], **self.given
        )
        from collector.research.speakers.evaluation import compare

        done = compare(comparison_id=wanted.pk, progress=progress)
        pair = {
            each.training_set: each.evaluations.get(test_set=done.test_set) for each in (done.combined, done.old_large)
        }
        overall = {name: each.scores[0]["metrics"] for name, each in pair.items()}
        return {
            "captions": done.combined.captions,
            "set": done.test_set,
            "scores": overall | {"difference": done.differences},
            "speakers": {name: _judged(each) for name, each in pair.items()},
            "conclusion": say(verdicts.of_comparison(done, list(pair.values()))),
        }

    def run_list(self, options: dict[str, Any], progress: Progress) -> Result:
        speakers = Speaker.objects.order_by("pk").values("name", "release", *SETTINGS, "captions", "trained_at")
        speakers = speakers.annotate(release_retracted=Q(release__retracted_at__isnull=False))
        return {
            "speakers": [
                each | {"trained_at": each["trained_at"] and each["trained_at"].isoformat()}
                for each in map(dict, speakers)
            ]
        }

    def run_sets(self, options: dict[str, Any], progress: Progress) -> Result:
        release = definitions.find_release(options["release"])
        sizes = release.manifest["sets"]
        return {
            "release": release.number,
            "sets": {name: {"rows": sizes[name], "meaning": say(SET_MEANINGS[name])} for name in SETS},
        }

    def run_delete(self, options: dict[str, Any], progress: Progress) -> Result:
        return {"name": definitions.delete_speaker(definitions.find_speaker(options["name"]).pk).name}

    def describe(self, result: Result) -> list[str]:
        match result["action"]:
            case "train":
                return [f"Trained on {result['captions']:,} captions. The speaker's name:", result["name"]]
            case "caption":
                captions = result["generated_captions"].items()
                return [f"{painting}\t[{result['origin']}] {text}" for painting, text in captions]
            case "evaluate":
                overall, *by_emotion = ((each["group"], each["metrics"]) for each in result["scores"])
                rows = [overall, *_baselines(result), *by_emotion]
                return [result["conclusion"], "With 95% intervals:", *_table(rows)]
            case "list":
                return [
                    f"{each['name']}\t{each['architecture']}, {each['training_set']} of release {each['release']}, "
                    + (f"{each['captions']:,} captions" if each["trained_at"] else "unfinished")
                    + (", release retracted" if each["release_retracted"] else "")
                    for each in result["speakers"]
                ] or ["There are no speakers."]
            case "sets":
                return [f"{name:<14}{each['rows']:>9,}  {each['meaning']}" for name, each in result["sets"].items()]
            case "delete":
                return [f"Deleted {result['name']}."]
        return [
            result["conclusion"],
            *(f"{name}: {each['conclusion']}" for name, each in result["speakers"].items()),
            f"{result['captions']:,} training captions each, scored on {result['set']}, with 95% intervals:",
            *_table([*result["scores"].items(), *_baselines(result["speakers"]["combined"])]),
        ]
